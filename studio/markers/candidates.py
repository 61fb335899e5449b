"""The poses that a marker may have, for those who locate a camera by it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose
from studio.markers.result import Marker

TURN_DOUBT, DEPTH_DOUBT, SIDEWAYS_DOUBT = np.radians(0.3), 0.003, 0.003
"""What no photo reveals, such as a printer's scale: in radians, and as shares of the distance and of the side."""


@dataclass(frozen=True, eq=False)
class Candidate:
    camera_from_marker: Pose
    covariance: Floats
    """(6, 6): of a turn about the marker's origin, then a shift, both in the camera's frame."""
    corners: Floats
    """(4, 3): of the black square, in the marker's frame."""


def candidates_of(marker: Marker) -> list[Candidate]:
    """Its pose, and its twin if it has one. A marker with no refined pose has none."""
    if (found := marker.pose) is None or found.covariance is None:
        return []
    pose, corners = found.camera_from_marker, found.surface[[0, 0, -1, -1], [0, -1, -1, 0]]
    along = np.outer(*[normalised(pose.translation)] * 2)
    sideways = SIDEWAYS_DOUBT * np.linalg.norm(corners[1] - corners[0])
    shift = sideways**2 * np.eye(3) + DEPTH_DOUBT**2 * np.outer(pose.translation, pose.translation)
    least = block_diag(TURN_DOUBT**2 * np.eye(3), shift)
    covariance = found.covariance + least
    own = Candidate(pose, covariance, corners)
    if found.twin is None:
        return [own]
    # The twin is the mirror image in depth, and so are its bend and the errors of its tilt.
    mirror = block_diag(2 * along - np.eye(3), np.eye(3))
    return [own, Candidate(found.twin, mirror @ covariance @ mirror.T, corners * [1, 1, -1])]


def repeated_ids(markers: Sequence[Marker]) -> set[int]:
    """Those that one photo shows more than once, so that nothing tells which is which."""
    return {key for key, count in Counter(marker.id for marker in markers).items() if count > 1}
