"""A scan's points without the strays, thinned to an even density, and how far apart they lie."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from studio.coverage.floors import components
from studio.coverage.venue import Venue
from studio.formats.cloud import Cloud
from studio.geometry.arrays import Floats, Indices, Mask

RESOLUTIONS = [
    step * 10.0**power for power in range(-1, 40) for step in (0.4, 0.5, 0.625, 0.8, 1, 1.25, 1.6, 2, 2.5, 3.2)
]
"""In metres. The finest is what a scan is thinned to."""
MOST_CELLS = 50_000_000
NEIGHBOURS = 12
_CHUNK = 250_000


@dataclass(frozen=True, eq=False)
class Thinned:
    points: Floats
    """(n, 3), in the venue's frame."""
    chosen: Indices
    """(n,): where they are in the cloud."""
    resolution: float
    """There is at most one point in each cube of this side."""
    left_out: int
    """How many of the cloud's points lie beyond the bounds."""


def sample(points: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of them, the same each time. Every nth would be in step with a scanner's lines."""
    if len(points) <= count:
        return points
    return points[np.sort(np.random.default_rng(0).choice(len(points), count, replace=False, shuffle=False))]


def main_bounds(cloud: Cloud) -> Floats:
    """The corners (2, 3) of all but small, far clumps. Any unit will do."""
    points = sample(cloud.points, 200_000).astype(float)
    low, high = np.quantile(points, [0.02, 0.98], axis=0)
    # A sixth of the height, unless the scan is flat or too sparse for that.
    side = max((high - low).min() / 6, (high - low).max() / min(200, np.sqrt(len(points)) / 3), 1e-9)
    cells = np.floor((points - low) / side).clip(-1e5, 1e5).astype(np.int64) + 100_000
    _, first, cell = np.unique(np.ravel_multi_index(tuple(cells.T), (200_001,) * 3), True, True)
    clumps = components(len(first), *KDTree(cells[first]).query_pairs(1.8, output_type="ndarray").T)
    # Far from a scanner few points cover much, so a clump's size is that of its surface as well.
    sizes, counts = np.bincount(clumps), np.bincount(clumps[cell])
    large = ((sizes >= 0.05 * sizes.max()) & (counts >= 3 * sizes)) | (counts >= 0.02 * counts.max())
    kept = points[large[clumps[cell]]]
    low, high = kept.min(0), kept.max(0)
    # What the sample missed lies close by.
    reach = side if len(points) < len(cloud.points) else 0
    found = np.array([low, high])
    for start in range(0, len(cloud.points) if reach else 0, _CHUNK):
        chunk = np.ascontiguousarray(cloud.points[start : start + _CHUNK].T)
        if (inside := _within(chunk, np.array([low - reach, high + reach], np.float32))).any():
            chunk = chunk if inside.all() else np.compress(inside, chunk, 1)
            found = np.array([np.minimum(found[0], chunk.min(1)), np.maximum(found[1], chunk.max(1))])
    return found + cloud.offset


def scan_bounds(venue: Venue, cloud: Cloud) -> Floats:
    """The corners (2, 3) of what is kept."""
    return main_bounds(cloud) if venue.crop is None else cloud.bounds.clip(*np.array(venue.crop))


def finest_resolution(bounds: Floats) -> float:
    """At which a grid between these corners stays small enough to work on."""
    return next(side for side in RESOLUTIONS if np.prod((bounds[1] - bounds[0]) / side + 8) <= MOST_CELLS)


def thinned(cloud: Cloud, bounds: Floats, resolution: float) -> Thinned:
    """Of the points between the corners (2, 3)."""
    local = (bounds - cloud.offset + [[-1e-4], [1e-4]]).astype(np.float32)
    # Cubes begin off the round numbers, at which points of a lattice would fall to either side.
    start = local[0, :, None] - np.float32(0.37 * resolution)
    shape = ((local[1] - local[0]) / resolution).astype(np.int64) + 3
    owners, left_out = np.full(shape.prod(), -1, np.int32), 0
    for first in range(0, len(cloud.points), _CHUNK):
        chunk = np.ascontiguousarray(cloud.points[first : first + _CHUNK].T)
        inside = np.flatnonzero(_within(chunk, local))
        left_out += chunk.shape[1] - len(inside)
        x, y, z = ((chunk.take(inside, 1) - start) / np.float32(resolution)).astype(np.int64)
        owners[(x * shape[1] + y) * shape[2] + z] = inside + first
    chosen = owners[owners >= 0]
    return Thinned(cloud.points[chosen] + cloud.offset, chosen, resolution, left_out)


def tree_of(points: Floats) -> KDTree:
    return KDTree(points, 32, balanced_tree=False, compact_nodes=False)


def neighbourhoods(tree: KDTree, points: Floats) -> tuple[Floats, Floats, Mask]:
    """About each of the points (n, 3): the spacing, the normal (n, 3), and whether it is a plane at all."""
    batches = [_neighbourhoods(tree, batch) for batch in np.array_split(points, len(points) // _CHUNK + 1)]
    spacings, normals, planar = map(np.concatenate, zip(*batches, strict=True))
    return spacings, normals, planar


def _neighbourhoods(tree: KDTree, points: Floats) -> tuple[Floats, Floats, Mask]:
    count = min(NEIGHBOURS + 1, tree.n)
    distances, nearest = tree.query(points, list(range(1, count + 1)), workers=-1)
    around = tree.data[nearest]
    around -= around.mean(1, keepdims=True)
    spreads, axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
    planar = (spreads[:, 0] <= 0.15 * spreads[:, 1]) & (spreads[:, 1] > 0.05 * spreads[:, 2])
    return distances[:, -1] * np.sqrt(np.pi / NEIGHBOURS), axes[..., 0], planar


def _within(axes: Floats, bounds: Floats) -> Mask:
    """For points (3, n)."""
    return np.logical_and.reduce((axes >= bounds[0, :, None]) & (axes <= bounds[1, :, None]))
