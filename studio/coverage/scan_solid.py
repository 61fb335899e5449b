"""A scan's surfaces as cells that no ray slips through, at a resolution that follows the points and not the voxels.

Each point fills the cells that meet at the corner nearest to it, and more along its surface where points are sparse.
Gaps along each axis are then closed, up to a length that leaves doors open.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from studio.coverage.block import Block
from studio.coverage.floors import HEADROOM
from studio.coverage.scan_points import RESOLUTIONS, neighbourhoods
from studio.coverage.skin import skin
from studio.geometry.arrays import Floats, Indices, Mask

MOST_TRIANGLES = 600_000
_WIDEST_GAPS = (0.32, 0.32, 0.5)
"""Along x, y and z, in metres."""
_SPARSEST = 0.5
"""Points farther apart than this, in metres, form no surface."""
_COARSEST = 0.1


@dataclass(frozen=True, eq=False)
class Solid:
    block: Block
    cells: Mask
    corners: Floats
    """(m, 3, 3): the surface, in the venue's frame."""

    def at_centres(self, voxels: Block) -> Mask:
        """[x, y, z]: the voxels whose centres are inside."""
        return self.cells[np.ix_(*(self._index(voxels.centres(axis), axis) for axis in range(3)))]

    def parts(self, starts: Floats, ends: Floats, heights: Floats) -> Mask:
        """(n, k): whether it lies on the level lines from `starts` to `ends` (n, 2), at each of the heights (k,)."""
        steps = int(2 * min(np.abs(ends - starts).max(initial=0), 2) / self.block.size) + 2
        layers, met = self._index(heights, 2), np.zeros((len(starts), len(heights)), bool)
        for share in np.linspace(0, 1, steps):
            x, y = (starts + share * (ends - starts)).T
            met |= self.cells[self._index(x, 0), self._index(y, 1)][:, layers]
        return met

    def _index(self, places: Floats, axis: int) -> Indices:
        return ((places - self.block.origin[axis]) / self.block.size).astype(int).clip(0, self.cells.shape[axis] - 1)


def solid_of(tree: KDTree, spacing: float, finest: float) -> Solid:
    """Of the points in the tree, which mostly lie `spacing` apart."""
    points = tree.data
    bounds = np.array([tree.mins, tree.maxes])
    size = next(side for side in RESOLUTIONS if side >= max(0.9 * min(spacing, _COARSEST), finest))
    while True:
        block = Block.around(bounds + np.array([[-3], [3]]) * size, size)
        # The excess keeps points that lie on the cells' centres from falling to either side.
        nodes = (block.local(points) + 0.51).astype(np.int32)
        cells = _stamped(block.shape, nodes, (1, 1, 1))
        sparse, reaches = _sparse(tree, nodes, size)
        for reach in np.unique(reaches, axis=0):
            cells |= _stamped(block.shape, nodes[sparse[(reaches == reach).all(1)]], tuple(reach))
        for axis, most in ((2, 6), (0, 4), (1, 4)):
            _close(cells, axis, min(most, int(_WIDEST_GAPS[axis] / size + 1e-6)))
        _fill_bodies(cells, size)
        corners = skin(block, cells)
        if len(corners) <= MOST_TRIANGLES or size >= 1.25 * _COARSEST:
            return Solid(block, cells, corners)
        wanted = min(size * (len(corners) / MOST_TRIANGLES) ** 0.4, 1.24 * _COARSEST)
        size = next(side for side in RESOLUTIONS if side > max(wanted, size))


def _sparse(tree: KDTree, nodes: Indices, size: float) -> tuple[Indices, Indices]:
    """The points on surfaces that are sampled too thinly, and how many cells each reaches along each axis (n, 3)."""
    coarse = nodes // 6
    keys = np.ravel_multi_index(tuple(coarse.T), coarse.max(0) + 1)
    doubtful = np.flatnonzero(np.bincount(keys)[keys] < 18)
    spacings, normals, planar = neighbourhoods(tree, tree.data[doubtful])
    along = np.sqrt((1 - normals**2).clip(0)) * np.minimum(0.9 * spacings, _SPARSEST / 2)[:, None]
    reaches = np.rint(along / size).clip(1).astype(np.int64)
    chosen = planar & (spacings < _SPARSEST) & (reaches > 1).any(1)
    return doubtful[chosen], reaches[chosen]


def _stamped(shape: tuple[int, int, int], nodes: Indices, reach: tuple[int, ...]) -> Mask:
    """The cells within `reach` of the corners (n, 3) along each axis, but for the grid's outermost."""
    cells = np.zeros(shape, bool)
    x, y, z = (
        [(nodes[:, axis].astype(np.int64) + step).clip(1, shape[axis] - 2) for step in range(-far, far)]
        for axis, far in enumerate(reach)
    )
    for row in ((i * shape[1] + j) * shape[2] for i in x for j in y):
        for k in z:
            cells.ravel()[row + k] = True
    return cells


def _close(cells: Mask, axis: int, gap: int) -> None:
    """Fills runs of up to `gap` empty cells between two full ones."""
    lines = np.moveaxis(np.pad(cells, [(0, gap * (other == axis)) for other in range(3)]), axis, 0)
    steps = np.diff(np.minimum(2 ** np.arange(4), gap + 1))
    for step in steps[steps > 0]:
        lines[step:] |= lines[:-step].copy(order="K")
    for step in steps[steps > 0]:
        lines[:-step] &= lines[step:].copy(order="K")
    np.moveaxis(cells, axis, 0)[:] = lines[: cells.shape[axis]]


def _fill_bodies(cells: Mask, size: float) -> None:
    """Fills the sealed hollows that are no rooms: those too small for a person, and blocks that stand in a room."""
    labels, _ = ndimage.label(~cells)
    for label, box in enumerate(ndimage.find_objects(labels)[1:], 2):
        x, y, z = box
        width, depth, height = ((side.stop - side.start) * size for side in box)
        roomy = min(width, depth) >= 0.7 and height >= HEADROOM - 2 * size
        if not roomy or (4 * width * depth < cells[..., 0].size * size**2 and _stands_in_room(labels, x, y, z)):
            cells[box] |= labels[box] == label


def _stands_in_room(labels: Indices, x: slice, y: slice, z: slice) -> bool:
    """Whether the air over a hollow is also beside it, and is either under a roof or all around it on a floor."""
    i, j, k = ((side.start + side.stop) // 2 for side in (x, y, z))
    lines = [
        labels[x.stop :, j, k],
        labels[: x.start, j, k][::-1],
        labels[i, y.stop :, k],
        labels[i, : y.start, k][::-1],
    ]
    over = labels[i, j, z.stop :]
    above, *beside = (line[(line > 0).argmax()] for line in (over, *lines))
    roofed = (over[(over > 0).argmax() :] == 0).any()
    small = 20 * labels[x, y, 0].size < labels[..., 0].size
    around = tuple(slice(max(side.start - 10, 0), side.stop + 10) for side in (x, y))
    on_floor = (labels[*around, max(z.start - 3, 0) : z.start + 3] == 0).any(2).mean() > 0.95
    return above in beside if roofed else bool(small and on_floor) and all(label == above for label in beside)
