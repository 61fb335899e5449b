"""Finding a camera's values in the many dialects of camera files."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from studio.formats.camera_scenes import gltf_camera
from studio.formats.colmap import colmap_cameras
from studio.formats.failures import check_kind, check_size
from studio.formats.rig import CORNER_ORIGIN, NOT_CALIBRATED
from studio.formats.storage import read_storage
from studio.formats.suffixes import ALL_CAMERA_SUFFIXES
from studio.geometry.camera import Camera
from studio.geometry.lens import FISHEYE_TERMS, STANDARD_TERMS
from studio.runtime.errors import StudioError

MOST_BYTES = 100_000_000
# Names are compared in lower case, without spaces or punctuation.
MATRIX_NAMES = ("cameramatrix", "k", "camk", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "m")
DISTORTION_NAMES = (
    *("distortion", "distortioncoefficients", "distortioncoeffs", "distortioncoeff"),
    *("distcoeffs", "distcoeff", "distcoefs", "distcoefficients", "dist", "d"),
)
SIZE_NAMES = ("imagesize", "imgsize", "resolution", "cameraresolution", "size")
WIDTH_NAMES, HEIGHT_NAMES = ("width", "imagewidth", "w"), ("height", "imageheight", "h")
MODEL_NAMES = ("distortionmodel", "cameramodel", "cameratype", "modeltype", "model")
FISHEYE_FLAGS = ("fisheye", "fisheyemodel", "isfisheye", "usefisheye")
FISHEYE_MODELS = ("fisheye", "opencvfisheye", "equidistant", "equi", "pinholeequi", "kannalabrandt", "kb4")
OTHER_MODELS = re.compile(r"fisheye|kannala|omni|spher|equirect|thinprism|division|^(mei|ds|e?ucm|fov)$")
STANDARD_DISTORTIONS = ("", "none", "plumbbob", "rationalpolynomial", "radtan", "radialtangential", "brownconrady")

Fields = dict[str, Any]


class Stored(NamedTuple):
    """The first camera of a file."""

    intrinsics: tuple[float, float, float, float]
    """fx, fy, cx, cy"""
    size: tuple[int, int] | None
    distortion: tuple[float, ...]
    fisheye: bool
    cameras: int
    """How many different ones the file has."""
    calibrated: bool

    def camera(self, width: int, height: int) -> Camera:
        return Camera(*self.intrinsics, width, height, self.distortion, self.fisheye)


def stored_camera(path: Path) -> Stored:
    """Use it inside `reading`."""
    fields, *others = _cameras(path)
    fisheye = _is_fisheye(fields)
    fx, fy, cx, cy = _intrinsics(fields)
    shift = CORNER_ORIGIN if fields.get("cornerorigin") else 0
    count = len({repr(each) for each in (fields, *others)}) if others else 1
    calibrated = not str(fields.get("status")).startswith(NOT_CALIBRATED)
    return Stored(
        (fx, fy, cx - shift, cy - shift), _size(fields), _distortion(fields, fisheye), fisheye, count, calibrated
    )


def _cameras(path: Path) -> list[Fields]:
    suffix = path.suffix.lower()
    if path.is_dir():
        if not (path / "cameras.txt").is_file():
            raise StudioError("it is a folder, and has no cameras.txt as a COLMAP text model does")
        return colmap_cameras(path / "cameras.txt")
    check_kind(path, "a camera file", ALL_CAMERA_SUFFIXES)
    check_size(path, MOST_BYTES)
    if suffix == ".txt":
        return colmap_cameras(path)
    fields = _named(gltf_camera(path) if suffix in (".gltf", ".glb") else read_storage(path))
    if "cam0" in fields:
        return [_named(fields[name]) for name in sorted(fields) if re.fullmatch(r"cam\d+", name)]
    frames = fields.pop("frames") if isinstance(fields.get("frames"), list) else []
    views = [fields | _named(frame) for frame in frames] or [fields]
    return [_from_transforms(view) for view in views] if {"flx", "cameraanglex"} & set(views[0]) else [fields]


def _named(tree: Any) -> Fields:
    return {_plain(name): value for name, value in tree.items() if value is not None} if isinstance(tree, dict) else {}


def _from_transforms(view: Fields) -> Fields:
    """One frame of a transforms.json, under the usual names."""
    size, fx = _size(view), _single(view, ("flx",))
    if size is None:
        raise StudioError("it gives no image size; add w and h to it")
    if fx is None:
        fx = size[0] / 2 / math.tan((_single(view, ("cameraanglex",)) or math.nan) / 2)
    if _single(view, ("k4",)) and not _is_fisheye(view):
        raise StudioError("its k4 is a radial term of the eighth power, which OpenCV's standard model does not have")
    fields = {"fx": fx, "fy": view.get("fly", fx), "cx": size[0] / 2, "cy": size[1] / 2, "size": list(size)}
    kept = ("cx", "cy", "status", *STANDARD_TERMS, *MODEL_NAMES, *FISHEYE_FLAGS)
    fields |= {name: view[name] for name in kept if name in view}
    fields |= zip(("k1", "k2", "k3", "k4", "p1", "p2"), _find(view, ("distortionparams",)) or (), strict=False)
    return fields | {"cornerorigin": True}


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


def _is_fisheye(fields: Fields) -> bool:
    """Refuses any model but OpenCV's two."""
    models = {name: _plain(fields.get(name, "")) for name in reversed(MODEL_NAMES)}
    for name, model in models.items():
        unknown = model not in STANDARD_DISTORTIONS if name == "distortionmodel" else OTHER_MODELS.search(model)
        if unknown and model not in FISHEYE_MODELS:
            raise StudioError(f"its lens model is '{fields[name]}'; only OpenCV's standard and fisheye models are read")
    flagged = any(_plain(fields.get(name, 0)) not in ("0", "false", "no") for name in FISHEYE_FLAGS)
    return flagged or any(model in FISHEYE_MODELS for model in models.values())


