"""BOP datasets, detections and results. The files are in millimetres; what is returned is in metres."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, TypeAdapter, ValidationError

from studio.formats.failures import cause_of, check_size, reading
from studio.formats.photo import read_photo_header
from studio.formats.sheet import Row, read_sheet, write_table
from studio.formats.suffixes import PHOTO_SUFFIXES
from studio.formats.units import METRES_PER_UNIT
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, nearest_rotation
from studio.runtime.errors import StudioError

T = TypeVar("T")

MILLIMETRE = METRES_PER_UNIT["mm"]
PHOTO_FOLDERS = ("rgb", "gray")
RESULT_COLUMNS = ("scene_id", "im_id", "obj_id", "score", "R", "t", "time")
MOST_RESULT_BYTES, MOST_DETECTION_BYTES = 200_000_000, 1_000_000_000
ROTATION_TOLERANCE = 0.05
"""Published rotations can be 1% from orthonormal; anything much farther is not a rotation."""


@dataclass(frozen=True)
class BopImage:
    scene_id: int
    image_id: int
    path: Path
    camera: Camera


class ListedPhoto(NamedTuple):
    scene_id: int
    image_id: int
    path: Path
    intrinsics: tuple[float, float, float, float]
    """fx, fy, cx and cy."""


@dataclass(frozen=True)
class Detection:
    scene_id: int
    image_id: int
    object_id: int
    box: Box
    score: float


@dataclass(frozen=True)
class Result:
    scene_id: int
    image_id: int
    object_id: int
    score: float
    camera_from_object: Pose
    seconds: float
    """For the whole image, so equal on all its results; BOP writes -1 for unknown."""


class _CameraEntry(BaseModel):
    cam_K: Annotated[list[FiniteFloat], Field(min_length=9, max_length=9)]


class _DetectionEntry(BaseModel):
    scene_id: int
    image_id: int
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, Annotated[FiniteFloat, Field(ge=0)], Annotated[FiniteFloat, Field(ge=0)]]
    score: FiniteFloat = 1.0


class _ResultRow(BaseModel):
    scene_id: int
    im_id: int
    obj_id: int
    score: FiniteFloat
    R: Annotated[list[FiniteFloat], Field(min_length=9, max_length=9), BeforeValidator(str.split)]
    t: Annotated[list[FiniteFloat], Field(min_length=3, max_length=3), BeforeValidator(str.split)]
    time: FiniteFloat


def read_test_images(dataset: Path, split: str = "test") -> list[BopImage]:
    """The photos of `dataset/split`, by scene and image. Reads no ground truth and no masks."""
    sized = ((each, read_photo_header(each.path)) for each in list_photos(dataset, split))
    return [
        BopImage(each.scene_id, each.image_id, each.path, Camera(*each.intrinsics, header.width, header.height))
        for each, header in sized
    ]


def list_photos(dataset: Path, split: str = "test") -> list[ListedPhoto]:
    """Likewise, but it opens no photo."""
    photos = sorted(each for scene in scene_folders(dataset, split) for each in _scene_photos(scene))
    if not photos:
        raise StudioError(f"{dataset / split} has no photos; BOP keeps them as {split}/000001/rgb/000000.png.")
    return photos


def scene_folders(dataset: Path, split: str) -> list[Path]:
    with reading(dataset / split):
        return [folder for folder in (dataset / split).iterdir() if folder.name.isdecimal() and folder.is_dir()]


def pose_from(rotation: ArrayLike, millimetres: ArrayLike, name: str) -> Pose:
    """From nine numbers by rows and three. `name` is what an error calls the rotation."""
    matrix = np.reshape(rotation, (3, 3)).astype(float)
    nearest = nearest_rotation(matrix)
    if np.abs(nearest - matrix).max() > ROTATION_TOLERANCE:
        raise StudioError(f"{name} is not a rotation")
    return Pose(nearest, np.asarray(millimetres, float) * MILLIMETRE)


def mesh_path(dataset: Path, object_id: int) -> Path:
    """Where the object's mesh belongs. It is in millimetres."""
    return dataset / "models" / f"obj_{object_id:06d}.ply"


def object_ids(dataset: Path) -> list[int]:
    """Of the meshes that the dataset has."""
    return sorted(int(path.stem[4:]) for path in (dataset / "models").glob(f"obj_{'[0-9]' * 6}.ply"))


def read_json(path: Path, schema: type[T]) -> T:
    """Use it inside `reading`."""
    return TypeAdapter(schema).validate_python(json.loads(path.read_bytes()))


def read_detections(path: Path) -> list[Detection]:
    with reading(path):
        check_size(path, MOST_DETECTION_BYTES)
        entries = read_json(path, list[_DetectionEntry])
    return [Detection(e.scene_id, e.image_id, e.category_id, Box(*e.bbox), e.score) for e in entries]


def read_results(path: Path) -> list[Result]:
    with reading(path):
        texts = [name.lower() for name in RESULT_COLUMNS[3:]]
        sheet = read_sheet(path, RESULT_COLUMNS[:3], texts, most_bytes=MOST_RESULT_BYTES)
        if sheet.units.get("t", "mm") != "mm":
            raise StudioError(f"its column t is in {sheet.units['t']}, but BOP's results are in mm")
        return [_result(row) for row in sheet.rows]


def write_results(path: Path, results: Iterable[Result]) -> None:
    write_table(path, RESULT_COLUMNS, map(_cells, results), plain=True)


def _scene_photos(scene: Path) -> Iterator[ListedPhoto]:
    with reading(cameras := scene / "scene_camera.json"):
        entries = read_json(cameras, dict[int, _CameraEntry])
        paths = (path for folder in reversed(PHOTO_FOLDERS) for path in sorted((scene / folder).glob("*")))
        named = {
            int(path.stem): path for path in paths if path.stem.isdecimal() and path.suffix.lower() in PHOTO_SUFFIXES
        }
        for image_id, path in named.items():
            if image_id not in entries:
                raise StudioError(f"it has no camera for {path.name}")
            fx, _, cx, _, fy, cy, *_ = entries[image_id].cam_K
            # Any size serves to check the values.
            Camera(fx, fy, cx, cy, 1, 1)
            yield ListedPhoto(int(scene.name), image_id, path, (fx, fy, cx, cy))


def _result(cells: Row) -> Result:
    # Only an id is large enough for a spreadsheet to group its thousands, so any other comma is a decimal one.
    texts = {name: cells.texts[name.lower()].replace(",", ".").replace("−", "-") for name in RESULT_COLUMNS[3:]}
    line, named = cells.line, cells.numbers | texts
    try:
        row = _ResultRow.model_validate(named)
    except ValidationError as error:
        raise StudioError(f"line {line}, {cause_of(error)}") from error
    pose = pose_from(row.R, row.t, f"line {line}, R")
    return Result(row.scene_id, row.im_id, row.obj_id, row.score, pose, row.time)


def _cells(result: Result) -> list[object]:
    pose, ids = result.camera_from_object, (result.scene_id, result.image_id, result.object_id)
    rotation = " ".join(f"{value:.9f}" for value in pose.rotation.flat)
    translation = " ".join(f"{value:.6f}" for value in pose.translation / MILLIMETRE)
    return [*ids, float(result.score), rotation, translation, float(result.seconds)]
