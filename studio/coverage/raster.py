"""Where triangles lie in a block of voxels. The cost follows the columns that they touch."""

from collections.abc import Iterator

import numpy as np

from studio.coverage.block import GRAZE, Block
from studio.geometry.arrays import Floats, Indices, Mask

# Lines are moved off the voxels' centres by this much, so that none meets the edge between two triangles.
_ASIDE = (0.5 + 1.41421e-5, 0.5 + 0.73205e-5)


def touched(block: Block, corners: Floats) -> Mask:
    """[x, y, z]: the voxels that triangles (m, 3, 3) pass through. One on a border touches neither side."""
    marks = np.zeros(block.shape, bool)
    for x, y, first, last in touched_runs(block, corners):
        run, z = spread(first, last)
        marks[x[run], y[run], z] = True
    return marks


def touched_runs(block: Block, corners: Floats) -> Iterator[tuple[Indices, Indices, Indices, Indices]]:
    """Batches of x, y, and the first and last z. A triangle meets a box if its plane and its three shadows do."""
    for _, local in _batches(block.local(corners), block.shape):
        row, x = spread(*_reached(*_span(local[..., 0]), block.shape[0]))
        rows = local[row]
        column, y = spread(*_reached(*_extent(rows, 0, 1, x + GRAZE, x + 1 - GRAZE), block.shape[1]))
        low, high = (z[column] for z in _extent(rows, 0, 2, x + GRAZE, x + 1 - GRAZE))
        x, face = x[column], row[column]
        lower, higher = _extent(local[face], 1, 2, y + GRAZE, y + 1 - GRAZE)
        slopes, base = (values[face] for values in _planes(local))
        middle = base + slopes[:, 0] * (x + 0.5) + slopes[:, 1] * (y + 0.5)
        half = (np.abs(slopes[:, 0]) + np.abs(slopes[:, 1])) * (0.5 - GRAZE)
        low, high = np.fmax(np.maximum(low, lower), middle - half), np.fmin(np.minimum(high, higher), middle + half)
        yield x, y, *_reached(low, high, block.shape[2])


def crossings(block: Block, corners: Floats, axis: int) -> tuple[Indices, Indices, Floats, Indices]:
    """Where the lines through voxel centres along an axis cross triangles (m, 3, 3), also beyond the block's ends.

    Gives the indices on the two other axes, the place along the axis in voxels from the origin, and the triangle.
    """
    order = [*(other for other in range(3) if other != axis), axis]
    shape = tuple(block.shape[other] for other in order)
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0, int))]
    for start, local in _batches(block.local(corners)[..., order] - (*_ASIDE, 0), shape):
        slopes, base = _planes(local)
        first, last = _whole(*_span(local[..., 0]), shape[0])
        row, u = spread(first, np.where(np.isnan(base), -1, last))
        column, v = spread(*_whole(*_extent(local[row], 0, 1, u, u), shape[1]))
        u, face = u[column], row[column]
        found.append((u, v, base[face] + slopes[face, 0] * u + slopes[face, 1] * v, face + start))
    u, v, places, faces = map(np.concatenate, zip(*found, strict=True))
    return u, v, places, faces


def spread(first: Indices, last: Indices) -> tuple[Indices, Indices]:
    """Every whole number from each `first` to its `last`: which range it is from, and the number."""
    counts = (last - first + 1).clip(0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (first - np.cumsum(counts) + counts)[owners]


def _batches(local: Floats, shape: tuple[int, ...]) -> Iterator[tuple[int, Floats]]:
    """Runs of triangles, each with its start, that are small enough to keep the memory in bounds."""
    x, y = (np.minimum(high - low, shape[axis]) + 1 for axis in (0, 1) for low, high in [_span(local[..., axis])])
    starts = np.flatnonzero(np.diff(np.cumsum(x * y) // 50_000, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(local)], strict=False):
        yield start, local[start:end]


def _span(values: Floats) -> tuple[Floats, Floats]:
    a, b, c = values.T
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _reached(low: Floats, high: Floats, count: int) -> tuple[Indices, Indices]:
    """The first and last of `count` voxels that each interval reaches into."""
    return _whole(low - 1 + GRAZE, high - GRAZE, count)


def _whole(low: Floats, high: Floats, count: int) -> tuple[Indices, Indices]:
    return np.ceil(low).clip(0, count).astype(np.int64), np.floor(high).clip(-1, count - 1).astype(np.int64)


def _planes(local: Floats) -> tuple[Floats, Floats]:
    """z = base + slopes · (x, y) for each triangle. NaN for an upright one."""
    normals = np.cross(local[:, 1] - local[:, 0], local[:, 2] - local[:, 0])
    upward = np.where(np.abs(normals[:, 2]) > 1e-9 * np.abs(normals).sum(1), normals[:, 2], np.nan)
    slopes = -normals[:, :2] / upward[:, None]
    return slopes, local[:, 0, 2] - (slopes * local[:, 0, :2]).sum(1)


def _extent(
    local: Floats, axis: int, other: int, start: Floats | Indices, end: Floats | Indices
) -> tuple[Floats, Floats]:
    """The interval along `other` of the part of each triangle that lies from `start` to `end` along `axis`."""
    low, high = np.full(len(local), np.inf), np.full(len(local), -np.inf)
    for corner in range(3):
        a, b, p, q = (local[:, index, along] for along in (axis, other) for index in (corner, corner - 1))
        least, most = np.maximum(np.minimum(a, b), start), np.minimum(np.maximum(a, b), end)
        slope = np.divide(q - p, b - a, out=np.zeros(len(local)), where=a != b)
        for place in (least, most):
            value = p + slope * (place - a)
            np.minimum(low, value, out=low, where=least <= most)
            np.maximum(high, value, out=high, where=least <= most)
    return low, high
