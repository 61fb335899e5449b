"""Reading a BOP dataset's ground truth, model facts and targets. What is returned is in metres."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from studio.formats.bop import MILLIMETRE, pose_from, read_json, scene_folders
from studio.formats.failures import reading
from studio.formats.folders import MANIFEST
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Axis, Symmetries
from studio.runtime.errors import StudioError

TARGETS_FILE = "test_targets_bop19.json"
Triple: TypeAlias = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


@dataclass(frozen=True)
class Truth:
    object_id: int
    camera_from_object: Pose


@dataclass(frozen=True)
class ModelInfo:
    diameter: float
    symmetries: Symmetries


class _TruthEntry(BaseModel):
    obj_id: int
    cam_R_m2c: Annotated[list[FiniteFloat], Field(min_length=9, max_length=9)]
    cam_t_m2c: Triple


class _VisibilityEntry(BaseModel):
    visib_fract: FiniteFloat


class _AxisEntry(BaseModel):
    axis: Triple
    offset: Triple


class _ModelEntry(BaseModel):
    diameter: Annotated[FiniteFloat, Field(gt=0)]
    symmetries_discrete: list[Annotated[list[FiniteFloat], Field(min_length=16, max_length=16)]] = []
    symmetries_continuous: list[_AxisEntry] = []


class _Manifest(BaseModel):
    objects: dict[int, str] = {}


class _TargetEntry(BaseModel):
    scene_id: int
    im_id: int = Field(validation_alias=AliasChoices("im_id", "image_id"))
    obj_id: int = Field(validation_alias=AliasChoices("obj_id", "category_id"))
    inst_count: Annotated[int, Field(ge=0)] = 1


def read_truths(dataset: Path, split: str) -> dict[tuple[int, int], list[Truth]]:
    """By scene and image, in the files' order. An image with no ground truth has no entry."""
    truths = {}
    for path in _scene_files(dataset, split, "scene_gt.json"):
        with reading(path):
            for image_id, entries in read_json(path, dict[int, list[_TruthEntry]]).items():
                truths[int(path.parent.name), image_id] = [
                    Truth(entry.obj_id, pose_from(entry.cam_R_m2c, entry.cam_t_m2c, f"a cam_R_m2c of image {image_id}"))
                    for entry in entries
                ]
    return truths


def read_visibilities(dataset: Path, split: str) -> dict[tuple[int, int], list[float]]:
    """The visible share of each entry of `read_truths`, where the dataset gives it."""
    shares = {}
    for path in _scene_files(dataset, split, "scene_gt_info.json"):
        with reading(path):
            for image_id, entries in read_json(path, dict[int, list[_VisibilityEntry]]).items():
                shares[int(path.parent.name), image_id] = [entry.visib_fract for entry in entries]
    return shares


def read_model_infos(dataset: Path) -> dict[int, ModelInfo]:
    """By object id; empty if the dataset has no such file."""
    path = dataset / "models" / "models_info.json"
    with reading(path):
        entries = read_json(path, dict[int, _ModelEntry]) if path.exists() else {}
        return {key: ModelInfo(entry.diameter * MILLIMETRE, _symmetries(key, entry)) for key, entry in entries.items()}


def read_object_names(dataset: Path) -> dict[int, str]:
    """By object id; empty unless the dataset is an export of ours, since BOP itself has no names."""
    path = dataset / MANIFEST
    with reading(path):
        return read_json(path, _Manifest).objects if path.exists() else {}


def read_targets(path: Path) -> Counter[tuple[int, int, int]]:
    """The number of instances by scene, image and object, from a BOP list of targets or of detections."""
    counts: Counter[tuple[int, int, int]] = Counter()
    with reading(path):
        for entry in read_json(path, list[_TargetEntry]):
            counts[entry.scene_id, entry.im_id, entry.obj_id] += entry.inst_count
    return counts


def _scene_files(dataset: Path, split: str, name: str) -> list[Path]:
    return [scene / name for scene in scene_folders(dataset, split) if (scene / name).exists()]


def _symmetries(object_id: int, entry: _ModelEntry) -> Symmetries:
    if not all(any(each.axis) for each in entry.symmetries_continuous):
        raise StudioError(f"an axis of object {object_id} has no direction")
    matrices = np.reshape(entry.symmetries_discrete, (-1, 4, 4))
    return Symmetries(
        tuple(pose_from(matrix[:3, :3], matrix[:3, 3], f"a symmetry of object {object_id}") for matrix in matrices),
        tuple(
            Axis(each.axis, tuple((np.array(each.offset) * MILLIMETRE).tolist()))
            for each in entry.symmetries_continuous
        ),
    )
