"""What vertical lines meet in a mesh: the insides of its closed bodies, and the surfaces with air above them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studio.coverage.block import Block
from studio.coverage.floors import HEADROOM, STEP, Surfaces, components, highest
from studio.coverage.raster import crossings, spread
from studio.geometry.arrays import Floats, Indices, Mask

_WELD = 1e-4
"""In metres: corners this close are one."""


@dataclass(frozen=True, eq=False)
class Columns:
    """Stretches of matter along the block's columns, sorted by column and bottom. A sheet gives one of no length."""

    columns: Indices
    """Flat indices into [x, y]."""
    bottoms: Floats
    tops: Floats

    def surfaces(self, block: Block) -> Surfaces:
        last = np.diff(self.columns, append=-1) != 0
        headroom = np.where(last, np.inf, np.roll(self.bottoms, -1) - self.tops)
        return Surfaces(block.shape[:2], block.size, self.columns, self.tops, headroom)

    def inside(self, block: Block) -> Mask:
        """[x, y, z]: the voxels whose centres are in a body."""
        first, last = (np.searchsorted(block.centres(2), ends) for ends in (self.bottoms, self.tops))
        stretch, z = spread(first, last - 1)
        marks = np.zeros(block.shape, bool)
        marks.reshape(-1, block.shape[2])[self.columns[stretch], z] = True
        return marks

    def first_above(self, heights: Floats) -> Floats:
        """[x, y]: the z at which matter begins above these, or NaN."""
        above = self.bottoms > heights.ravel()[self.columns]
        return -highest(heights.shape, self.columns[above], -self.bottoms[above])


class _Bodies(NamedTuple):
    of_triangle: Indices
    closed: Mask
    bounds: Floats
    """(n, 2, 3)"""


def columns_of(block: Block, corners: Floats) -> Columns:
    """Of triangles (m, 3, 3), over their whole height. Which way a face points plays no part."""
    bodies = _bodies(corners)
    columns, z, exits, body = _stretches(block, corners, bodies)
    return _merged(columns, np.where(_rooms(corners, bodies)[body], z, exits), z) if len(z) else Columns(columns, z, z)


def _stretches(block: Block, corners: Floats, bodies: _Bodies) -> tuple[Indices, Floats, Floats, Indices]:
    """Each crossing's column and z, the z down to which it leads through a closed body, and its body."""
    x, y, places, faces = crossings(block, corners, 2)
    columns, z, body = x * block.shape[1] + y, places * block.size + block.origin[2], bodies.of_triangle[faces]
    order = np.lexsort((-z, body, columns))
    columns, z, body = columns[order], z[order], body[order]
    # From the top down, a closed body's crossings lead in and out by turns.
    starts = (np.diff(columns, prepend=-1) != 0) | (np.diff(body, prepend=-1) != 0)
    entering = bodies.closed[body] & ((np.arange(len(z)) - np.flatnonzero(starts)[np.cumsum(starts) - 1]) % 2 == 0)
    exits = np.where(np.roll(starts, -1), bodies.bounds[body, 0, 2], np.roll(z, -1))
    return columns, z, np.where(entering, np.minimum(exits, z), z), body


def _rooms(corners: Floats, bodies: _Bodies) -> Mask:
    """Which closed bodies are a building's shell, and not a block that stands in it, whatever the crop and voxels."""
    bounds, count = bodies.bounds, len(bodies.closed)
    whole = np.array([bounds[:, 0].min(0), bounds[:, 1].max(0)])
    block = Block.around(whole, max(0.25, float(np.ptp(whole[:, :2], axis=0).max()) / 250))
    columns, z, exits, body = _stretches(block, corners, bodies)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    volumes, standing = (np.bincount(body, each, count) * block.size**2 for each in (z - exits, z - exits >= HEADROOM))
    # Walls that are drawn as one body have much surface for their volume.
    rooms = (standing >= 3) & (volumes > 0.3 * np.bincount(bodies.of_triangle, areas))
    footprint, order = np.count_nonzero(np.diff(columns)), np.argsort(body, kind="stable")
    ends = np.searchsorted(body[order], np.arange(count + 1))
    for candidate in np.flatnonzero(rooms):
        (low, high), own = bounds[candidate], np.unique(columns[order[ends[candidate] : ends[candidate + 1]]])
        stretch = spread(np.searchsorted(columns, own), np.searchsorted(columns, own, "right") - 1)[1]
        others = stretch[body[stretch] != candidate]
        supported, covered = (
            2 * len(np.unique(columns[others[beyond]])) > len(own)
            for beyond in (z[others] <= low[2] + STEP, z[others] >= high[2] - STEP)
        )
        met = bounds[np.unique(body[others])]
        furnished = ((met[:, 0] >= low - _WELD) & (met[:, 1] <= high + _WELD)).all(1).any()
        rooms[candidate] = 2 * len(own) > footprint or not supported or (furnished and not covered)
    return rooms


def _bodies(corners: Floats) -> _Bodies:
    """Triangles that share a corner are of one body."""
    points = corners.reshape(-1, 3)
    rounded = np.rint((points - points[0]) / _WELD).astype(np.int64)
    # Wrapping is harmless in a hash.
    keys = rounded @ np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F])
    _, first, welded = np.unique(keys, return_index=True, return_inverse=True)
    points, faces, count = points[first], welded.reshape(-1, 3), len(first)
    a, b = faces.ravel(), np.roll(faces, 1, 1).ravel()
    edges, uses = np.unique((np.minimum(a, b) * count + np.maximum(a, b))[a != b], return_counts=True)
    bodies = components(count, *np.divmod(edges, count))
    shape = (int(bodies.max()) + 1, 1)
    bounds = np.stack([np.hstack([s * highest(shape, bodies, s * along) for along in points.T]) for s in (-1, 1)], 1)
    rim = np.concatenate(np.divmod(edges[uses % 2 == 1], count))
    # What stands on the ground is often drawn without an underside.
    base = bounds[bodies[rim], 0, 2]
    leaking = rim[(points[rim, 2] > base + _WELD) | (base > points[:, 2].min() + 2 * STEP)]
    return _Bodies(bodies[faces[:, 0]], np.bincount(bodies[leaking], minlength=shape[0]) == 0, bounds)


def _merged(columns: Indices, bottoms: Floats, tops: Floats) -> Columns:
    order = np.lexsort((bottoms, columns))
    columns, bottoms, tops = columns[order], bottoms[order], tops[order]
    # Lifting each column over the one before lets one running maximum serve them all.
    lift = columns * (tops.max() - bottoms.min() + 1)
    reach = np.maximum.accumulate(tops + lift)
    starts = np.flatnonzero(np.r_[True, (bottoms + lift)[1:] > reach[:-1] + 10 * _WELD])
    return Columns(columns[starts], bottoms[starts].round(6), np.maximum.reduceat(tops, starts).round(6))
