"""Points on a mesh, with where they are seen in a photo."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose


class PointPair(NamedTuple):
    point_in_object: tuple[float, float, float]
    """In metres."""
    pixel: tuple[float, float]


def pair_arrays(pairs: Sequence[PointPair]) -> tuple[Floats, Floats]:
    """The points (n, 3) and the pixels (n, 2)."""
    points, pixels = (np.array([pair[part] for pair in pairs], float) for part in (0, 1))
    return points.reshape(-1, 3), pixels.reshape(-1, 2)


def pair_residuals(pairs: Sequence[PointPair], camera: Camera, camera_from_object: Pose) -> Floats:
    """From each pair's pixel to where the pose puts its point, (n, 2)."""
    points, pixels = pair_arrays(pairs)
    return camera.project(camera_from_object.apply(points)) - pixels
