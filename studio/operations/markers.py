"""Printed markers in a photo. Front ends import this without torch."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from studio.formats.failures import reading
from studio.formats.marker_dictionary import read_dictionary
from studio.formats.suffixes import DICTIONARY_SUFFIXES
from studio.markers.dictionaries import Dictionary, standard_dictionary
from studio.markers.result import Marker
from studio.operations.inputs import CameraLike, PathLike, PhotoLike, camera_for, load_photo
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version

DictionaryLike: TypeAlias = PathLike | Dictionary
SMALLEST_SIDE, LARGEST_SIDE = 0.001, 2.0
PIXEL_DECIMALS = 3


def load_dictionary(source: DictionaryLike) -> Dictionary:
    """From a standard name such as 5X5_100, or a dictionary file as OpenCV writes it."""
    if isinstance(source, Dictionary):
        return source
    if not isinstance(source, str | os.PathLike):
        raise StudioError(f"A dictionary must be a name such as '5X5_100' or a path, not {type(source).__name__}.")
    path = Path(source)
    if path.suffix or len(path.parts) > 1:
        return _stored_dictionary(path, file_version(path))
    try:
        return standard_dictionary(os.fspath(source))
    except StudioError as error:
        raise StudioError(f"{error} Or give OpenCV's dictionary file: {', '.join(DICTIONARY_SUFFIXES)}.") from None


def find_markers(
    photo: PhotoLike,
    dictionary: DictionaryLike,
    *,
    camera: CameraLike | None = None,
    side: float | None = None,
    refine: bool = True,
) -> list[Marker]:
    """The markers of a dictionary in a photo, flat or bent, in the order of their ids.

    They have poses if the photo's `camera` and the `side` of their black square, in metres, are both given.
    Without `refine`, pose and bend are not fitted to the photo, which is quicker and less exact.
    """
    check_pose_request(camera, side)
    family, picture = load_dictionary(dictionary), load_photo(photo)
    lens = None if camera is None else camera_for(picture, camera)[0]
    from studio.markers.finding import read_markers

    return read_markers(picture.pixels, family, lens, side, refine=refine)


def check_pose_request(camera: CameraLike | None, side: float | None) -> None:
    if (camera is None) != (side is None):
        missing = "the camera" if camera is None else "the side of the markers' black square"
        raise StudioError(f"Poses need {missing} too. Give both camera and side, or neither for ids and outlines.")
    if side is not None:
        check_side(side)


def check_side(side: float) -> None:
    if not SMALLEST_SIDE <= side <= LARGEST_SIDE:
        hint = f" For millimetres, write {side:g}mm or {side / 1000:g}." if LARGEST_SIDE < side < np.inf else ""
        raise StudioError(
            f"A marker's black square is {SMALLEST_SIDE * 1000:g} mm to {LARGEST_SIDE:g} m wide, not {side:g} m.{hint}"
        )


def marker_json(marker: Marker) -> dict[str, Any]:
    """The keys about the pose are there only if it has one."""
    result = {
        "id": int(marker.id),
        "confidence": float(marker.confidence),
        "outline": marker.outline.astype(float).round(PIXEL_DECIMALS).tolist(),
        "corners": marker.corners.astype(float).round(PIXEL_DECIMALS).tolist(),
    }
    if (pose := marker.pose) is None:
        return result
    return result | {
        "camera_from_marker": pose.camera_from_marker.matrix.tolist(),
        "shape": pose.shape,
        "ambiguous": pose.ambiguous,
        "alternative": None if pose.twin is None else pose.twin.matrix.tolist(),
        "position_sigma": None if pose.covariance is None else float(np.trace(pose.covariance[3:, 3:]) ** 0.5),
    }


@lru_cache(maxsize=8)
def _stored_dictionary(path: Path, version: object) -> Dictionary:
    bits = read_dictionary(path)
    with reading(path):
        return Dictionary(path.stem, bits)
