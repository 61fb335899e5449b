"""Where a camera that is mounted on a surface looks from."""

import numpy as np

from studio.coverage.rays import Surface
from studio.coverage.space import Cell, Space
from studio.geometry.arrays import Floats, Mask
from studio.geometry.pose import sphere_points

TOUCH = 1e-3
"""In metres: a camera this near a surface is on it."""
DIRECTIONS = sphere_points(48)
MOVES = np.concatenate([sphere_points(count) * far for far, count in ((0.4, 24), (0.8, 48), (1.3, 96), (2, 128))])
"""In clearances. The longest lead out of corners."""
EITHER_SIDE = 0.6
"""In clearances: by how much a thickened surface may stand out more on one side than on the other."""


def standpoint(space: Space, solid: Surface, eye: Floats, facing: Floats | None) -> Floats:
    """`eye` (3,) in the venue's frame, or if it is on or in a surface, a place close by on the side that it faces.

    A scan's surfaces are thicker than the real ones, so a camera on a wall is inside it. The way out crosses one face.
    The way through a wall would cross two, and is never taken.
    """
    start, thickness = eye - space.origin, space.clearance + TOUCH
    moves = MOVES * thickness
    onward, back = solid.reach(start, moves, 1), solid.reach(start + moves, -moves, 1)
    touching = _touch(solid, start[None])[0]
    allowed = (back > 0.99) | (onward + back > 0.999) if touching else np.abs(onward + back - 1) < 1e-3
    if allowed.any():
        allowed[allowed] = ~_touch(solid, start + moves[allowed])
    if not allowed.any():
        return eye

    # Each place is judged by what it sees of the points round about. The first is the eye itself.
    targets = eye + DIRECTIONS * max(2 * space.size, 8 * thickness)
    places = eye + np.vstack([np.zeros(3), moves[allowed]])
    origins = np.repeat(places - space.origin, len(targets), axis=0)
    seen = ~solid.blocks(origins, (targets - places[:, None]).reshape(-1, 3)).reshape(len(places), -1)
    weights = (space.cell_at(targets) == Cell.FREE) + 0.01
    room = seen @ weights
    if not touching and room[0] >= room.max() / 2:
        return eye
    # If one room is much nearer than the other, the camera is on that side of the wall, whichever way it faces.
    depths = (1 - back[allowed].clip(max=1)) * np.abs(MOVES[allowed]).max(1)
    near = depths <= depths[room[1:] >= room[1:].max() / 8].min() + EITHER_SIDE
    if facing is not None:
        weights *= 0.05 + np.maximum(DIRECTIONS @ facing, 0)
    return places[1:][(seen[1:] @ weights * near * (1 - 0.1 * np.linalg.norm(MOVES[allowed], axis=1))).argmax()]


def _touch(solid: Surface, points: Floats) -> Mask:
    """Whether each of the points (n, 3) is so near a surface that rounding decides which side it is on."""
    steps = np.tile(np.eye(3) * TOUCH / 5, (len(points), 1))
    return np.asarray(solid.blocks(np.repeat(points, 3, axis=0) - steps / 2, steps).reshape(-1, 3).any(1))
