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
    settled = _by_map(surface, columns, asked, count // 2 - CHECKS) if count > 4 * CHECKS else None
    if settled is None or not _holds(surface, columns, *settled, CHECKS / count):
        settled = np.zeros_like(asked), np.zeros_like(asked)
    seen, hidden = settled
    doubtful = np.flatnonzero(asked & ~(seen | hidden))
    seen.put(doubtful, ~columns.blocked(surface, doubtful))
    return seen


def _by_map(surface: Surface, columns: Columns, asked: Mask, most_rays: int) -> tuple[Mask, Mask] | None:
    """The voxels that a map shows to be seen, and to be hidden. None if it would take too many rays.

    The map is a cylinder: its axes are the azimuth and the slope, and it holds horizontal distances. So only the slope
    has to be worked out for each voxel. At the farthest column, a cell is as large as a voxel.
    """
    x, y, z = columns.x, columns.y, columns.z
    distance = np.maximum(np.sqrt(x * x + y * y), 1e-6)
    farthest, slack = float(distance.max()), columns.size / 2
    cell, heading = columns.size / farthest, np.arctan2(y.sum(), x.sum())
    cosine, sine = np.cos(heading), np.sin(heading)
    across, steepness = np.arctan2(y * cosine - x * sine, x * cosine + y * sine) / cell, 1 / (distance * cell)
    # Every voxel's cell has neighbours all round.
    left, bottom = across.min() - 1.01, (z[0] * steepness).min() - 1.01
    width, height = int(across.max() - left) + 2, int((z[-1] * steepness).max() - bottom) + 2
    if width * height > most_rays:
        return None

    # Each row and each column of rays is shifted within its cells, so that no post or rail hides between them.
    turns, rises = np.arange(width, dtype=np.float32)[:, None], np.arange(height, dtype=np.float32)
    azimuths = (turns + (rises * GOLDEN % 1 + left)) * cell + heading
    slopes = (rises + (turns * GOLDEN % 1 + bottom)) * cell
    # Rays end short of the floor and the roof, which hide nothing and would leave the layers next to them in doubt.
    ends = np.where(slopes < 0, z[0] - 0.8 * slack, z[-1] + 0.8 * slack)
    lengths = np.clip(ends / np.where(slopes == 0, 1e-9, slopes), 0, farthest + 2 * slack)
    steps = np.stack([np.cos(azimuths), np.sin(azimuths), slopes]).reshape(3, -1).T
    reach = surface.reach(columns.eye, steps, lengths.ravel()).reshape(width, height)

    cells = (z[:, None] * steepness - bottom).astype(np.intp)
    cells += (across - left).astype(np.intp) * height
    nearest, last = cv2.erode(reach, None).take(cells), cv2.dilate(reach, None).take(cells)
    return asked & (nearest > distance + slack), asked & (last < distance - slack)


def _holds(surface: Surface, columns: Columns, seen: Mask, hidden: Mask, share: float) -> bool:
    """Whether exact rays to this share of the voxels bear a map out. Nets and wires can be too fine for one."""
    flat = (np.arange(int(share * seen.size)) * GOLDEN % 1 * seen.size).astype(np.intp)
    flat = np.sort(flat[seen.take(flat) | hidden.take(flat)])
    return bool(np.count_nonzero(columns.blocked(surface, flat) != hidden.take(flat)) <= MOST_WRONG)
