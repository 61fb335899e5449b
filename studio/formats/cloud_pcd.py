"""The Point Cloud Library's PCD files: text, binary and compressed."""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from studio.formats.cloud_chunks import CHUNK, Chunk, Cloud, binary_records, check_count, gathered
from studio.formats.cloud_text import text_records
from studio.formats.ply import CUT_OFF
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

MOST_HEADER_LINES = 100
Columns = dict[str, np.ndarray]
"""The first value of each field, (m,), by name."""


def read_pcd(path: Path, progress: Progress) -> Cloud:
    with path.open("rb") as file:
        header = _header(file)
        names = header["fields"]
        if not {"x", "y", "z"} <= set(names):
            raise StudioError("it has no fields x, y and z")
        count = int(header["points"][0]) if "points" in header else int(header["width"][0]) * int(header["height"][0])
        check_count(count)
        widths = [int(each) for each in header.get("count", ["1"] * len(names))]
        # Padding fields are all named _, so fields go by number.
        kinds = zip(header["type"], header["size"], widths, strict=True)
        row = np.dtype([("", f"<{kind}{size}", (width,)) for kind, size, width in kinds])
        tables: Iterator[Columns]
        match header["data"]:
            case ["ascii"]:
                firsts = np.cumsum([0, *widths[:-1]])
                blocks = text_records(io.TextIOWrapper(file, "utf-8"), sum(widths), count, True)
                tables = (dict(zip(names, block.T[firsts], strict=True)) for block in blocks)
            case ["binary"]:
                rows = binary_records(file, row, count)
                tables = ({name: each[f"f{index}"][:, 0] for index, name in enumerate(names)} for each in rows)
            case ["binary_compressed"]:
                tables = _decompressed(file, names, row, count)
            case other:
                raise StudioError(f"its DATA is '{' '.join(other)}', not ascii, binary or binary_compressed")
        return gathered(map(_chunk, tables), count, progress)


def _header(file: BinaryIO) -> dict[str, list[str]]:
    header = {}
    for line in islice(file, MOST_HEADER_LINES):
        key, *values = line.decode("utf-8-sig", "replace").lower().split() or [""]
        header[key] = values
        if key == "data" and {"fields", "size", "type"} <= set(header):
            return header
    raise StudioError("it has no whole PCD header")


def _decompressed(file: BinaryIO, names: list[str], row: np.dtype, count: int) -> Iterator[Columns]:
    """The body is one LZF block, which holds all of a field's values before the next field's."""
    from imagecodecs import lzf_decode

    packed, size = struct.unpack("<II", file.read(8))
    kinds = [(name, row[index]) for index, name in enumerate(names) if name != "_" or size == count * row.itemsize]
    body = file.read(packed)
    if len(body) < packed or size != count * sum(kind.itemsize for _, kind in kinds):
        raise StudioError(CUT_OFF)
    body, start, columns = lzf_decode(body, out=size), 0, {}
    for name, kind in kinds:
        columns[name] = np.frombuffer(body, kind, count, start)[:, 0]
        start += count * kind.itemsize
    for start in range(0, count, CHUNK):
        yield {name: column[start : start + CHUNK] for name, column in columns.items()}


def _chunk(table: Columns) -> Chunk:
    points, packed = np.stack([table[axis] for axis in "xyz"], axis=1), table.get("rgb", table.get("rgba"))
    if packed is None:
        return Chunk(points)
    if packed.itemsize != 4:
        # Text gives the four bytes either as an integer or as the float that they make.
        whole = (packed >= 1) & (packed < 2**32)
        packed = np.where(whole, np.where(whole, packed, 0).astype("<u4"), packed.astype("<f4").view("<u4"))
    return Chunk(points, np.ascontiguousarray(packed).view(np.uint8).reshape(-1, 4)[:, 2::-1])
