"""Camera files: BOP's, OpenCV's, ROS's, Kalibr's, COLMAP's, transforms.json, and exported glTF cameras."""

import json
import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

from studio.formats.camera_fields import stored_camera
from studio.formats.failures import reading
from studio.formats.rig import NOT_CALIBRATED, camera_fields
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError
from studio.runtime.files import write_text

MOST_OFF_CENTRE = 0.15
"""How far from the middle, as a share of the photo, the principal point of a file with no size may lie."""
QUARTER_TURNS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
"""By EXIF orientation: whether x, and whether y, is reversed after the two have changed places."""
TURNED = "turned upright as the photo is"
NOTES = logging.getLogger("studio.cameras")
"""Told, once each, of cameras that were not used just as their files give them."""


def read_camera(path: Path, width: int, height: int, orientation: int = 1) -> tuple[Camera, str]:
    """The camera for an upright photo of that size and EXIF orientation, and a phrase for its source."""
    with reading(path):
        stored = stored_camera(path)
        size = stored.size
        camera = stored.camera(*(size or (width, height)))
    source = path.name + (f", the first of its {stored.cameras} cameras" if stored.cameras > 1 else "")
    source += "" if stored.calibrated else f", marked {NOT_CALIBRATED}"
    sideways = orientation in QUARTER_TURNS
    if size is None:
        shapes = [(width, height), (height, width)] if sideways else [(width, height)]
        off_centre = {(w, h): max(abs(camera.cx / w - 0.5), abs(camera.cy / h - 0.5)) for w, h in shapes}
        fitting = [shape for shape, share in off_centre.items() if share <= MOST_OFF_CENTRE]
        if not fitting:
            raise StudioError(
                f"{path} gives no image size, and its principal point ({camera.cx:.0f}, {camera.cy:.0f}) is far from "
                f"the middle of the {width}×{height} photo. Add image_width and image_height to the file."
            )
        if len(fitting) > 1 and min(off_centre.values()) > max(off_centre.values()) / 3:
            raise StudioError(
                f"{path} gives no image size, and the photo is stored sideways, so the camera may be for "
                f"{width}×{height} or for {height}×{width} pixels. Add image_width and image_height to the file."
            )
        size = min(fitting, key=off_centre.__getitem__)
        camera, changes = stored.camera(*size), ["which gives no image size"]
    else:
        changes = []
    if not _same_shape(size, (width, height)):
        rotated = _same_shape(size, (height, width))
        if not (rotated and sideways):
            cause = (
                "is rotated by a quarter turn, and does not say which way" if rotated else "has another aspect ratio"
            )
            raise StudioError(
                f"{path} is for {size[0]}×{size[1]} pictures, but the photo is {width}×{height}: it {cause}. "
                "Use a camera calibrated on upright photos of this shape."
            )
        camera = _turned(camera, *QUARTER_TURNS[orientation])
        changes.append(TURNED)
    elif orientation != 1 and (not sideways or width == height):
        changes.append("taken to be for the upright photo, which is stored turned or mirrored")
    if (camera.width, camera.height) != (width, height):
        camera = camera.resized(width, height)
        changes.append(f"scaled from {size[0]}×{size[1]}")
    source = ", ".join([source, *changes])
    if source != path.name:
        _note(f"The camera for {width}×{height} pixels is {source}.")
    return camera, source


def read_any_camera(path: Path) -> Camera:
    """The camera at the size that its file gives."""
    with reading(path):
        stored = stored_camera(path)
        if stored.size is None:
            raise StudioError("it gives no image size; add image_width and image_height to it")
        return stored.camera(*stored.size)


def write_camera(path: Path, camera: Camera) -> None:
    """BOP's camera.json, with OpenCV's coefficients under `distortion`."""
    write_text(path, json.dumps(camera_fields(camera), indent=2, default=float))


@cache
def _note(text: str) -> None:
    NOTES.warning(text)


def _turned(camera: Camera, reverse_x: bool, reverse_y: bool) -> Camera:
    width, height = camera.height, camera.width
    cx, cy = width - 1 - camera.cy if reverse_x else camera.cy, height - 1 - camera.cx if reverse_y else camera.cx
    terms = camera.distortion
    if not camera.fisheye and any(terms[2:4]):
        k1, k2, p1, p2 = camera.terms[:4].tolist()
        terms = (k1, k2, -p2 if reverse_y else p2, -p1 if reverse_x else p1, *terms[4:])
    return replace(camera, fx=camera.fy, fy=camera.fx, cx=cx, cy=cy, width=width, height=height, distortion=terms)


def _same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size is the other scaled, to within the rounding of the smaller one."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)
