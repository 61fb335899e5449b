"""LAS and LAZ point clouds, with the unit of their coordinate system."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.cloud_chunks import CHUNK, Chunk, Cloud, gathered
from studio.formats.ply import CUT_OFF
from studio.formats.units import ALL_UNITS, unit_name
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

PLAN_UNIT_KEY, HEIGHT_UNIT_KEY = 3076, 4099
UNIT_CODES = {9001: ALL_UNITS["m"], 9002: ALL_UNITS["ft"], 9003: ALL_UNITS["us-ft"]}
"""GeoTIFF's keys and codes, by which files before LAS 1.4 state their units."""


def read_las(path: Path, progress: Progress) -> Cloud:
    import laspy

    with path.open("rb") as file, laspy.open(file) as reader:
        plan, height = _units(reader.header)
        unit, scale = None, np.ones(3)
        if plan is not None:
            unit = unit_name(plan) if unit_name(plan) in ALL_UNITS else "m"
            if unit_name(plan) != unit or unit_name(height or plan) != unit:
                scale = np.array([plan, plan, height or plan]) / ALL_UNITS[unit]
        return gathered(_chunks(reader, scale), reader.header.point_count, progress, unit)


def _chunks(reader: Any, scale: np.ndarray) -> Iterator[Chunk]:
    header = reader.header
    coloured = "red" in header.point_format.dimension_names
    for start in range(0, header.point_count, CHUNK):
        rows = reader.read_points(CHUNK).array
        if len(rows) < min(CHUNK, header.point_count - start):
            raise StudioError(CUT_OFF)
        points = (np.stack([rows[axis] for axis in "XYZ"], axis=1) * header.scales + header.offsets) * scale
        yield Chunk(points, np.stack([rows["red"], rows["green"], rows["blue"]], axis=1) if coloured else None)


def _units(header: Any) -> tuple[float | None, float | None]:
    """Metres per unit of x and y, and of z."""
    from pyproj.exceptions import CRSError

    keys = {key.id: key.value_offset for vlr in header.vlrs.get("GeoKeyDirectoryVlr") for key in vlr.geo_keys}
    plan, height = (UNIT_CODES.get(keys.get(key, 0)) for key in (PLAN_UNIT_KEY, HEIGHT_UNIT_KEY))
    try:
        system = header.parse_crs()
    except CRSError:
        system = None
    # A projection of the user's own is given by its unit and the geographic system that it rests on.
    if system is None or (system.is_geographic and plan):
        return plan, height
    if system.is_geographic or system.is_geocentric:
        raise StudioError(f"its coordinates ({system.name}) are not a map's. Project them first, to UTM for example")
    axes = {axis.direction == "up": axis.unit_conversion_factor for axis in system.axis_info}
    return plan or axes.get(False), height or axes.get(True)
