"""A pose from point pairs alone."""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair, pair_arrays
from studio.geometry.pose import Pose, looking_along
from studio.runtime.errors import StudioError

FEWEST_PAIRS = 4


def pose_from_pairs(pairs: Sequence[PointPair], camera: Camera) -> Pose:
    """SQPnP's global optimum for at least FEWEST_PAIRS pairs, which may lie in a plane but not on a line."""
    points, pixels = pair_arrays(pairs)
    middle = points.mean(0)
    spreads = np.linalg.svd(points - middle, compute_uv=False)
    problem = StudioError("These point pairs give no pose. Spread them over the object, and not along one line.")
    if spreads[1] <= 0.01 * spreads[0]:
        raise problem
    # Solved for a camera that is turned to the points, since a fisheye sees as far as 90° off its axis and beyond.
    directions = camera.directions(pixels)
    view_from_camera = Pose.from_rotation(looking_along(directions.mean(0)) if camera.fisheye else np.eye(3))
    turned = view_from_camera.apply(directions)
    try:
        plane = turned[:, :2] / turned[:, 2:]
        found, turn, shift = cv2.solvePnP(
            (points - middle) / spreads[0], plane, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP
        )
    except cv2.error as error:
        raise problem from error
    if not found:
        raise problem
    rotation = cv2.Rodrigues(turn)[0]
    return view_from_camera.inverse() @ Pose(rotation, shift.ravel() * spreads[0] - rotation @ middle)
