"""Flat things, which from afar look the same when tilted the other way."""

from dataclasses import replace

import numpy as np

from studio.calibration.bundle import LensPrior, Problem, ViewCue
from studio.calibration.fitting import bundled, fit, held_lens, poses_of
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.planes import nearest_plane
from studio.geometry.pose import Pose, mirrored_tilt, rotation_angle

FLAT = 0.05
"""The thickness of a flat thing over its length."""
AS_GOOD = 4.0
"""In cost."""
ANOTHER_POSE = np.radians(5)


def plane_normal(points: Floats) -> Floats | None:
    """The normal (3,) of points (n, 3), if they lie in a plane."""
    _, normal, spreads = nearest_plane(points)
    return normal if spreads[2] < FLAT * spreads[0] else None


def has_twin(view: ViewCue, camera: Camera, camera_from_object: Pose) -> bool:
    """Whether the view is of a flat thing, and fits about as well with the tilt mirrored in the line of sight."""
    if plane_normal(view.observations.points) is None:
        return False
    return twin_of(view, camera, camera_from_object, held_lens(camera), AS_GOOD) is not None


def twin_of(view: ViewCue, camera: Camera, camera_from_object: Pose, lens: LensPrior, slack: float) -> Pose | None:
    """The pose with the tilt of the points' nearest plane mirrored, if it is another and costs under `slack` more."""
    twin = mirrored_tilt(camera_from_object, nearest_plane(view.observations.points).normal, view.middle)
    problem = Problem([replace(view, index=0, repeats=1)])
    (own, own_left), (other, other_left) = (
        fit(problem, bundled(camera, [pose], [view.observations])[1], lens, steps=12)
        for pose in (camera_from_object, twin)
    )
    apart = rotation_angle(own.poses.rotation, other.poses.rotation)[0]
    as_good = other_left.cost[0] < own_left.cost[0] + slack
    return poses_of(problem, other)[0] if apart > ANOTHER_POSE and as_good else None
