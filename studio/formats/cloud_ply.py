"""PLY point clouds."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from studio.formats.cloud_chunks import CHUNK, Chunk, Cloud, binary_records, check_count, gathered
from studio.formats.cloud_text import text_records
from studio.formats.ply import BYTE_ORDERS, COLOUR_NAMES, ply_header, ply_tables
from studio.geometry.arrays import Floats, Pixels
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing
from studio.runtime.progress import Progress

LONGEST_HEADER = 1_000_000


def has_faces(path: Path) -> bool:
    with path.open("rb") as file:
        return any(each.name == "face" and each.rows for each in ply_header(file.read(LONGEST_HEADER))[1])


def read_ply_cloud(path: Path, progress: Progress) -> Cloud:
    with path.open("rb") as file:
        encoding, elements, _, start = ply_header(file.read(LONGEST_HEADER))
        file.seek(start)
        vertex = next((each for each in elements if each.name == "vertex"), None)
        names = [each.name for each in vertex.properties] if vertex else []
        if vertex is None or not {"x", "y", "z"} <= set(names):
            raise StudioError("it has no vertices with x, y and z")
        check_count(vertex.rows)
        colour = next((each for each in COLOUR_NAMES if set(each) <= set(names)), None)
        tables: Iterable[np.ndarray | dict[str, np.ndarray]]
        if vertex is not elements[0] or any(each.length_code for each in vertex.properties):
            table = ply_tables(file.read(), encoding, elements)["vertex"]
            tables = [{name: column.values for name, column in table.items()}]
        elif encoding == "ascii":
            blocks = text_records(io.TextIOWrapper(file, "utf-8"), len(names), vertex.rows, len(elements) == 1)
            tables = (dict(zip(names, block.T, strict=True)) for block in blocks)
        else:
            row = np.dtype([(name, BYTE_ORDERS[encoding] + code) for name, code, _ in vertex.properties])
            tables = binary_records(file, row, vertex.rows)
        chunks = (Chunk(_columns(each, "xyz"), _columns(each, colour) if colour else None) for each in tables)
        return gathered(chunks, vertex.rows, progress)


def write_cloud(path: Path, points: Floats, colours: Pixels | None = None) -> None:
    """Points (n, 3) as a binary PLY, in their own precision."""
    kind, code = ("float", "<f4") if points.dtype == np.float32 else ("double", "<f8")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {kind} {axis}" for axis in "xyz"]
    header += [f"property uchar {name}" for name in COLOUR_NAMES[0] if colours is not None]
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        for start in range(0, len(points), CHUNK):
            rows = np.ascontiguousarray(points[start : start + CHUNK], code).view(np.uint8)
            file.write((rows if colours is None else np.hstack([rows, colours[start : start + CHUNK]])).tobytes())


def _columns(table: np.ndarray | dict[str, np.ndarray], names: Iterable[str]) -> np.ndarray:
    return np.stack([table[name] for name in names], axis=1)
