"""Camera files: BOP's camera.json, OpenCV's YAML, XML and JSON, and ROS's camera_info."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from studio.formats.failures import reading
from studio.formats.suffixes import CAMERA_SUFFIXES
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

# Names are compared in lower case, without spaces or punctuation.
MATRIX_NAMES = ("cameramatrix", "k", "camk", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "m")
DISTORTION_NAMES = (
    *("distortion", "distortioncoefficients", "distortioncoeffs", "distortioncoeff"),
    *("distcoeffs", "distcoeff", "distcoefs", "distcoefficients", "dist", "d"),
)
TERM_NAMES = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
SIZE_NAMES = ("imagesize", "imgsize", "resolution", "cameraresolution", "size")
WIDTH_NAMES, HEIGHT_NAMES = ("width", "imagewidth", "w"), ("height", "imageheight", "h")
MODEL_NAMES = ("distortionmodel", "cameramodel", "cameratype", "modeltype", "model")
FISHEYE_FLAGS = ("fisheye", "fisheyemodel", "isfisheye", "usefisheye")
FISHEYE_MODELS = re.compile(r"fish.?eye|equidistant|kannala|omni|^(equi|kb4|mei|ds|eucm|fov)$", re.IGNORECASE)
STANDARD_DISTORTIONS = ("", "none", "plumbbob", "rationalpolynomial", "radtan", "radialtangential", "brownconrady")
MOST_OFF_CENTRE = 0.15
"""How far from the middle, as a share of the photo, the principal point of a file with no size may lie."""

Fields = dict[str, Any]


def read_camera(path: Path, width: int, height: int) -> tuple[Camera, str]:
    """The camera for an upright photo of that size, and a phrase that says where it came from."""
    with reading(path):
        fields = _fields(path)
        _check_model(fields)
        intrinsics, size = _intrinsics(fields), _size(fields)
        camera = Camera(*intrinsics, *(size or (width, height)), _distortion(fields))
    if size is None:
        if max(abs(camera.cx / width - 0.5), abs(camera.cy / height - 0.5)) > MOST_OFF_CENTRE:
            raise StudioError(
                f"{path} gives no image size, and its principal point ({camera.cx:.0f}, {camera.cy:.0f}) is far from "
                f"the middle of the {width}×{height} photo. Add image_width and image_height to the file."
            )
        return camera, f"{path.name}, which gives no image size"
    if size == (width, height):
        return camera, path.name
    if _same_shape(size, (width, height)):
        return camera.resized(width, height), f"{path.name}, scaled from {size[0]}×{size[1]}"
    cause = "is rotated by a quarter turn" if _same_shape(size, (height, width)) else "has another aspect ratio"
    raise StudioError(
        f"{path} is for {size[0]}×{size[1]} pictures, but the photo is {width}×{height}: it {cause}. "
        "Use a camera calibrated on upright photos of this shape."
    )


def write_camera(path: Path, camera: Camera) -> None:
    """BOP's camera.json, with OpenCV's coefficients under `distortion`."""
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(asdict(camera), indent=2, default=float) + "\n", encoding="utf-8")


def _same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size is the other scaled, to within the rounding of the smaller one."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)


def _fields(path: Path) -> Fields:
    suffix = path.suffix.lower()
    if suffix not in CAMERA_SUFFIXES:
        raise StudioError(f"a camera file ends in one of {', '.join(CAMERA_SUFFIXES)}")
    if suffix == ".json":
        tree = json.loads(path.read_bytes())
    elif suffix == ".xml":
        tree = _xml_tree(ElementTree.fromstring(path.read_bytes()))
    else:
        # OpenCV's first line is not valid YAML. The base loader ignores its tags and builds no objects.
        tree = yaml.load(re.sub(r"(?m)^%YAML.*", "", path.read_text(encoding="utf-8-sig")), yaml.BaseLoader)
    return {_plain(name): value for name, value in tree.items() if value is not None} if isinstance(tree, dict) else {}


def _xml_tree(element: ElementTree.Element) -> Any:
    return {child.tag: _xml_tree(child) for child in element} or (element.text or "").strip()


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _find(fields: Fields, names: tuple[str, ...]) -> list[float] | None:
    """The numbers under the first of `names` that is there."""
    return next((_numbers(name, fields[name]) for name in names if name in fields), None)


def _numbers(name: str, value: Any) -> list[float]:
    """A number, nested lists, text or an OpenCV matrix, flattened by rows."""
    if isinstance(value, dict):
        return _numbers(name, value["data"] if "data" in value else list(value.values()))
    if isinstance(value, list):
        return [number for item in value for number in _numbers(name, item)]
    try:
        return [float(word) for word in str(value).split()]
    except ValueError:
        raise StudioError(f"{name} has '{value}' where a number such as 572.4 belongs") from None


def _single(fields: Fields, names: tuple[str, ...]) -> float | None:
    numbers = _find(fields, names)
    if numbers is not None and len(numbers) != 1:
        raise StudioError(f"{names[0]} must be one number")
    return numbers[0] if numbers else None


def _check_model(fields: Fields) -> None:
    refused = [fields[name] for name in MODEL_NAMES if FISHEYE_MODELS.search(str(fields.get(name, "")))]
    refused += ["fisheye" for name in FISHEYE_FLAGS if _plain(fields.get(name, 0)) not in ("0", "false", "no")]
    if refused:
        raise StudioError(f"it uses a fisheye model ('{refused[0]}'); only OpenCV's standard model is supported")
    if _plain(fields.get("distortionmodel", "")) not in STANDARD_DISTORTIONS:
        raise StudioError(f"its distortion model is '{fields['distortionmodel']}'; only OpenCV's standard one is read")


def _intrinsics(fields: Fields) -> tuple[float, float, float, float]:
    """fx, fy, cx, cy"""
    fx, fy, cx, cy = (_single(fields, (name,)) for name in ("fx", "fy", "cx", "cy"))
    if fx is not None and fy is not None and cx is not None and cy is not None:
        return fx, fy, cx, cy
    matrix = _find(fields, MATRIX_NAMES)
    if matrix is None:
        raise StudioError("it has neither camera_matrix nor all of fx, fy, cx and cy")
    if len(matrix) != 9 or [matrix[3], *matrix[6:]] != [0, 0, 0, 1] or abs(matrix[1]) > 1e-3 * abs(matrix[0]):
        raise StudioError("its camera matrix is not of the form [fx, 0, cx], [0, fy, cy], [0, 0, 1]")
    return matrix[0], matrix[4], matrix[2], matrix[5]


def _distortion(fields: Fields) -> tuple[float, ...]:
    terms = _find(fields, DISTORTION_NAMES)
    if terms is None:
        terms = [_single(fields, (name,)) or 0.0 for name in TERM_NAMES]
        return tuple(terms if any(terms[5:]) else terms[:5] if any(terms) else ())
    return tuple(terms)


def _size(fields: Fields) -> tuple[int, int] | None:
    width, height = _single(fields, WIDTH_NAMES), _single(fields, HEIGHT_NAMES)
    size = [side for side in (width, height) if side is not None] or _find(fields, SIZE_NAMES)
    if not size:
        return None
    if len(size) != 2 or not all(side.is_integer() for side in size):
        raise StudioError("its image size must be a width and a height in whole pixels")
    return int(size[0]), int(size[1])
