"""The part of the endless voxel grid that a venue takes up, and the limit on its size."""

import math
from dataclasses import dataclass

import numpy as np

from studio.coverage.space import Space, Triangles
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.voxels import VoxelGrid
from studio.runtime.errors import StudioError

MOST_VOXELS = 50_000_000
GRAZE = 1e-3
"""In voxels: what reaches less far into a voxel does not touch it."""


@dataclass(frozen=True, eq=False)
class Block:
    size: float
    first: Indices
    """(3,): the address of index (0, 0, 0)."""
    shape: tuple[int, int, int]

    @staticmethod
    def around(bounds: Floats, size: float) -> "Block":
        """The smallest that holds the corners (2, 3)."""
        first = np.floor(bounds[0] / size + GRAZE).astype(np.int64)
        x, y, z = (np.ceil(bounds[1] / size - GRAZE).astype(np.int64) - first).clip(1).tolist()
        return Block(size, first, (x, y, z))

    @staticmethod
    def of(space: Space) -> "Block":
        x, y, z = space.cells.shape
        return Block(space.size, space.first, (x, y, z))

    @property
    def origin(self) -> Floats:
        return VoxelGrid(self.size).corner(self.first)

    @property
    def bounds(self) -> Floats:
        return VoxelGrid(self.size).corner(np.array([self.first, self.first + self.shape]))

    def centres(self, axis: int) -> Floats:
        """Of the layers along an axis, in the venue's frame."""
        return (self.first[axis] + np.arange(self.shape[axis]) + 0.5) * self.size

    def local(self, points: Floats) -> Floats:
        """Points (..., 3) of the venue's frame in voxels from the origin."""
        return (points - self.origin) / self.size

    def layers(self, heights: Floats) -> Indices:
        """The z index at each of these z, or the nearest. NaN gives 0."""
        return np.nan_to_num((heights - self.origin[2]) / self.size).clip(0, self.shape[2] - 1).astype(np.int64)

    def between(self, low: Floats, high: Floats) -> Mask:
        """[x, y, z]: the voxels whose centres lie between two maps [x, y] of z. None where either is NaN."""
        return (self.centres(2) > low[..., None]) & (self.centres(2) < high[..., None])

    def triangles(self, corners: Floats) -> Triangles:
        """From triangles' corners (m, 3, 3 or 6) in the venue's frame."""
        return Triangles.of(corners, self.origin)


def check_grid(extent: Floats, size: float) -> None:
    """Refuses a voxel size that gives more than `MOST_VOXELS` over an extent (3,) in metres."""
    if not (math.isfinite(size) and size > 0):
        raise StudioError(f"The voxel size must be a length above zero, not {size:g}.")
    sides = [float(side) for side in extent]
    if not all(map(math.isfinite, sides)):
        raise StudioError("The venue's crop and shapes must be given in finite numbers.")

    def count(side: float, spare: int = 0) -> float:
        return math.prod(max(float(np.ceil(length / side - GRAZE)), 1) + spare for length in sides)

    if count(size) <= MOST_VOXELS:
        return
    rounded = (step * 10.0**power for power in range(-3, 308) for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8))
    fitting = next(side for side in rounded if side > size and count(side, 2) <= MOST_VOXELS)
    hint = " That is very large for a venue: check the unit or scale." if max(sides) > 1000 or min(sides) > 100 else ""
    raise StudioError(
        f"The venue measures {' × '.join(f'{side:,.1f}' for side in sides)} m.{hint} At {size:g} m it has "
        f"{count(size):,.0f} voxels, and the limit is {MOST_VOXELS:,}. "
        f"A voxel size of {fitting:g} m would fit, or crop the venue."
    )


def checked_block(bounds: Floats, size: float) -> Block:
    """The block around corners (2, 3), unless it is past the limit."""
    check_grid(bounds[1] - bounds[0], size)
    return Block.around(bounds, size)
