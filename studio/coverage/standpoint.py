"""Where a camera that is mounted on a surface looks from."""

import numpy as np

from studio.coverage.rays import Surface
from studio.coverage.space import Cell, Space
from studio.geometry.arrays import Floats, Mask
from studio.geometry.pose import sphere_points

TOUCH = 1e-3
"""In metres: a camera this near a surface is on it."""
DIRECTIONS = sphere_points(48)
MOVES = np.array([0.3, 0.7, 1.15, 1.8])
"""In clearances. The longest leads out of a corner."""


def standpoint(space: Space, solid: Surface, eye: Floats, facing: Floats | None) -> Floats:
    """`eye` (3,) in the venue's frame, or if it is on or in a surface, a place close by on the side that it faces.

    A scan's surfaces are thicker than the real ones, so a camera on a wall is inside it. The way out crosses one face.
    The way through a wall would cross two, and is never taken.
    """
    start, thickness = eye - space.origin, space.clearance + TOUCH
    lengths = np.repeat(MOVES, len(DIRECTIONS))
    moves = np.tile(DIRECTIONS, (len(MOVES), 1)) * (lengths * thickness)[:, None]
    onward, back = solid.reach(start, moves, 1), solid.reach(start + moves, -moves, 1)
    touching = _touch(solid, start[None])[0]
    allowed = (back > 0.99) | (onward + back > 0.999) if touching else np.abs(onward + back - 1) < 1e-3
    if allowed.any():
        allowed[allowed] = ~_touch(solid, start + moves[allowed])
    if not allowed.any():
        return eye

    # The best place sees most of what lies round about, above all ahead and in free space.
    targets = eye + DIRECTIONS * max(2 * space.size, 8 * thickness)
    weights = (space.cell_at(targets) == Cell.FREE) + 0.1
    if facing is not None:
        weights *= 0.05 + np.maximum(DIRECTIONS @ facing, 0)
    places = eye + np.vstack([np.zeros(3), moves[allowed]])
    origins = np.repeat(places - space.origin, len(targets), axis=0)
    hidden = solid.blocks(origins, (targets - places[:, None]).reshape(-1, 3)).reshape(len(places), -1)
    scores = ~hidden @ weights * np.append(0 if touching else 1.2, 1 - 0.1 * lengths[allowed])
    return places[scores.argmax()]


def _touch(solid: Surface, points: Floats) -> Mask:
    """Whether each of the points (n, 3) is so near a surface that rounding decides which side it is on."""
    steps = np.tile(np.eye(3) * TOUCH / 5, (len(points), 1))
    return np.asarray(solid.blocks(np.repeat(points, 3, axis=0) - steps / 2, steps).reshape(-1, 3).any(1))
