"""Pictures of a venue that can be read: light, haze, outlines, and a floor with a grid."""

import numpy as np

from studio.coverage.enclosure import filled
from studio.coverage.paint import PLAIN
from studio.coverage.rays import Hits
from studio.coverage.space import Space
from studio.geometry.arrays import Floats, Mask, Pixels, normalised

SKY, FLOOR, SOLID = np.array([[222, 231, 240], [196, 176, 142], PLAIN], np.float32)
LIGHT = normalised(np.array([0.62, 0.33, 0.71], np.float32))
HAZE = 90.0
"""The distance in metres at which a surface has faded most of the way to the sky's colour."""


def shaded(space: Space, eye: Floats, rays: Floats, hits: Hits, reach: float | None) -> Pixels:
    """From unit `rays` (height, width, 3) and what they hit, row by row. `eye` is from the space's origin.

    What lies beyond `reach` is dimmed.
    """
    distances, normals = hits.distances.reshape(rays.shape[:2]), hits.normals.reshape(rays.shape)
    hit = np.isfinite(distances)
    distances = np.where(hit, distances, 10 * HAZE)
    steps = rays * distances[..., None]
    points = steps + eye.astype(np.float32)
    floor = hit & _on_floor(space, points) & (normals[..., 2] > 0.7)
    # Squares of one metre, in the venue's own coordinates, give the scale.
    squares = np.floor(points[..., :2] + (space.origin[:2] % 2).astype(np.float32)).astype(np.int32)
    light = 0.74 + 0.26 * (normals @ LIGHT) - 0.05 * (floor & ((squares[..., 0] ^ squares[..., 1]) & 1 == 1))
    light *= 1 - 0.45 * _outlines(steps, distances, normals, space.clearance)
    clearness = np.exp(-distances / HAZE)
    own = np.where(floor[..., None], FLOOR, SOLID) if hits.colours is None else hits.colours.reshape(rays.shape)
    colours = own * (light * clearness)[..., None]
    colours += SKY * (1 - clearness)[..., None]
    if reach is not None:
        colours[hit & (distances > reach)] *= 0.6
    return colours.astype(np.uint8)


def _on_floor(space: Space, points: Floats) -> Mask:
    x, y = ((points[..., axis] / space.size).astype(int).clip(0, space.floor.shape[axis] - 1) for axis in range(2))
    return np.abs(points[..., 2] - (filled(space.floor) - space.origin[2])[x, y]) < 0.1 + space.clearance


def _outlines(steps: Floats, distances: Floats, normals: Floats, roughness: float) -> Floats:
    """From 0 to 1: full where the next pixel's point is off this one's plane, and fainter on a crease."""
    strength = np.zeros(distances.shape, np.float32)
    for here, there in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        off_plane = np.abs(np.einsum("...i,...i", steps[there] - steps[here], normals[here]))
        jump = off_plane > 0.01 * distances[here] + 2 * roughness
        crease = np.einsum("...i,...i", normals[here], normals[there]) < 0.7
        strength[here] = np.maximum(strength[here], np.maximum(jump, 0.4 * (crease & (normals[here].any(-1)))))
    return strength
