"""`camera_from_object` from points (n, 3) and their pixels (n, 2) alone, by OpenCV's solvers and through any lens."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along

FEWEST_AGREEING = 6


def best_pose(points: Floats, pixels: Floats, camera: Camera) -> Pose | None:
    """SQPnP's global optimum for four or more points, which may lie in a plane but not on a line."""
    middle = points.mean(0)
    size, width = np.linalg.svd(points - middle, compute_uv=False)[:2]
    if width <= 0.01 * size:
        return None
    directions = camera.directions(pixels)
    camera_from_view, plane = _facing(directions, directions.mean(0) if camera.fisheye else np.array([0.0, 0, 1]))
    try:
        found, turn, shift = cv2.solvePnP((points - middle) / size, plane, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    except cv2.error:
        return None
    return camera_from_view @ (_pose(turn, shift).scaled(size) @ Pose(np.eye(3), -middle)) if found else None


def consensus_pose(points: Floats, pixels: Floats, camera: Camera) -> Pose | None:
    """The one that most of them agree on, by RANSAC, where many are paired wrongly."""
    if len(np.unique(pixels, axis=0)) < FEWEST_AGREEING:
        return None
    directions, size = camera.directions(pixels), np.ptp(points, axis=0).max()
    camera_from_view, plane = _facing(directions, np.median(directions, axis=0))
    # OpenCV's solvers expect numbers like pixels and metres.
    focal = 100 / (np.median(np.linalg.norm(plane - np.median(plane, axis=0), axis=1)) + 1e-9)
    found, turn, shift, agreeing = cv2.solvePnPRansac(
        points / size,
        plane * focal,
        np.diag([focal, focal, 1]),
        None,
        iterationsCount=300,
        reprojectionError=max(3.0, 1.5 * focal / camera.fx),
        confidence=0.995,
        flags=cv2.SOLVEPNP_AP3P,
    )
    if not found or len(agreeing) < FEWEST_AGREEING or not np.isfinite([turn, shift]).all():
        return None
    return camera_from_view @ _pose(turn, shift).scaled(size)


def flat_pose(points: Floats, pixels: Floats, camera: Camera) -> Pose:
    """From the homography of four or more points in a plane. Of its two tilts, this may be either."""
    plane = camera.rays(pixels)[:, :2].copy()
    return _pose(*cv2.solvePnP(points, plane, np.eye(3), None, flags=cv2.SOLVEPNP_ITERATIVE)[1:])


def _facing(directions: Floats, towards: Floats) -> tuple[Pose, Floats]:
    """`camera_from_view` of a view that is turned that way, and the directions in its image plane (n, 2).

    The solvers know only a pinhole, and a fisheye sees as far as 90° off its axis and beyond.
    """
    view_from_camera = Pose.from_rotation(looking_along(towards))
    turned = view_from_camera.apply(directions)
    return view_from_camera.inverse(), turned[:, :2] / turned[:, 2:]


def _pose(turn: Floats, shift: Floats) -> Pose:
    return Pose(cv2.Rodrigues(turn)[0], shift.ravel())
