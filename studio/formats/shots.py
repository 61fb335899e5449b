"""The JSON files that say what each photo of a calibration shows, and where an object stands in the world."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, TypeAdapter, ValidationInfo

from studio.formats.failures import check_size, reading
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError

MOST_BYTES = 20_000_000
ROTATION_SLACK = 0.01
"""How far an entry may be from the nearest rotation's, as when it is typed with two decimals."""


def _beside(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path


Beside = Annotated[Path, AfterValidator(_beside)]
Pixel = tuple[FiniteFloat, FiniteFloat]
Three = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
Four = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Matrix = tuple[Four, Four, Four, Four]


class ObjectEntry(BaseModel, extra="forbid", frozen=True):
    """docs/calibrating.md describes the fields. Lengths are in metres, and `angles` in degrees."""

    name: str = ""
    board: str | None = None
    mesh: Beside | None = None
    without: tuple[str, ...] = ()
    sides: Three | None = None
    pairs: Beside | None = None
    unit: str | None = None
    box: Four | None = None
    include: tuple[Pixel, ...] = ()
    exclude: tuple[Pixel, ...] = ()
    mask: Beside | None = None
    position: Three | None = None
    angles: Three | None = None
    world_from_object: Matrix | None = None


class PhotoEntry(BaseModel, extra="forbid", frozen=True):
    photo: Beside
    objects: tuple[ObjectEntry, ...] = ()
    lines: tuple[Annotated[tuple[Pixel, ...], Field(min_length=2)], ...] = ()
    line_table: Beside | None = None


class _Shots(BaseModel, extra="forbid"):
    photos: Annotated[list[PhotoEntry], Field(min_length=1)]


def read_photo_entries(path: Path) -> list[PhotoEntry]:
    """With their paths taken from the file's folder."""
    with reading(path):
        if not isinstance(content := _content(path), dict):
            raise StudioError('it must be an object such as {"photos": [{"photo": "a.jpg", "objects": […]}]}')
        return _Shots.model_validate(content, context=path.parent).photos


def read_placement(path: Path) -> Pose:
    """`world_from_object` in metres: a 4×4 list of rows, alone or under that key."""
    with reading(path):
        content = _content(path)
        rows = content.get("world_from_object") if isinstance(content, dict) else content
        if not isinstance(rows, list) or len(rows) != 4:
            raise StudioError("it must hold four rows of four numbers, alone or under the key world_from_object")
        return rigid(TypeAdapter(Matrix).validate_python(rows))


def rigid(rows: Matrix) -> Pose:
    pose = Pose.from_matrix(rows)
    if np.abs(pose.matrix - rows).max() > ROTATION_SLACK:
        raise StudioError(
            "The matrix is not a rotation and a shift. Write it by rows, with 0, 0, 0, 1 last and no scale or mirror."
        )
    return pose


def placement(position: Sequence[float], degrees: Sequence[float]) -> Pose:
    """`world_from_object` of an object that is turned about the world's x, y and z in that order, and then moved."""
    about_x, about_y, about_z = (cv2.Rodrigues(turn)[0] for turn in np.diag(np.radians(degrees)))
    return Pose(about_z @ about_y @ about_x, np.array(position, float))


def _content(path: Path) -> Any:
    check_size(path, MOST_BYTES)
    return json.loads(path.read_bytes())
