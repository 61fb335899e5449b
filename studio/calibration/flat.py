"""Flat things, which from afar look the same when tilted the other way."""

from dataclasses import replace

import numpy as np

from studio.calibration.bundle import LensPrior, Problem, ViewCue
from studio.calibration.fitting import bundled, fit, held_lens, poses_of
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, about_centre, mirrored_tilt, rotation_angle

FLAT = 0.05
"""The thickness of a flat thing over its length."""
AS_GOOD = 4.0
"""In cost."""
ANOTHER_POSE = np.radians(5)


def plane_normal(points: Floats) -> Floats | None:
    """The normal (3,) of points (n, 3), if they lie in a plane."""
    _, spreads, axes = np.linalg.svd(points - points.mean(0), full_matrices=False)
    return axes[2] if spreads[2] < FLAT * spreads[0] else None


def has_twin(view: ViewCue, camera: Camera, camera_from_object: Pose) -> bool:
    """Whether the view is of a flat thing, and fits about as well with the tilt mirrored in the line of sight."""
    if plane_normal(view.observations.points) is None:
        return False
    return twin_of(view, camera, camera_from_object, held_lens(camera), AS_GOOD) is not None


def twin_of(view: ViewCue, camera: Camera, camera_from_object: Pose, lens: LensPrior, slack: float) -> Pose | None:
    """The pose with the tilt of the points' nearest plane mirrored, if it is another and costs under `slack` more."""
    normal = np.linalg.svd(view.observations.points - view.middle, full_matrices=False)[2][2]
    middle = camera_from_object.apply(view.middle)
    twin = about_centre(mirrored_tilt(Pose(camera_from_object.rotation, middle), normal).rotation, middle, view.middle)
    problem = Problem([replace(view, index=0, repeats=1)])
    (own, own_left), (other, other_left) = (
        fit(problem, bundled(camera, [pose], [view.observations])[1], lens, steps=12)
        for pose in (camera_from_object, twin)
    )
    apart = rotation_angle(own.poses.rotation, other.poses.rotation)[0]
    return (
        poses_of(problem, other)[0] if apart > ANOTHER_POSE and other_left.cost[0] < own_left.cost[0] + slack else None
    )
