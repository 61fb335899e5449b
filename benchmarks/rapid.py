"""The peer for refinement: OpenCV's contour trackers, which only its contrib wheel has.

Each gets search lines that shrink from the starts' error to a few pixels, and a mesh about as coarse as ours.
GOSTracker is left out, as it stops with a failed assertion in OpenCV 5.1.
"""

from functools import cache

import cv2
import numpy as np

from studio.geometry.pose import Pose
from studio.geometry.simplify import simplified

TRACKERS = {"rapid": "Rapid", "rapid-ols": "OLSTracker", "rapid-mask": "Rapid"}
LINES, REACHES, ITERATIONS = 100, (30, 15, 8, 4), 5


@cache
def triangles(mesh):
    """Vertices and faces."""
    corners = simplified(mesh, mesh.radius / 64).corners
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return vertices.astype(np.float32), faces.reshape(-1, 3).astype(np.int32)


def refine(name, mesh, pixels, camera, mask, start):
    """`rapid-mask` follows the segmenter's mask in place of the photo. A tracker that fails keeps its last pose."""
    tracker = getattr(cv2.rapid, TRACKERS[name]).create(*triangles(mesh))
    picture = cv2.cvtColor(mask * np.uint8(255), cv2.COLOR_GRAY2RGB) if name == "rapid-mask" else pixels
    turn, shift = cv2.Rodrigues(start.rotation)[0], start.translation.reshape(3, 1).copy()
    for reach in REACHES:
        try:
            criteria = cv2.TERM_CRITERIA_COUNT, ITERATIONS, 0
            _, turn, shift = tracker.compute(picture, LINES, reach, camera.matrix, turn, shift, criteria)
        except cv2.error:
            break
    return Pose(cv2.Rodrigues(turn)[0], shift.ravel())
