"""What the page is told: the venue, and where a photo was taken."""

import base64
import io
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from studio.coverage.space import Cell, Space
from studio.detection.points import control_points
from studio.formats.failures import reading
from studio.formats.photo import read_reduced_photo
from studio.formats.picture import open_picture
from studio.geometry.camera import Camera
from studio.operations.locating import WORKING_SIDE, Locator, location_json
from studio.positioning.focal import remembered
from studio.runtime.errors import StudioError
from studio.web.limits import Limits, Refusal
from studio.web.uploads import Upload

FLOOR, FURNITURE, WALL = (38, 42, 52, 255), (62, 69, 85, 255), (110, 120, 142, 255)
KNEE, EYE = 0.4, 1.6
"""Heights above the floor at which the map is cut, in metres."""


def answer(locator: Locator, limits: Limits, upload: Upload) -> dict[str, Any]:
    began = time.perf_counter()
    try:
        _check_pixels(upload.photo, limits.pixels)
        photo = read_reduced_photo(upload.photo, WORKING_SIDE)
    except StudioError as error:
        raise Refusal(415, "bad_photo", str(error)) from None
    if upload.memory is not None:
        try:
            remembered(upload.memory, Camera.centred(1, *photo.pixels.shape[1::-1]))
        except StudioError as error:
            raise Refusal(400, "bad_request", str(error)) from None
    decoding = {"decode": time.perf_counter() - began}
    location = locator.locate(photo, memory=upload.memory)
    return location_json(replace(location, seconds=location.seconds | decoding))


def venue_json(locator: Locator, limits: Limits) -> dict[str, Any]:
    """In the venue's frame. A box's corners are in the order that a sign's `corner` counts."""
    landmarks = [
        {
            "name": landmark.name,
            "corners": landmark.venue_from_object.apply(control_points(mesh.bounds)[1:]).tolist(),
            "signs": [{"text": sign.text, "corner": sign.corner, "towards": sign.towards} for sign in landmark.signs],
        }
        for landmark, mesh in zip(locator.landmarks, locator.meshes, strict=True)
    ]
    return {
        "name": locator.name,
        "voxel_size": locator.space.size,
        "floor": floor_json(locator.space),
        "zones": [{"name": zone.name, "outline": zone.outline} for zone in locator.goals.zones if zone.outline],
        "landmarks": landmarks,
        "upload_bytes": limits.upload_bytes,
    }


def floor_json(space: Space) -> dict[str, Any]:
    """A picture with a pixel for each column of voxels and y up, and the lowest and highest (x, y) that it spans."""
    floored = np.isfinite(space.floor)
    # A wall has no floor of its own.
    floor = np.where(floored, space.floor, np.median(space.floor[floored]) if floored.any() else space.origin[2])
    colours = np.zeros((*floor.shape, 4), np.uint8)
    colours[floored] = FLOOR
    for height, colour in ((max(KNEE, 1.5 * space.size), FURNITURE), (EYE, WALL)):
        level = ((floor + height - space.origin[2]) // space.size).astype(int).clip(0, space.cells.shape[2] - 1)
        colours[space.cut(level) == Cell.OCCUPIED] = colour
    drawn = np.argwhere(colours[..., 3]) if colours.any() else np.argwhere(np.ones_like(floored))
    low, high = drawn.min(0), drawn.max(0) + 1
    Image.fromarray(np.rot90(colours[low[0] : high[0], low[1] : high[1]])).save(file := io.BytesIO(), "PNG")
    return {
        "picture": f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}",
        "bounds": (space.origin[:2] + np.array([low, high]) * space.size).tolist(),
    }


def _check_pixels(photo: bytes, most: int) -> None:
    """By the header, before any pixel is decoded."""
    try:
        with reading(Path("the photo")), open_picture(io.BytesIO(photo)) as image:
            if image.width * image.height <= most:
                return
    except StudioError as error:
        # Pillow has a limit of its own, far above this one, beyond which it does not give the size.
        if not isinstance(error.__cause__ and error.__cause__.__cause__, Image.DecompressionBombError):
            raise
    raise Refusal(413, "too_large", f"The photo has more than {most / 1e6:g} million pixels.")
