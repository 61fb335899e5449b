"""Lines of sight through a space."""

from functools import lru_cache

import numpy as np

from studio.coverage.layout import PlacedCamera
from studio.coverage.rays import Surface
from studio.coverage.shading import shaded
from studio.coverage.sight import Sight, Voxels
from studio.coverage.space import Cell, Space
from studio.geometry.arrays import Floats, Mask, Pixels, normalised


class Sightlines:
    """Points and directions are in the venue's frame."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._solid = Surface(space.solid)
        self._unscanned = None if space.unscanned is None else Surface(space.unscanned)
        self.of = lru_cache(64)(self._of)

    def _of(self, placed: PlacedCamera) -> Sight:
        space, pose = self.space, placed.venue_from_camera
        indices = np.argwhere(space.free)
        offsets = space.centre(indices + space.first) - pose.translation
        inside = placed.camera.sees(offsets @ pose.rotation)
        inside &= np.linalg.norm(offsets, axis=1) <= (placed.range or np.inf)
        eye = pose.translation + pose.rotation[:, 2] * (space.clearance + 1e-3)
        clear, verified = self.clear(eye, offsets[inside] + pose.translation)
        masks = np.zeros((2, *space.cells.shape), bool)
        masks[:, *indices[inside].T] = verified, clear & ~verified
        return Sight(Voxels.of(masks[0]), Voxels.of(masks[1]) if masks[1].any() else None)

    def clear(self, eye: Floats, points: Floats) -> tuple[Mask, Mask]:
        """For points (n, 3): whether nothing solid hides them from `eye`, and whether besides all the way is scanned."""
        space = self.space
        clear = ~self._solid.blocks(eye - space.origin, points - eye)
        if self._unscanned is None:
            return clear, clear
        address = space.address(eye)
        known = bool(space.holds(address)) and space.cells[tuple(address - space.first)] != Cell.UNKNOWN
        return clear, clear & known & ~self._unscanned.blocks(eye - space.origin, points - eye)

    def first_hit(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """For rays (n, 3) from one origin or from n: the distances to what is solid, and its unit normals there.

        Normals face the origin. A ray that hits nothing has an infinite distance and a zero normal.
        """
        directions = normalised(directions)
        distances, normals = self._solid.hit(origins - self.space.origin, directions)
        return distances, np.where(np.einsum("ni,ni->n", normals, directions)[:, None] > 0, -normals, normals)

    def view(self, placed: PlacedCamera, width: int) -> Pixels:
        """The venue as this camera sees it, through its lens."""
        camera = placed.camera.resized(width, max(round(width * placed.camera.height / placed.camera.width), 1))
        pose = placed.venue_from_camera
        eye = pose.translation + pose.rotation[:, 2] * (self.space.clearance + 1e-3)
        rays = (camera.directions(camera.pixel_grid()) @ pose.rotation.T).astype(np.float32)
        distances, normals = self.first_hit(eye, rays.reshape(-1, 3))
        hits = distances.reshape(rays.shape[:2]), normals.reshape(rays.shape)
        return shaded(self.space, eye - self.space.origin, rays, *hits)
