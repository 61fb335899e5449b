"""Checks for the formats in which trimesh takes a cut-off file for a smaller mesh."""

import re

from studio.runtime.errors import StudioError

STL_HEADER_BYTES, STL_TRIANGLE_BYTES = 84, 50


def check_stl(data: bytes) -> None:
    declared = int.from_bytes(data[STL_HEADER_BYTES - 4 : STL_HEADER_BYTES], "little")
    binary = len(data) == STL_HEADER_BYTES + declared * STL_TRIANGLE_BYTES
    if not binary and b"endsolid" not in data.rstrip().rpartition(b"\n")[2].lower():
        raise StudioError("it is cut off, or is not an STL file")


def check_off(data: bytes) -> None:
    body = re.sub(rb"#.*", b"", data).partition(b"OFF")[2]
    counts, *rows = (line.split() for line in body.splitlines() if line.strip())
    total = int(counts[0]) + int(counts[1])
    if len(rows) < total or (int(counts[1]) and len(rows[total - 1]) <= int(rows[total - 1][0])):
        raise StudioError("it is cut off, holding less than its header declares")
