"""Cameras that the user types in or picks."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from studio.formats.camera import read_camera
from studio.formats.photo import read_photo_header
from studio.geometry.camera import Camera
from studio.operations.projects import exif_camera
from studio.project.document import Document
from studio.project.records import CameraRecord, PhotoRecord
from studio.runtime.errors import StudioError

TYPED = "typed in"


def camera_fields(camera: Camera) -> dict[str, str]:
    """The texts that `typed_camera` reads."""
    texts = {name: f"{getattr(camera, name):.8g}" for name in ("fx", "fy", "cx", "cy")}
    return texts | {"distortion": " ".join(f"{term:.8g}" for term in camera.distortion)}


def typed_camera(texts: Mapping[str, str], photo: PhotoRecord, fisheye: bool = False) -> Camera:
    """Only `fx` is needed; the rest default to those of `Camera.centred`."""
    if not texts["fx"].strip():
        raise StudioError("Give the focal length in pixels, or load a camera file.")
    centred = Camera.centred(_number(texts["fx"]), photo.width, photo.height)
    fy, cx, cy = (
        _number(texts[name]) if texts[name].strip() else getattr(centred, name) for name in ("fy", "cx", "cy")
    )
    distortion = tuple(_number(term.rstrip(",")) for term in texts["distortion"].split())
    return Camera(centred.fx, fy, cx, cy, photo.width, photo.height, distortion, fisheye)


def file_camera(path: Path, photo: PhotoRecord) -> tuple[Camera, str]:
    return read_camera(path, photo.width, photo.height, orientation_of(photo))


def orientation_of(photo: PhotoRecord) -> int:
    """EXIF's, or 1 while the photo's file is missing."""
    with suppress(StudioError):
        return read_photo_header(photo.path).orientation
    return 1


def usable_cameras(document: Document) -> list[CameraRecord]:
    """Those whose focal length is not determined are left out."""
    return [each for each in document.cameras.values() if not each.calibration or each.calibration.well_determined]


def known_cameras(document: Document, photo: PhotoRecord) -> list[tuple[Camera, str]]:
    """The photo's EXIF camera and the project's cameras of its size, each with its source.

    Calibrated ones come first.
    """
    records = sorted(usable_cameras(document), key=lambda record: (bool(record.calibration), record.id), reverse=True)
    cameras = [(each.camera, each.source) for each in records]
    with suppress(StudioError):
        if exif := exif_camera(read_photo_header(photo.path)):
            cameras.insert(0, exif)
    size = photo.width, photo.height
    return [(camera, source) for camera, source in dict.fromkeys(cameras) if (camera.width, camera.height) == size]


def _number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise StudioError(f"“{text}” is not a number. Write decimals with a full stop.") from None
