"""What a table adds to finished fits: a second measure of the distance, and a check."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.pose.result import TRUSTED, Fit, in_order
from studio.pose.support import DISTANCE, Support, stances_of

ODD = 4.0
"""An object that misses the plane by so many times as much as most do does not stand on it."""
FEWEST_SETTLED = 3
"""Fewer do not show how much most miss it."""
LEANS, FLOATS = 0.2, 0.35
"""In radians, and in mesh radii along the line of sight: from here the table speaks no more against a pose."""


def settled(support: Support, objects: Sequence[tuple[Mesh, Pose]]) -> list[Pose]:
    """The poses moved along their lines of sight, halfway to where they would touch the plane.

    The plane tells a distance about as well as the object's own outline does. One that misses it by much more than the
    others do is taken to be raised or propped up, and stays.
    """
    shares = np.concatenate([_to_touch(support, mesh, Pose.stack([pose])) for mesh, pose in objects])
    limit = ODD * min(float(np.median(np.abs(shares))), DISTANCE) + 1e-9
    return [
        Pose(pose.rotation, pose.translation + share * pose.apply(mesh.centre))
        for (mesh, pose), share in zip(objects, 0.5 * shares / (1 + (shares / limit) ** 4), strict=True)
    ]


def judged_on(support: Support, mesh: Mesh, fits: Sequence[Fit]) -> list[Fit]:
    """The fits, with confidences that rise if they stand on the plane and fall if they lean or float.

    A doubtful fit stays doubtful: it may have been pulled onto the plane, which cannot tell which way it faces.
    """
    ups, poses = stances_of(mesh).ups, Pose.stack([fit.camera_from_object for fit in fits])
    if not len(ups):
        return list(fits)
    tilts = np.arccos((support.up @ poses.rotation @ ups.T).max(1).clip(-1, 1))
    gaps = np.abs(_to_touch(support, mesh, poses)) * np.linalg.norm(poses.apply(mesh.centre), axis=1) / mesh.radius
    before = np.array([fit.confidence for fit in fits])
    odds = 0.5 * logit(before) + 1.5 - 6 * tilts.clip(0, LEANS) - 4 * gaps.clip(0, FLOATS)
    after = expit(odds) * np.where(before < TRUSTED, TRUSTED, 1)
    return in_order(replace(fit, confidence=value) for fit, value in zip(fits, after.tolist(), strict=True))


def _to_touch(support: Support, mesh: Mesh, poses: Pose) -> Floats:
    """(n,): the share by which each pose's distance must grow for the mesh to touch the plane."""
    lowest = (support.up @ poses.rotation @ stances_of(mesh).outer.T).min(1)
    return (support.level - lowest) / np.minimum(poses.apply(mesh.centre) @ support.up, -1e-9) - 1
