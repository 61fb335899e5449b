"""The map file: safetensors, with the keyframes' pictures as JPEG and their masks as PNG."""

import io
import zlib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save

from studio.formats.failures import reading
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing
from studio.scanning.maps import Keyframe, ObjectMap

SUFFIX = ".map"
KIND, FORMAT = "pose-studio object map", 1
MOST_BYTES, MOST_KEYFRAMES, LARGEST_SIDE, MOST_PIXELS = 500_000_000, 2000, 2048, 500_000_000
LAYOUT: dict[str, tuple[str, str, tuple[int, ...]]] = {
    "scaled": ("bool", "map", ()),
    "points": ("float64", "point", (3,)),
    "colours": ("uint8", "point", (3,)),
    "frames": ("int32", "keyframe", ()),
    "intrinsics": ("float64", "keyframe", (4,)),
    "sizes": ("int32", "keyframe", (2,)),
    "view_from_camera": ("float64", "keyframe", (3, 3)),
    "view_from_object": ("float64", "keyframe", (3, 4)),
    "counts": ("int32", "keyframe", (3,)),
    "observed": ("int32", "observation", ()),
    "pixels": ("float32", "observation", (2,)),
    "descriptors": ("uint8", "observation", (128,)),
    "pictures": ("uint8", "JPEG", ()),
    "masks": ("uint8", "PNG", ()),
}
"""Each array's type, what it has a row for, and the shape of a row."""
COUNTED = "observed", "pictures", "masks"
"""The columns of `counts`: how many rows of these belong to each keyframe."""
Arrays = Mapping[str, NDArray[Any]]


class _Decoded:
    """A field that may be given as a picture file's bytes, which are decoded when it is first read."""

    def __init__(self, name: str, mode: str) -> None:
        self._name, self._mode = name, mode

    def __set__(self, keyframe: Keyframe, value: object) -> None:
        vars(keyframe)[self._name] = value

    def __get__(self, keyframe: Keyframe, owner: type) -> Any:
        if isinstance(value := vars(keyframe)[self._name], bytes):
            with reading(Path(f"the map's {self._name} of frame {keyframe.frame}")):
                value = vars(keyframe)[self._name] = self._pixels(value)
        return value

    def _pixels(self, content: bytes) -> NDArray[Any]:
        pixels = np.array(Image.open(io.BytesIO(content)).convert(self._mode))
        return pixels > 0 if self._mode == "L" else pixels


class _Stored(Keyframe):
    """Tracking looks at few of a library's pictures."""

    picture: Any = _Decoded("picture", "RGB")
    mask: Any = _Decoded("mask", "L")


def write_map(path: Path, mapped: ObjectMap) -> None:
    keyframes = mapped.keyframes
    pictures = [_encoded(each.picture, "JPEG", quality=95, subsampling=0) for each in keyframes]
    masks = [_encoded(each.mask, "PNG") for each in keyframes]
    values: dict[str, Any] = {
        "scaled": [mapped.scaled],
        "points": mapped.points,
        "colours": mapped.colours,
        "frames": [each.frame for each in keyframes],
        "intrinsics": [(each.camera.fx, each.camera.fy, each.camera.cx, each.camera.cy) for each in keyframes],
        "sizes": [(each.camera.width, each.camera.height) for each in keyframes],
        "view_from_camera": [each.view_from_camera for each in keyframes],
        "view_from_object": [each.view_from_object.matrix[:3] for each in keyframes],
        "counts": [[*map(len, row)] for row in zip((each.points for each in keyframes), pictures, masks, strict=True)],
        "observed": np.concatenate([each.points for each in keyframes]),
        "pixels": np.concatenate([each.pixels for each in keyframes]),
        "descriptors": np.concatenate([each.descriptors for each in keyframes]),
        "pictures": np.concatenate(pictures),
        "masks": np.concatenate(masks),
    }
    arrays = {name: np.ascontiguousarray(values[name], kind) for name, (kind, _, _) in LAYOUT.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, {"kind": KIND, "format": str(FORMAT), "crc32": _checksum(arrays)}))


