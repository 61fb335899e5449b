"""Photos for which one camera was held different ways up."""

from dataclasses import replace

import numpy as np

from studio.calibration.result import Calibration, PhotoFit
from studio.formats.photo import Photo
from studio.operations.targets import Shot
from studio.runtime.errors import StudioError

QUARTER_TURNS = {8: 1, 3: 2, 6: 3}
"""Anticlockwise, from the sensor's picture to the upright one, by EXIF orientation."""


def quarter_turns(photo: Photo) -> int:
    return QUARTER_TURNS.get(photo.orientation, 0)


def turned(name: str, photo: Photo, shot: Shot, quarters: int) -> Photo:
    """Anticlockwise. Marks would not turn with it, so only boards may be in it."""
    if len(shot.lines) or not all(target.board and not target.checks for target in shot.targets):
        raise StudioError(
            f"For {name}, the camera was held another way up than for the first photo. "
            "Only photos of a board can be mixed in that way. Calibrate it apart."
        )
    return replace(photo, pixels=np.ascontiguousarray(np.rot90(photo.pixels, quarters)))


def without_turned(calibration: Calibration, indices: set[int]) -> Calibration:
    """Drops what was found in these photos, as it refers to pixels that no file has."""
    if not indices:
        return calibration
    photos = [
        PhotoFit(photo.name, (), turned=True) if index in indices else photo
        for index, photo in enumerate(calibration.photos)
    ]
    names = photos[min(indices)].name + f" and {len(indices) - 1} more" * (len(indices) > 1)
    warning = (
        f"The camera is for photos taken the same way up as {photos[0].name}. Others ({names}) helped to measure it, "
        "but get no camera or pose. For theirs, calibrate again with one of them first or selected."
    )
    return replace(calibration, photos=tuple(photos), warnings=(*calibration.warnings, warning))
