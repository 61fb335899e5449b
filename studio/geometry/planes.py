"""Points that lie about in a plane, which from afar looks the same when tilted the other way."""

from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, mirrored_tilt, rotation_angle

ONE_FACE = 0.2
"""Matched points are on one face if their thinnest spread is under this share of their next."""


class Plane(NamedTuple):
    middle: Floats
    normal: Floats
    spreads: Floats
    """(3,): of its points, from the widest to that along the normal."""


def nearest_plane(points: Floats) -> Plane:
    """By least squares, to three or more points (n, 3)."""
    middle = points.mean(0)
    _, spreads, axes = np.linalg.svd(points - middle, full_matrices=False)
    return Plane(middle, axes[2], spreads)


def other_tilt(camera_from_object: Pose, points: Floats, least_turn: float) -> Pose | None:
    """The second pose that shows points (n, 3) on one face nearly the same, if it is `least_turn` radians away."""
    middle, normal, spreads = nearest_plane(points)
    twin = mirrored_tilt(camera_from_object, normal, middle)
    if spreads[2] > ONE_FACE * spreads[1] or rotation_angle(twin.rotation, camera_from_object.rotation) < least_turn:
        return None
    return twin
