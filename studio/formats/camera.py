"""Camera files: BOP's, OpenCV's, ROS's, Kalibr's, COLMAP's, transforms.json, and exported glTF cameras."""

import json
from pathlib import Path

from studio.formats.camera_fields import stored_camera
from studio.formats.failures import reading
from studio.formats.rig import NOT_CALIBRATED, camera_fields
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError
from studio.runtime.files import write_text

MOST_OFF_CENTRE = 0.15
"""How far from the middle, as a share of the photo, the principal point of a file with no size may lie."""


def read_camera(path: Path, width: int, height: int) -> tuple[Camera, str]:
    """The camera for an upright photo of that size, and a phrase that says where it came from."""
    with reading(path):
        stored = stored_camera(path)
        size = stored.size
        camera = stored.camera(*(size or (width, height)))
    source = path.name + (f", the first of its {stored.cameras} cameras" if stored.cameras > 1 else "")
    source += "" if stored.calibrated else f", marked {NOT_CALIBRATED}"
    if size is None:
        if max(abs(camera.cx / width - 0.5), abs(camera.cy / height - 0.5)) > MOST_OFF_CENTRE:
            raise StudioError(
                f"{path} gives no image size, and its principal point ({camera.cx:.0f}, {camera.cy:.0f}) is far from "
                f"the middle of the {width}×{height} photo. Add image_width and image_height to the file."
            )
        return camera, f"{source}, which gives no image size"
    if size == (width, height):
        return camera, source
    if _same_shape(size, (width, height)):
        return camera.resized(width, height), f"{source}, scaled from {size[0]}×{size[1]}"
    cause = "is rotated by a quarter turn" if _same_shape(size, (height, width)) else "has another aspect ratio"
    raise StudioError(
        f"{path} is for {size[0]}×{size[1]} pictures, but the photo is {width}×{height}: it {cause}. "
        "Use a camera calibrated on upright photos of this shape."
    )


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


def _same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size is the other scaled, to within the rounding of the smaller one."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)
