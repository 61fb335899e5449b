"""STL meshes. trimesh reads the text form, but takes a cut-off file for a smaller mesh."""

import numpy as np

from studio.formats.companions import Companions
from studio.formats.mesh_limits import check_counts
from studio.formats.parts import Found
from studio.formats.scene import found_in, load_scene
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError

HEADER_BYTES = 84
TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def declared_triangles(head: bytes, size: int) -> int | None:
    """From the start of a file of `size` bytes. None unless it is a whole binary STL."""
    declared = int.from_bytes(head[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    return declared if size == HEADER_BYTES + declared * TRIANGLE.itemsize else None


def read_stl(companions: Companions, data: bytes) -> Found:
    if declared_triangles(data, len(data)) is not None:
        vertices = np.frombuffer(data, TRIANGLE, offset=HEADER_BYTES)["corners"].astype(float).reshape(-1, 3)
        faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
        return Found([Part(vertices, faces, name=companions.mesh_path.stem)])
    if b"endsolid" not in data.rstrip().rpartition(b"\n")[2].lower():
        raise StudioError("it is cut off, or is not an STL file")
    check_counts(data.count(b"endfacet"))
    return found_in(load_scene(companions, data, "stl"), "stl")
