"""The voxel database."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats, Indices, Mask, Pixels
from studio.geometry.voxels import VoxelGrid


class Cell(IntEnum):
    UNKNOWN = 0
    """Not scanned, or outside the building."""
    FREE = 1
    OCCUPIED = 2


class Triangles(NamedTuple):
    vertices: NDArray[np.float32]
    """(n, 3), from the space's `origin`, so that single precision is enough."""
    faces: NDArray[np.int32]
    """(m, 3)"""
    colours: Pixels | None = None
    """(n, 3), sRGB: those of a mesh that has several."""

    @staticmethod
    def of(corners: Floats, origin: Floats | float = 0.0) -> "Triangles":
        """From each triangle's own corners, (m, 3, 3) or with their colours (m, 3, 6)."""
        vertices = (corners[..., :3] - origin).reshape(-1, 3).astype(np.float32)
        colours = corners[..., 3:].reshape(-1, 3).round().astype(np.uint8) if corners.shape[2] > 3 else None
        return Triangles(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3), colours)

    def corners(self, origin: Floats) -> Floats:
        """The inverse of `of`."""
        places = self.vertices[self.faces] + origin
        return places if self.colours is None else np.dstack([places, self.colours[self.faces]])


@dataclass(frozen=True, eq=False)
class Space:
    """A block of the endless grid whose voxel (0, 0, 0) begins at the venue's origin.

    A voxel's address is its place in that grid, so it survives cropping and editing. Its index is its place in `cells`.
    """

    size: float
    first: Indices
    """(3,): the address of index (0, 0, 0)."""
    cells: NDArray[np.uint8]
    """[x, y, z], of `Cell`."""
    floor: Floats
    """[x, y]: the z of the floor. NaN where there is none, as outside the building or inside a wall."""
    ceiling: Floats
    """[x, y]: the z of the ceiling or roof over that floor. NaN where there is none."""
    solid: Triangles
    """All that stops a line of sight."""
    unscanned: Triangles | None = None
    """For a scan: the border between free and unknown space. A line of sight that crosses it is unverified."""
    clearance: float = 0.0
    """How much thicker than the real ones `solid`'s surfaces may be. A camera on a wall looks past that much."""
    notes: tuple[str, ...] = ()
    """What was assumed on the way, as sentences for the user."""

    @property
    def origin(self) -> Floats:
        """The lowest corner of index (0, 0, 0), in the venue's frame."""
        return VoxelGrid(self.size).corner(self.first)

    @property
    def free(self) -> Mask:
        return self.cells == Cell.FREE

    def address(self, points: Floats) -> Indices:
        """Of the voxels (..., 3) that hold points in the venue's frame."""
        return VoxelGrid(self.size).index(points)

    def centre(self, addresses: Indices) -> Floats:
        return VoxelGrid(self.size).corner(addresses) + self.size / 2

    def centres(self, axis: int) -> Floats:
        """Of the layers along an axis, in the venue's frame."""
        return self.origin[axis] + (np.arange(self.cells.shape[axis]) + 0.5) * self.size

    def flat(self, indices: Indices) -> Indices:
        """The places of voxels (n, 3) in the flattened `cells`."""
        return np.asarray(np.ravel_multi_index(tuple(indices.T), self.cells.shape))

    def cut(self, level: Indices) -> NDArray[np.uint8]:
        """[x, y]: the `Cell` at one z index [x, y] in each column."""
        return np.take_along_axis(self.cells, level[..., None], 2)[..., 0]

    def holds(self, addresses: Indices) -> Mask:
        return np.asarray(((addresses >= self.first) & (addresses < self.first + self.cells.shape)).all(-1))

    def cell_at(self, points: Floats) -> NDArray[np.uint8]:
        """The `Cell` at points (..., 3) in the venue's frame. Beyond the block it is unknown."""
        addresses = self.address(points)
        flat = np.ravel_multi_index(tuple(np.moveaxis(addresses - self.first, -1, 0)), self.cells.shape, mode="clip")
        return np.where(self.holds(addresses), self.cells.flat[flat], np.uint8(Cell.UNKNOWN))

    def floor_near(self, x: float, y: float) -> float | None:
        """The z of the floor under a place in the venue's frame, or of the nearest floor, as for a camera on a wall."""
        columns = np.argwhere(np.isfinite(self.floor))
        distances = np.linalg.norm((columns + 0.5) * self.size + self.origin[:2] - (x, y), axis=1)
        return float(self.floor[tuple(columns[distances.argmin()])]) if len(columns) else None

    def layer(self, height: float) -> tuple[Indices, Mask]:
        """[x, y]: the z index of the voxel at this height above the floor, and whether there is one and it is free."""
        level = np.floor(np.nan_to_num(self.floor + height - self.origin[2], nan=-1) / self.size).astype(np.int64)
        inside = level.clip(0, self.cells.shape[2] - 1)
        return inside, (level == inside) & (self.cut(inside) == Cell.FREE)
