"""Lists of placed cameras: JSON with intrinsics and matrices, or a spreadsheet of datasheet values."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from studio.coverage.aiming import aimed
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import datasheet_camera
from studio.formats.failures import cause_of, check_kind, check_size, reading
from studio.formats.rig import camera_fields
from studio.formats.sheet import MOST_BYTES, Row, read_sheet, yes_or_no
from studio.formats.suffixes import CAMERA_LIST_SUFFIXES
from studio.formats.units import metres_per
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, write_text

FloorAt: TypeAlias = Callable[[float, float], float | None]
"""The floor's z at an x and a y in the venue's frame."""

MOST_CAMERAS = 5000
MOST_SKEW = 0.02
"""How far an entry of a rotation may be from the nearest true one's, which allows for two decimal places."""
LENGTHS = ("x", "y", "z", "height", "mounting height", "range")
ANGLES = ("pan", "tilt", "roll", "fov", "vfov")
ALIASES = {
    **dict.fromkeys(("camera", "camera name"), "name"),
    **dict.fromkeys(("hfov", "field of view", "horizontal fov", "horizontal field of view"), "fov"),
    **dict.fromkeys(("vertical fov", "vertical field of view"), "vfov"),
    **dict.fromkeys(("mounting height", "mount height", "height above floor"), "mounting height"),
}
RADIANS_PER_UNIT = dict.fromkeys(("°", "deg", "degrees"), math.pi / 180) | {"rad": 1.0, "radians": 1.0}


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    name: str = ""
    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int
    venue_from_camera: list[list[float]]
    distortion: tuple[float, ...] | None = None
    fisheye: bool = False
    range: Annotated[float, Field(gt=0)] | None = None
    fixed: bool = False
    source: str = ""


def read_cameras(path: Path, floor_at: FloorAt | None = None) -> list[PlacedCamera]:
    """`floor_at` is called only for a table that gives heights above the floor."""
    with reading(path):
        check_kind(path, "a list of cameras", CAMERA_LIST_SUFFIXES)
        check_size(path, MOST_BYTES)
        cameras = _listed(path) if path.suffix.lower() == ".json" else _tabled(path, floor_at)
        for name, count in Counter(placed.name for placed in cameras).items():
            if count > 1:
                raise StudioError(f"{count} cameras are named '{name}'. Give each a name of its own")
        return cameras


def write_cameras(path: Path, cameras: Sequence[PlacedCamera]) -> None:
    check_suffix(path, [".json"])
    write_text(path, json.dumps(list(map(placed_fields, cameras)), indent=2, ensure_ascii=False, default=float))


def placed_fields(placed: PlacedCamera) -> dict[str, Any]:
    """One item of the JSON list."""
    rest = {"venue_from_camera": placed.venue_from_camera.matrix.tolist(), "range": placed.range}
    return {"name": placed.name, **camera_fields(placed.camera), **rest, "fixed": placed.fixed, "source": placed.source}


@contextmanager
def _about(camera: str) -> Iterator[None]:
    try:
        yield
    except (StudioError, ValidationError) as error:
        cause = cause_of(error)
        raise StudioError(f"camera {camera}: {cause[0].lower()}{cause[1:]}") from error


def _check_count(count: int) -> None:
    if count > MOST_CAMERAS:
        raise StudioError(f"it has {count:,} cameras, and the limit is {MOST_CAMERAS:,}")


def _listed(path: Path) -> list[PlacedCamera]:
    items = json.loads(path.read_bytes())
    items = items.get("cameras") if isinstance(items, dict) else items
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise StudioError("it is not a list of cameras, each with fx, fy, cx, cy, width, height and venue_from_camera")
    _check_count(len(items))
    cameras = []
    for number, item in enumerate(items, 1):
        with _about(f"'{item['name']}'" if item.get("name") else str(number)):
            entry = _Entry.model_validate(item)
            size, terms = (entry.width, entry.height), entry.distortion or ()
            camera = Camera(entry.fx, entry.fy, entry.cx, entry.cy, *size, terms, entry.fisheye)
            name, pose = entry.name or f"Camera {number}", _rigid(entry.venue_from_camera)
            cameras.append(PlacedCamera(name, camera, pose, entry.range, entry.fixed, entry.source))
    return cameras


