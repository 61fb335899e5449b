"""The faces between two sets of voxels, merged into few rectangles."""

import numpy as np

from studio.coverage.block import Block
from studio.coverage.prisms import halved
from studio.coverage.space import Cell, Triangles
from studio.geometry.arrays import Floats, Indices, Mask


def skin(block: Block, inner: Mask, outer: Mask | None = None) -> Floats:
    """Triangles (m, 3, 3) in the venue's frame that face from `inner` voxels to `outer` ones [x, y, z].

    By default those are all the others. All beyond the block is outer.
    """
    inside = np.pad(inner, 1)
    outside = ~inside if outer is None else np.pad(outer, 1, constant_values=True)
    found = []
    for axis, (u, v) in enumerate(((1, 2), (0, 2), (0, 1))):
        step = inside.strides[axis]
        for rising, (low, high) in enumerate(((outside, inside), (inside, outside))):
            faces = np.unravel_index(np.flatnonzero(low.ravel()[:-step] & high.ravel()[step:]), inside.shape)
            plane, u0, u1, v0, v1 = rectangles(faces[axis], faces[u] - 1, faces[v] - 1)
            corners = np.empty((len(plane), 4, 3))
            corners[..., axis] = plane[:, None]
            corners[..., u], corners[..., v] = np.stack([u0, u1, u1, u0], 1), np.stack([v0, v0, v1, v1], 1)
            found.append(corners if bool(rising) != (axis == 1) else corners[:, ::-1])
    return halved(np.concatenate(found) * block.size + block.origin)


def unscanned_border(block: Block, cells: Indices) -> Triangles:
    return block.triangles(skin(block, cells == Cell.FREE, cells == Cell.UNKNOWN))


def rectangles(plane: Indices, u: Indices, v: Indices) -> tuple[Indices, Indices, Indices, Indices, Indices]:
    """Unit squares joined along v, and equal strips then along u: plane, and the start and end in u and in v."""
    first, count = _runs(v, u, plane)
    plane, u, v, end = plane[first], u[first], v[first], v[first] + count
    first, count = _runs(u, end, v, plane)
    return plane[first], u[first], u[first] + count, v[first], end[first]


def _runs(along: Indices, *same: Indices) -> tuple[Indices, Indices]:
    """The first member and the length of each run of consecutive `along` in which all of `same` stay the same."""
    keys = np.zeros(len(along), np.int64)
    for values in (*same, along):
        keys = keys * (values.max(initial=0) + 2) + values
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-2) != 1)
    return order[starts], np.diff(starts, append=len(order))
