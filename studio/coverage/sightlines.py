"""Lines of sight through a space."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from studio.coverage.frustum import spans, through_lens
from studio.coverage.layout import PlacedCamera
from studio.coverage.rays import Surface
from studio.coverage.shading import shaded
from studio.coverage.shadows import Columns, visible
from studio.coverage.sight import Sight, Voxels
from studio.coverage.space import Cell, Space
from studio.coverage.standpoint import standpoint
from studio.geometry.arrays import Floats, Indices, Mask, Pixels, normalised
from studio.geometry.camera import Camera

NEAREST_RING = 32
"""Columns are traced in rings, each reaching half as far as the last, until one reaches this many voxels or fewer."""
CLOSE = 0.75
"""In metres: what fills a picture from nearer than this is not what the camera was meant to see."""
KEPT_BYTES = 2**28
"""The most memory that the sights of recent cameras take."""


class Sightlines:
    """Points and directions are in the venue's frame. Threads may share one."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._solid = Surface(space.solid)
        self._unscanned = None if space.unscanned is None else Surface(space.unscanned)
        self._free = (space.cells == Cell.FREE.value).reshape(-1, space.cells.shape[2])
        self._used_columns = self._free.any(1).reshape(space.cells.shape[:2])
        layers = np.flatnonzero(self._free.any(0))
        self._used_layers = slice(layers[0], layers[-1] + 1) if len(layers) else slice(0, 1)
        self._recent = lru_cache(min(1024, 4 * KEPT_BYTES // max(space.cells.size, 1)))(self._trace)

    def of(self, placed: PlacedCamera) -> Sight:
        return self._recent(PlacedCamera("", placed.camera, placed.venue_from_camera, placed.range))

    def standpoint(self, eye: Floats, facing: Floats | None = None) -> Floats:
        """Where lines of sight start: at `eye` (3,), unless it is on or in a surface. `facing` is a unit vector."""
        return standpoint(self.space, self._solid, np.asarray(eye, float), facing)

    def clear(self, eye: Floats, points: Floats, facing: Floats | None = None) -> tuple[Mask, Mask]:
        """For points (n, 3), by a ray each: whether nothing hides them, and whether besides all the way is scanned."""
        eye = self.standpoint(eye, facing)
        start, steps = eye - self.space.origin, points - eye
        clear = ~self._solid.blocks(start, steps)
        verified = clear & self._scanned(eye)
        if self._unscanned is not None:
            verified[verified] = ~self._unscanned.blocks(start, steps[verified])
        return clear, verified

    def first_hit(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """For rays (n, 3) from one origin or from n: the distances to what is solid, and its unit normals there.

        Normals face the origin. A ray that hits nothing has an infinite distance and a zero normal.
        """
        return self._solid.hit(origins - self.space.origin, normalised(directions))[:2]

    def view(self, placed: PlacedCamera, width: int) -> Pixels:
        """The venue as this camera sees it, through its lens. What the lens does not reach is black."""
        camera = placed.camera.resized(width, max(round(width * placed.camera.height / placed.camera.width), 1))
        (directions, lit), eye = _pixel_rays(camera), self._eye(placed)
        rays = directions @ placed.venue_from_camera.rotation.T.astype(np.float32)
        start = eye - self.space.origin
        return (
            shaded(self.space, start, rays, self._solid.hit(start, rays.reshape(-1, 3)), placed.range) * lit[..., None]
        )

    def _eye(self, placed: PlacedCamera) -> Floats:
        return self.standpoint(placed.venue_from_camera.translation, placed.venue_from_camera.rotation[:, 2])

    def _scanned(self, eye: Floats) -> bool:
        return self._unscanned is None or bool(self.space.cell_at(eye) != Cell.UNKNOWN)

    def _trace(self, placed: PlacedCamera) -> Sight:
        space, eye = self.space, self._eye(placed)
        x, y, z = (axis.astype(np.float32) for axis in self._centres(eye))
        scanned = self._scanned(eye)
        verified, unverified = np.zeros((2, *self._free.shape), bool)
        for flat, asked in self._in_view(placed):
            columns = Columns(eye - space.origin, x[flat // len(y)], y[flat % len(y)], z, space.size)
            seen = sure = visible(self._solid, columns, asked)
            if self._unscanned is not None:
                sure = visible(self._unscanned, columns, seen & scanned)
                unverified[flat, self._used_layers] = _transposed(seen ^ sure)
            verified[flat, self._used_layers] = _transposed(sure)
        shape, doubted = space.cells.shape, self._unscanned is not None and unverified.any()
        unsure = Voxels.of(unverified.reshape(shape)) if doubted else None
        return Sight(Voxels.of(verified.reshape(shape)), unsure, self._obstruction(placed, eye))

    def _obstruction(self, placed: PlacedCamera, eye: Floats) -> float | None:
        rays = _middle_rays(placed.camera) @ placed.venue_from_camera.rotation.T
        distance = float(np.median(self.first_hit(eye, rays)[0]))
        return distance if distance < CLOSE else None

    def _centres(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        """The x, the y, and in the used layers the z, of voxel centres, counted from a point."""
        space = self.space
        first = space.centre(space.first) - point
        x, y, z = (first[axis] + np.arange(count) * space.size for axis, count in enumerate(space.cells.shape))
        return x, y, z[self._used_layers]

    def _in_view(self, placed: PlacedCamera) -> Iterator[tuple[Indices, Mask]]:
        """Ring by ring: places in the flattened [x, y], and the free voxels (layers, columns) in view there."""
        x, y, z = self._centres(placed.venue_from_camera.translation)
        low, high = (((ends - z[0]) / self.space.size).clip(-1, len(z)) for ends in spans(placed, x[:, None], y))
        lowest, highest = np.ceil(low).astype(np.int32), np.floor(high).astype(np.int32)
        crossed = (lowest <= highest) & (highest >= 0) & (lowest < len(z)) & self._used_columns
        squared = np.where(crossed, x[:, None] ** 2 + y**2, -1)
        if not crossed.any():
            return
        limits = [squared.max()]
        while limits[-1] > (NEAREST_RING * self.space.size) ** 2:
            limits.append(limits[-1] / 4)
        layers = np.arange(len(z), dtype=np.int32)[:, None]
        for outer, inner in pairwise([*limits, -1]):
            if len(flat := np.flatnonzero((squared <= outer) & (squared > inner))):
                asked = _transposed(self._free.take(flat, 0)[:, self._used_layers])
                asked &= (layers >= lowest.take(flat)) & (layers <= highest.take(flat))
                # A centre at the camera itself has no direction.
                asked[np.ix_(np.abs(z) < 1e-6, squared.take(flat) < 1e-12)] = False
                if placed.camera.distorted:
                    asked = through_lens(placed, x[flat // len(y)], y[flat % len(y)], z, asked)
                yield flat, asked


def _transposed(mask: Mask) -> Mask:
    """In memory too, which OpenCV does many times faster than NumPy."""
    return np.asarray(cv2.transpose(mask.view(np.uint8))).view(bool)


@lru_cache(64)
def _middle_rays(camera: Camera) -> Floats:
    """Unit vectors (n, 3) over the middle third of the picture."""
    shares = np.stack(np.meshgrid(*[np.linspace(1 / 3, 2 / 3, 5)] * 2), -1).reshape(-1, 2)
    return camera.directions(shares * (camera.width, camera.height))


@lru_cache(8)
def _pixel_rays(camera: Camera) -> tuple[Floats, Mask]:
    """The unit vectors (height, width, 3) of a camera's pixels, and which pixels the lens reaches at all."""
    pixels = camera.pixel_grid()
    directions = camera.directions(pixels)
    return directions.astype(np.float32), np.abs(camera.project(directions) - pixels).max(-1) < 0.5