def _rigid(rows: list[list[float]]) -> Pose:
    if [len(row) for row in rows] != [4] * 4:
        raise StudioError("venue_from_camera must be four rows of four numbers")
    matrix, pose = np.array(rows), Pose.from_matrix(rows)
    if not np.allclose(matrix[3], [0, 0, 0, 1], atol=1e-6):
        raise StudioError("venue_from_camera is not rigid: its last row is not 0, 0, 0, 1. It may be transposed")
    if np.abs(pose.rotation - matrix[:3, :3]).max() > MOST_SKEW:
        fault = "mirrors" if np.linalg.det(matrix) < 0 else "scales or shears"
        raise StudioError(f"venue_from_camera is not rigid: it {fault}")
    return pose


def _tabled(path: Path, floor_at: FloorAt | None) -> list[PlacedCamera]:
    sheet = read_sheet(
        path,
        ("x", "y", "pan", "tilt", "fov"),
        optional=("name", "resolution", "fisheye", "fixed"),
        optional_numbers=("z", "height", "mounting height", "roll", "vfov", "range", "width"),
        aliases=ALIASES,
    )
    _check_count(len(sheet.rows))
    if not sheet.rows:
        raise StudioError("it has no cameras below its header")
    scales = {name: metres_per(sheet.units.get(name, "m")) for name in LENGTHS if sheet.units.get(name) != "px"}
    for name in ANGLES:
        if (unit := sheet.units.get(name, "°")) not in RADIANS_PER_UNIT:
            raise StudioError(f"{name} is in '{unit}'. Use degrees or radians")
        scales[name] = RADIANS_PER_UNIT[unit]
    cameras = []
    for number, row in enumerate(sheet.rows, 1):
        name = row.texts["name"] or f"Camera {number}"
        with _about(f"'{name}' on line {row.line}"):
            values = {column: value * scales.get(column, 1) for column, value in row.numbers.items()}
            # Beside a width, the height is the picture's.
            size = _resolution(row)
            height = values.get("mounting height", None if "width" in values else values.get("height"))
            position = [values["x"], values["y"], _z(values, height, floor_at)]
            if values.get("range", 1) <= 0:
                raise StudioError("its range must be above zero, or left empty")
            camera = datasheet_camera(*size, values["fov"], values.get("vfov"), _flag(row, "fisheye"))
            pose = aimed(position, values["pan"], values["tilt"], values.get("roll", 0.0))
            source = f"datasheet values in {path.name}"
            cameras.append(PlacedCamera(name, camera, pose, values.get("range"), _flag(row, "fixed"), source))
    return cameras


def _z(values: dict[str, float], height: float | None, floor_at: FloorAt | None) -> float:
    if "z" in values:
        return values["z"]
    if height is None:
        raise StudioError("it has neither a z nor a mounting height")
    floor = floor_at(values["x"], values["y"]) if floor_at else None
    if floor is None:
        raise StudioError("there is no floor to measure its height from. Give z instead")
    return floor + height


def _resolution(row: Row) -> tuple[int, int]:
    if {"width", "height"} <= set(row.numbers):
        return round(row.numbers["width"]), round(row.numbers["height"])
    text = row.texts["resolution"]
    if match := re.fullmatch(r"(\d{1,6})\s*[x×*]\s*(\d{1,6})\s*(px)?", text.lower()):
        return int(match[1]), int(match[2])
    raise StudioError(f"its resolution is '{text}', where a size in pixels such as 1920x1080 belongs")


def _flag(row: Row, name: str) -> bool:
    if (flag := yes_or_no(row.texts[name])) is None:
        raise StudioError(f"{name} is '{row.texts[name]}', where yes or no belongs")
    return flag
