"""Pan, tilt and roll, in radians.

Pan 0 looks along +x and grows towards +y. Tilt is positive downward. A positive roll lowers the camera's right side.
"""

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.pose import Pose


def aimed(position: ArrayLike, pan: ArrayLike, tilt: ArrayLike, roll: ArrayLike = 0.0) -> Pose:
    """`venue_from_camera` at a position (3,). Arrays of angles give a stack of poses."""
    pans, tilts, rolls = np.broadcast_arrays(*(np.asarray(angle, float) for angle in (pan, tilt, roll)))
    forward = np.stack([np.cos(tilts) * np.cos(pans), np.cos(tilts) * np.sin(pans), -np.sin(tilts)], axis=-1)
    level = np.stack([np.sin(pans), -np.cos(pans), np.zeros_like(pans)], axis=-1)
    right = np.cos(rolls)[..., None] * level + np.sin(rolls)[..., None] * np.cross(forward, level)
    rotation = np.stack([right, np.cross(forward, right), forward], axis=-1)
    return Pose(rotation, np.zeros_like(forward) + np.asarray(position, float))


def angles(venue_from_camera: Pose) -> tuple[float, float, float]:
    """Pan, tilt and roll. Straight up or down, where pan and roll are one turn, the roll is 0."""
    right, _, forward = venue_from_camera.rotation.T
    across = np.hypot(forward[0], forward[1])
    pan = np.arctan2(forward[1], forward[0]) if across > 1e-7 else np.arctan2(right[0], -right[1])
    tilt = np.arctan2(-forward[2], across)
    level, down, _ = aimed(np.zeros(3), pan, tilt).rotation.T
    return float(pan), float(tilt), float(np.arctan2(right @ down, right @ level))


def aimed_at(position: ArrayLike, target: ArrayLike) -> Pose:
    """`venue_from_camera` with no roll, and the target (3,) on its axis."""
    x, y, z = np.asarray(target, float) - np.asarray(position, float)
    return aimed(position, np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y)))
