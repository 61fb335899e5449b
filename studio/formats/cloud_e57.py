"""E57 point clouds, which are in metres. Each scan is moved by its pose."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.cloud_chunks import CHUNK, Chunk, Cloud, gathered
from studio.formats.failures import import_extra
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ", "cartesianInvalidState")
SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation", "sphericalInvalidState")
COLOURS = ("colorRed", "colorGreen", "colorBlue")


def read_e57(path: Path, progress: Progress) -> Cloud:
    pye57 = import_extra("pye57", "e57")
    with path.open("rb") as raw:
        if raw.read(8) != b"ASTM-E57":
            raise StudioError("it has no E57 header")
    file = pye57.E57(str(path))
    try:
        scans = [scan for scan in map(file.get_header, range(file.scan_count)) if scan.point_count]
        chunks = (chunk for scan in scans for chunk in _chunks(pye57.libe57, file, scan))
        return gathered(chunks, sum(scan.point_count for scan in scans), progress, "m")
    finally:
        file.close()


def _chunks(libe57: Any, file: Any, scan: Any) -> Iterator[Chunk]:
    """pye57's own reader holds a whole scan several times over, and takes all colours for bytes."""
    *axes, invalid = CARTESIAN if CARTESIAN[0] in scan.point_fields else SPHERICAL
    columns = {name: np.empty(CHUNK) for name in (*axes, invalid, *COLOURS) if name in scan.point_fields}
    buffers = libe57.VectorSourceDestBuffer()
    for name, column in columns.items():
        buffers.append(libe57.SourceDestBuffer(file.image_file, name, column, CHUNK, True, True))
    rotation, translation = _pose(scan.node)
    reader = scan.points.reader(buffers)
    try:
        while count := reader.read():
            x, y, z = (columns[name][:count] for name in axes)
            if invalid in SPHERICAL:
                x, y, z = x * np.cos(z) * np.cos(y), x * np.cos(z) * np.sin(y), x * np.sin(z)
            points = np.stack([x, y, z], axis=1) @ rotation.T + translation
            if invalid in columns:
                points[columns[invalid][:count] != 0] = np.nan
            colours = [columns[name][:count] for name in COLOURS if name in columns]
            yield Chunk(points, np.stack(colours, axis=1) if len(colours) == 3 else None)
    finally:
        reader.close()


def _pose(scan: Any) -> tuple[np.ndarray, np.ndarray]:
    """Read by name, since writers differ in the order of a quaternion's parts."""
    from scipy.spatial.transform import Rotation

    def values(part: str, names: str, default: list[float]) -> list[float]:
        return [scan["pose"][part][name].value() for name in names] if scan.isDefined(f"pose/{part}") else default

    quaternion = values("rotation", "xyzw", [0, 0, 0, 1])
    rotation = Rotation.from_quat(quaternion).as_matrix() if any(quaternion) else np.eye(3)
    return rotation, np.array(values("translation", "xyz", [0, 0, 0]), float)
