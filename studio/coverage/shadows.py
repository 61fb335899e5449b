"""Which voxel centres a surface hides from an eye, with far fewer rays than there are voxels.

A map of the distances round the eye settles the voxels that lie before, or behind, all that was hit near their
direction. The others are at the edge of a shadow, and get a ray each.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.coverage.rays import Surface
from studio.geometry.arrays import Floats, Indices, Mask

GOLDEN = (5**0.5 - 1) / 2
VOXELS_PER_RAY = 20
"""A map has at least one ray to so many voxels. A finer one costs more, but leaves fewer voxels in doubt."""
BATCH = 2**15
"""Voxels are handled so many at a time, to stay in the processor's cache."""
CHECKS, MOST_WRONG = 2000, 5
"""So many voxels test a map. If it is wrong for 1% of all, it passes less than once in 10,000 times."""


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns of voxel centres, counted from an eye, in single precision. A mask of them is (layers, columns)."""

    eye: Floats
    """(3,), from the space's origin."""
    x: Floats
    y: Floats
    z: Floats
    """Of each layer, from the lowest up."""
    size: float
    """Of a voxel."""

    def blocked(self, surface: Surface, flat: Indices) -> Mask:
        """By one ray to each of these places in a flattened mask."""
        layers = flat // len(self.x)
        columns, steps = flat - layers * len(self.x), np.empty((3, len(flat)), np.float32)
        for axis, values, places in zip(steps, (self.x, self.y, self.z), (columns, columns, layers), strict=True):
            values.take(places, out=axis, mode="clip")
        return surface.blocks(self.eye, steps.T)


def visible(surface: Surface, columns: Columns, asked: Mask) -> Mask:
    """Those of `asked` that the surface does not hide. It is quickest for columns at much the same distance."""
    count = int(np.count_nonzero(asked))
    settled = _by_map(surface, columns, asked, count) if count > 4 * CHECKS else None
    if settled is None or not _holds(surface, columns, *settled, CHECKS / count):
        settled = np.zeros_like(asked), np.zeros_like(asked)
    seen, hidden = settled
    doubtful = np.flatnonzero(asked & ~(seen | hidden))
    for batch in np.array_split(doubtful, len(doubtful) // BATCH + 1):
        seen.put(batch, ~columns.blocked(surface, batch))
    return seen


def _by_map(surface: Surface, columns: Columns, asked: Mask, count: int) -> tuple[Mask, Mask] | None:
    """Of the `count` voxels asked, those that a map shows to be seen, and to be hidden. None if it would save little.

    The map is a cylinder: its axes are the azimuth and the slope, and it holds horizontal distances. So only the slope
    has to be worked out for each voxel. At the farthest column, a cell is no larger than a voxel.
    """
    x, y, z = columns.x, columns.y, columns.z
    distance = np.maximum(np.sqrt(x * x + y * y), 1e-6)
    farthest, heading = float(distance.max()), np.arctan2(y.sum(), x.sum())
    cosine, sine = np.cos(heading), np.sin(heading)
    azimuth = np.arctan2(y * cosine - x * sine, x * cosine + y * sine)
    left, bottom = float(azimuth.min()), float((z[0] / distance).min())
    across, upward = float(azimuth.max()) - left, float((z[-1] / distance).max()) - bottom
    coarsest = columns.size / farthest
    if not coarsest > 1e-6:
        # From so far away, single precision no longer tells the voxels' directions apart.
        return None
    cell = min(max((across * upward * VOXELS_PER_RAY / count) ** 0.5, coarsest / 4), coarsest)
    # Every voxel's cell has neighbours all round.
    left, bottom, slack = left - 1.01 * cell, bottom - 1.01 * cell, cell * farthest / 2
    width, height = int(across / cell + 3.02), int(upward / cell + 3.02)
    if width * height > count // 2 - CHECKS:
        return None

    # Each row and each column of rays is shifted within its cells, so that no post or rail hides between them.
    turns, rises = np.arange(width, dtype=np.float32)[:, None], np.arange(height, dtype=np.float32)
    azimuths = (turns + rises * GOLDEN % 1) * cell + (left + heading)
    steps = np.stack([np.cos(azimuths), np.sin(azimuths), (rises + turns * GOLDEN % 1) * cell + bottom]).reshape(3, -1)
    reach = surface.reach(columns.eye, steps.T, _lengths(columns, steps).clip(0, farthest + 2 * slack))
    nearest, last = (extreme(reach.reshape(width, height), None) for extreme in (cv2.erode, cv2.dilate))

    firsts, steepness = ((azimuth - left) / cell).astype(np.int32) * height, 1 / (distance * cell)
    seen, hidden, before, behind = asked.copy(), asked.copy(), distance + slack, distance - slack
    batch = max(BATCH // len(x), 1)
    for layers in (slice(start, start + batch) for start in range(0, len(z), batch)):
        cells = ((z[layers, None] * steepness - bottom / cell).astype(np.int32) + firsts).astype(np.intp)
        seen[layers] &= nearest.take(cells, mode="wrap") > before
        hidden[layers] &= last.take(cells, mode="wrap") < behind
    return seen, hidden


def _lengths(columns: Columns, steps: Floats) -> Floats:
    """How many steps (3, n) take each ray out of the box round the centres.

    The floor, the roof and the outer walls hide nothing, but hits on them would leave the voxels next to them in doubt.
    """
    lengths, margin = np.full(steps.shape[1], np.inf, np.float32), 0.4 * columns.size
    for centres, step in zip((columns.x, columns.y, columns.z), steps, strict=True):
        ends = np.where(step < 0, margin - centres.min(), centres.max() + margin)
        np.minimum(lengths, ends / (np.abs(step) + 1e-9), out=lengths)
    return lengths


def _holds(surface: Surface, columns: Columns, seen: Mask, hidden: Mask, share: float) -> bool:
    """Whether exact rays to this share of the voxels bear a map out. Nets and wires can be too fine for one."""
    flat = (np.arange(int(share * seen.size)) * GOLDEN % 1 * seen.size).astype(np.intp)
    flat = np.sort(flat[seen.take(flat) | hidden.take(flat)])
    return bool(np.count_nonzero(columns.blocked(surface, flat) != hidden.take(flat)) <= MOST_WRONG)
