"""Records as JSON text. docs/project-file.md describes the fields."""

import base64
import json
import os
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from studio.geometry.pose import Pose, camera_centre
from studio.project.document import RECORD_TYPES, Row
from studio.project.records import Label, Record

Reader = Callable[[Any, Path], Any]
"""From a JSON value and the project's folder."""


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
    return _reader(RECORD_TYPES[table])(json.loads(body), folder)


@cache
def _reader(kind: Any) -> Reader:
    """Follows the annotations: dataclasses, tuples and `X | None`. A missing field gets its default."""
    arguments = get_args(kind)
    if kind is Pose:
        # `Pose.from_matrix` would change the last digits, and a record must come back as it was saved.
        return lambda rows, _: Pose(np.array(rows, float)[:, :3], np.array(rows, float)[:, 3])
    if kind is Path:
        return lambda text, folder: Path(os.path.normpath(folder / text))
    if kind is bytes:
        return lambda text, _: base64.b64decode(text)
    if get_origin(kind) in (Union, UnionType):
        (known,) = (_reader(argument) for argument in arguments if argument is not NoneType)
        return lambda value, folder: None if value is None else known(value, folder)
    if get_origin(kind) is tuple:
        item = _reader(arguments[0])
        return lambda values, folder: tuple(item(value, folder) for value in values)
    if not (is_dataclass(kind) or hasattr(kind, "_fields")):
        return lambda value, _: value
    hints = get_type_hints(kind, localns={"Pose": Pose})
    readers = {name: _reader(hint) for name, hint in hints.items() if get_origin(hint) is not ClassVar}

    def read(values: Any, folder: Path) -> Any:
        named = values.items() if isinstance(values, dict) else zip(readers, values, strict=False)
        return kind(**{name: readers[name](value, folder) for name, value in named})

    return read
