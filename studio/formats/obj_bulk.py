"""The numbers of a regular OBJ, read as whole tables. trimesh goes line by line, which is slow for millions of faces.

trimesh still sorts out the materials, from an outline of the file in which one face stands for each run of faces.
"""

import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from trimesh.visual.texture import unmerge_faces

from studio.geometry.arrays import Floats, Indices

OTHER, VERTEX, UV, NORMAL, FACE = range(5)
TRIANGLE = re.compile(rb"f(?: +\d+(/\d+)?(//?\d+)?){3}\s*")
IRREGULAR = re.compile(rb"(?:^|[\n\r\xbf])[ \t]*(?:v[tn]?|f)(?:\s|$)|\\[ \t\r]*\n|\0")
"""A vertex or a face that does not begin its line plainly, a continued line, or wide characters."""


@dataclass(frozen=True, eq=False)
class Bulk:
    outline: bytes
    """An OBJ whose vertices have the numbers of the runs as their x."""
    vertices: Floats
    """(n, 3), or (n, 6) and wider with colours."""
    uv: Floats | None
    runs: list[Indices]
    """Each (m, 3, k): for every corner its vertex, then its `uv` if there is any, then its normal if it has one."""

    def fill(self, geometry: dict[str, Any]) -> None:
        """Turns what trimesh made of the outline into what it would make of the file."""
        corners = np.concatenate([self.runs[int(run)] for run in np.unique(geometry["vertices"][:, 0])])
        faces, chosen = corners[..., 0], np.arange(len(self.vertices))
        if corners.shape[2] > 1:
            faces, chosen, second, *_ = unmerge_faces(*np.moveaxis(corners, 2, 0).astype(np.int64))
            if self.uv is not None:
                geometry["visual"].uv = self.uv[second, :2]
        elif len(corners) < sum(map(len, self.runs)):
            chosen, faces = np.unique(faces, return_inverse=True)
        geometry.update(vertices=self.vertices[chosen, :3], faces=faces)
        if self.vertices.shape[1] >= 6:
            geometry["vertex_colors"] = self.vertices[chosen, 3:6]


def read_bulk(data: bytes) -> Bulk | None:
    """None unless all faces are triangles that are written alike, and all lines are sound."""
    text = np.frombuffer(data + b"\n\n\n", np.uint8)
    ends = np.flatnonzero(text[:-2] == ord("\n")) + 1
    starts = np.append(0, ends[:-1])
    heads, kinds = [text[starts + place] for place in range(3)], np.zeros(len(starts), np.uint8)
    for kind, keyword in ((VERTEX, b"v "), (UV, b"vt "), (NORMAL, b"vn "), (FACE, b"f ")):
        kinds[np.all([head == letter for head, letter in zip(heads, keyword, strict=False)], axis=0)] = kind

    def lines(kind: int) -> bytes:
        own = np.flatnonzero(kinds == kind)
        span = slice(own[0], own[-1] + 1)
        block = text[starts[own[0]] : ends[own[-1]]]
        if len(own) < span.stop - span.start:
            block = block[np.repeat(kinds[span] == kind, ends[span] - starts[span])]
        return block.tobytes()

    def table(block: bytes, kind: type) -> Any:
        numbers = io.BytesIO(block.translate(bytes.maketrans(b"fvt/", b"    ")))
        return np.loadtxt(numbers, kind, comments=None, ndmin=2)

    counts, first = np.bincount(kinds, minlength=5), (kinds == FACE).argmax()
    form = TRIANGLE.fullmatch(data[starts[first] : ends[first]])
    if not (form and counts[VERTEX]) or IRREGULAR.search(lines(OTHER) if counts[OTHER] else b""):
        return None
    pools = counts[[VERTEX, *[UV] * bool(form[1]), *[NORMAL] * bool(form[2])]]
    faces = lines(FACE)
    if not pools.all() or any(faces.count(mark) != counts[FACE] * form[0].count(mark) for mark in (b"/", b"//")):
        return None
    try:
        corners = table(faces, np.int32).reshape(counts[FACE], 3, len(pools)) - 1
        vertices, uv = table(lines(VERTEX), float), table(lines(UV), float) if form[1] else None
    except ValueError:
        return None
    whole = len(vertices) == counts[VERTEX] and vertices.shape[1] >= 3
    whole = whole and (uv is None or (len(uv) == counts[UV] and uv.shape[1] >= 2))
    if not whole or corners.min() < 0 or any(corners[..., k].max() >= pool for k, pool in enumerate(pools)):
        return None

    listed = np.flatnonzero((kinds == FACE) | (kinds == OTHER))
    is_face = kinds[listed] == FACE
    opens = is_face & np.append(True, ~is_face[:-1])
    outline, run = [b"vt 0 0\n"], 0
    for line in listed[opens | ~is_face]:
        if kinds[line] == FACE:
            run += 1
            outline.append(b"v %d 0 0\nf%b\n" % (run - 1, (b" %d/1" if form[1] else b" %d") % run * 3))
        else:
            outline.append(data[starts[line] : ends[line]].removeprefix(b"\xef\xbb\xbf"))
    return Bulk(b"".join(outline), vertices, uv, np.split(corners, np.flatnonzero(opens[is_face])[1:]))