def read_map(path: Path) -> ObjectMap:
    with reading(path):
        if not is_map(path):
            raise StudioError("it is not an object map. 'studio scan' makes one")
        if path.stat().st_size > MOST_BYTES:
            raise StudioError(f"it is larger than the {MOST_BYTES // 10**6} MB that a map may be")
        with safe_open(path, "numpy") as file:
            about = file.metadata()
            if int(about["format"]) > FORMAT:
                raise StudioError(f"it is a map of format {about['format']}, which needs a newer Pose Studio")
            arrays = {name: file.get_tensor(name) for name in LAYOUT}
        if about["crc32"] != _checksum(arrays):
            raise ValueError("its checksum is wrong")
        _check(arrays)
        return _assembled(arrays)


def is_map(path: Path) -> bool:
    """By how it begins, whatever its name. It may still be damaged."""
    with path.open("rb") as file:
        start = file.read(4096)
    return start[8:9] == b"{" and f'"{KIND}"'.encode() in start


def _encoded(pixels: NDArray[Any], kind: str, **options: int) -> NDArray[np.uint8]:
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return np.frombuffer(file.getvalue(), np.uint8)


def _checksum(arrays: Arrays) -> str:
    total = 0
    for name in LAYOUT:
        total = zlib.crc32(arrays[name].data, total)
    return str(total)


def _check(arrays: Arrays) -> None:
    rows = {"map": 1}
    for name, (kind, each, shape) in LAYOUT.items():
        array = arrays[name]
        fits = array.dtype == kind and array.size and array.shape == (rows.setdefault(each, len(array)), *shape)
        if not fits or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise ValueError(f"its array '{name}' is not what a map holds")
    sizes = arrays["sizes"].astype(int)
    if len(sizes) > MOST_KEYFRAMES or sizes.max() > LARGEST_SIDE or sizes.prod(1).sum() > MOST_PIXELS:
        raise StudioError(
            f"a map may have {MOST_KEYFRAMES} keyframes of up to {LARGEST_SIDE} pixels a side, and "
            f"{MOST_PIXELS // 10**6} million pixels in all"
        )
    if arrays["counts"].min() < 0 or arrays["counts"].sum(0).tolist() != [len(arrays[name]) for name in COUNTED]:
        raise ValueError("its counts do not add up")
    if not 0 <= arrays["observed"].min() <= arrays["observed"].max() < rows["point"]:
        raise ValueError("a keyframe shows a point that it does not have")
    turns = np.concatenate([arrays["view_from_camera"], arrays["view_from_object"][..., :3]])
    if not np.allclose(turns @ turns.swapaxes(1, 2), np.eye(3), atol=1e-5) or np.linalg.det(turns).min() < 0:
        raise ValueError("a keyframe's pose is not rigid")
    if not np.ptp(arrays["points"], axis=0).max() > 0:
        raise ValueError("its points are all in one place")


def _assembled(arrays: Arrays) -> ObjectMap:
    keyframes, starts = [], np.vstack([[0, 0, 0], arrays["counts"].cumsum(0)])
    for index, ends in enumerate(pairwise(starts)):
        seen, picture, mask = map(slice, *ends)
        size, pose = tuple(arrays["sizes"][index].tolist()), arrays["view_from_object"][index]
        files: list[Any] = [arrays["pictures"][picture].tobytes(), arrays["masks"][mask].tobytes()]
        if any(Image.open(io.BytesIO(each), formats=("JPEG", "PNG")).size != size for each in files):
            raise ValueError("a keyframe's picture is not of its camera's size")
        keyframes.append(
            _Stored(
                int(arrays["frames"][index]),
                Camera(*arrays["intrinsics"][index].tolist(), *size),
                arrays["view_from_camera"][index],
                Pose(pose[:, :3], pose[:, 3]),
                files[0],
                files[1],
                arrays["observed"][seen].astype(int),
                arrays["pixels"][seen].astype(float),
                arrays["descriptors"][seen],
            )
        )
    return ObjectMap(arrays["points"], arrays["colours"], tuple(keyframes), bool(arrays["scaled"][0]))
