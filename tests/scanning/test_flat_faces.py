"""A flat face fits two opposite tilts, of which only the true one may be given."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.scanning.features import LENGTH, find_features
from studio.scanning.library import Library
from studio.scanning.maps import Keyframe, ObjectMap
from studio.scanning.tracker import Tracker

CAMERA, VIEW = Camera.centred(400, 240, 240), Camera.centred(200, 200, 200)
PRINT = cv2.resize(np.random.default_rng(0).integers(0, 256, (25, 25, 3), np.uint8), (200, 200), None, 0, 0, 2)
CORNERS = np.array([[0, 0], [199, 0], [199, 199], [0, 199]], np.float32)


def tilted(degrees, distance=5.0):
    return Pose(Rotation.from_euler("y", degrees, degrees=True).as_matrix(), np.array([0, 0, distance]))


def photo(camera_from_poster):
    corners = CAMERA.project(camera_from_poster.apply(VIEW.rays(CORNERS) * [1, 1, 0]))
    return cv2.warpPerspective(PRINT, cv2.getPerspectiveTransform(CORNERS, corners.astype(np.float32)), (240, 240))


@pytest.fixture
def tracker():
    found = find_features(cv2.cvtColor(PRINT, cv2.COLOR_RGB2GRAY), 300)
    points, descriptors = VIEW.rays(found.pixels) * [1, 1, 0], (found.descriptors * LENGTH).clip(0, 255).astype("u1")
    seen = np.arange(len(points)), found.pixels, descriptors
    keyframe = Keyframe(0, VIEW, np.eye(3), tilted(0, 1.0), PRINT, PRINT[..., 0] >= 0, *seen)
    return Tracker(Library({"poster": ObjectMap(points, np.zeros(points.shape, np.uint8), (keyframe,))}))


def test_tracking_leaves_a_false_tilt(tracker, errors):
    for time, degrees in ((0, -30), (0.4, 30)):
        (found,) = tracker.update(photo(tilted(degrees)), CAMERA, time)
        assert errors(found.camera_from_object, tilted(degrees))[0] < 2
