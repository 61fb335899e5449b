"""Checked parts from the arrays that mesh readers find."""

from dataclasses import replace

import numpy as np

from studio.geometry.arrays import Indices
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError


def checked(part: Part) -> Part:
    """The part without unused vertices, in the usual types of array. Refuses one that cannot be drawn."""
    if part.faces.min() < 0 or part.faces.max() >= len(part.vertices):
        raise StudioError("a face uses a vertex that is not in the file")
    used = np.zeros(len(part.vertices), bool)
    used[part.faces] = True
    part = with_vertices(part, np.flatnonzero(used), (np.cumsum(used) - 1)[part.faces])
    if not np.isfinite(part.vertices).all():
        raise StudioError("a vertex is not a finite number (NaN or infinity)")
    uv = None
    if part.uv is not None:
        if not np.isfinite(part.uv).all():
            raise StudioError("a texture coordinate is not a finite number (NaN or infinity)")
        # glTF stores 1 - v. Rounding likewise here lets a mesh keep its digest when it is saved and read again.
        uv = part.uv.astype(np.float32)
        uv[:, 1] = 1 - (1 - uv[:, 1])
    # Adding zero turns -0.0 into 0.0, for the digest's sake too.
    return replace(part, vertices=part.vertices.astype(float) + 0.0, faces=part.faces.astype(np.int32), uv=uv)


def with_vertices(part: Part, chosen: Indices, faces: Indices) -> Part:
    """The part with only the `chosen` (n,) vertices, which may repeat, and `faces` (m, 3) that index those."""
    colours = None if part.colours is None else part.colours[chosen]
    uv = None if part.uv is None else part.uv[chosen]
    return replace(part, vertices=part.vertices[chosen], faces=faces, colours=colours, uv=uv)
