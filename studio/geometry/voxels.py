"""Regular grids of cubes."""

from dataclasses import dataclass

import numpy as np

from studio.geometry.arrays import Floats, Indices


@dataclass(frozen=True)
class VoxelGrid:
    """An endless grid. Voxel `i` spans `origin + i * size` to `origin + (i + 1) * size`, in metres."""

    size: float
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def index(self, points: Floats) -> Indices:
        """The voxels (..., 3) that hold points (..., 3)."""
        return np.floor((points - self.origin) / self.size).astype(np.int64)

    def corner(self, index: Indices) -> Floats:
        """The lowest corner of voxels (..., 3)."""
        return np.asarray(self.origin) + index * self.size