def _intrinsics(fields: Fields) -> tuple[float, float, float, float]:
    """fx, fy, cx, cy"""
    fx, fy, cx, cy = (_single(fields, (name,)) for name in ("fx", "fy", "cx", "cy"))
    if fx is not None and fy is not None and cx is not None and cy is not None:
        return fx, fy, cx, cy
    matrix = _find(fields, MATRIX_NAMES)
    if matrix is None:
        raise StudioError("it has neither camera_matrix nor all of fx, fy, cx and cy")
    if len(matrix) == 4 and "intrinsics" in fields:
        return matrix[0], matrix[1], matrix[2], matrix[3]
    if len(matrix) != 9 or [matrix[3], *matrix[6:]] != [0, 0, 0, 1] or abs(matrix[1]) > 1e-3 * abs(matrix[0]):
        raise StudioError("its camera matrix is not of the form [fx, 0, cx], [0, fy, cy], [0, 0, 1]")
    return matrix[0], matrix[4], matrix[2], matrix[5]


def _distortion(fields: Fields, fisheye: bool) -> tuple[float, ...]:
    terms = _find(fields, DISTORTION_NAMES)
    if terms is not None:
        return tuple(terms)
    named = {name: _single(fields, (name,)) or 0.0 for name in STANDARD_TERMS}
    if fisheye and any(value for name, value in named.items() if name not in FISHEYE_TERMS):
        raise StudioError("it is a fisheye with other terms than k1 to k4")
    terms = [named[name] for name in (FISHEYE_TERMS if fisheye else STANDARD_TERMS)]
    return tuple(terms if any(terms[5:]) else terms[:5] if any(terms) else ())


def _size(fields: Fields) -> tuple[int, int] | None:
    width, height = _single(fields, WIDTH_NAMES), _single(fields, HEIGHT_NAMES)
    size = [side for side in (width, height) if side is not None] or _find(fields, SIZE_NAMES)
    if not size:
        return None
    if len(size) != 2 or not all(side.is_integer() for side in size):
        raise StudioError("its image size must be a width and a height in whole pixels")
    return int(size[0]), int(size[1])
