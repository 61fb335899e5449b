"""Records as JSON text. docs/project-file.md describes the fields."""

import base64
import json
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose, camera_centre
from studio.geometry.symmetry import Axis, Symmetries
from studio.pose.result import Fit
from studio.project.document import Row
from studio.project.masks import PackedMask
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord, Record
from studio.segmentation.prompt import Prompt

RECORD_TYPES: dict[str, type[Record]] = {kind.table: kind for kind in (MeshRecord, CameraRecord, PhotoRecord, Label)}


def row_of(record: Record, folder: Path) -> Row:
    row = Row(record.table, record.id, record.owner, encode(record, folder))
    if not isinstance(record, Label):
        return row
    pose = record.camera_from_object
    return row._replace(
        mesh_id=record.mesh_id,
        accepted=bool(record.accepted),
        confidence=None if record.confidence is None else float(record.confidence),
        viewpoint=camera_centre(pose).astype("<f8").tobytes() if pose else None,
    )


def encode(record: Record, folder: Path) -> str:
    """Paths are written relative to `folder`."""

    def plain(value: Any) -> Any:
        match value:
            case Path():
                return (Path(os.path.relpath(value, folder)) if value.drive == folder.drive else value).as_posix()
            case Pose():
                return value.matrix[:3]
            case bytes():
                return base64.b64encode(value).decode()
            case np.ndarray() | np.generic():
                return value.tolist()
        return {field.name: getattr(value, field.name) for field in fields(value)}

    return json.dumps(record, default=plain, separators=(",", ":"))


def decode(table: str, body: str, folder: Path) -> Record:
    def read_fields(values: dict[str, Any]) -> dict[str, Any]:
        return {
            name: readers[name](value) if name in readers and value is not None else value
            for name, value in values.items()
        }

    readers: dict[str, Callable[[Any], Any]] = {
        "alternatives": lambda fits: tuple(Fit(**read_fields(fit)) for fit in fits),
        "axes": lambda axes: tuple(Axis(*_points(axis)) for axis in axes),
        "bits": base64.b64decode,
        "box": lambda values: Box(*values),
        "camera": lambda values: Camera(**read_fields(values)),
        "camera_from_object": _pose,
        "discrete": lambda poses: tuple(map(_pose, poses)),
        "distortion": tuple,
        "exclude": _points,
        "include": _points,
        "mask": lambda values: PackedMask(**read_fields(values)),
        "pairs": lambda pairs: tuple(PointPair(*_points(pair)) for pair in pairs),
        "path": lambda text: Path(os.path.normpath(folder / text)),
        "prompt": lambda values: Prompt(**read_fields(values)),
        "symmetries": lambda values: Symmetries(**read_fields(values)),
    }
    return RECORD_TYPES[table](**read_fields(json.loads(body)))


def _pose(rows: list[list[float]]) -> Pose:
    # `Pose.from_matrix` would change the last digits, and a record must come back as it was saved.
    matrix = np.array(rows, float)
    return Pose(matrix[:, :3], matrix[:, 3])


def _points(points: list[list[float]]) -> tuple[Any, ...]:
    return tuple(map(tuple, points))
