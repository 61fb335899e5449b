"""Flat markers as OpenCV finds them, by their straight edges. It reaches those too small for the networks."""

from functools import lru_cache
from itertools import accumulate
from math import comb

import cv2
import numpy as np

from studio.geometry.bending import sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pnp import flat_pose
from studio.geometry.pose import Pose
from studio.geometry.pyramid import Pyramid
from studio.markers.decoding import SUREST, checked
from studio.markers.dictionaries import Dictionary
from studio.markers.reading import Readings
from studio.markers.warps import cell_middles

MOST_CORRECTED, BY_CHANCE = 5, 2e-3
"""Wrong bits are forgiven while a random pattern passes no more often than this."""
LARGE, PASSED_OVER = 24, 3.0
"""The networks should read a marker of so many pixels; if they do not, so much is taken off its log odds."""
_SQUARE = sheet_grid(2)[[0, 1, 3, 2]]


def read_squares(pyramid: Pyramid, dictionary: Dictionary, camera: Camera) -> Readings:
    found, ids, _ = _detector(dictionary).detectMarkers(pyramid[0])
    if not len(found):
        return Readings.none(dictionary.cells)
    count, middles, poses = dictionary.cells + 2, [], []
    for corners in np.reshape(found, (-1, 4, 2)):
        homography = cv2.getPerspectiveTransform(_SQUARE.astype(np.float32), corners)
        middles.append(cv2.perspectiveTransform(cell_middles(dictionary.cells).reshape(count, count, 2), homography))
        poses.append(flat_pose(np.pad(_SQUARE, ((0, 0), (0, 1))), corners.astype(float), camera))
    large = np.array([cv2.arcLength(each, True) > 4 * LARGE for each in found])
    odds = np.minimum(-np.log(dictionary.chance) - PASSED_OVER * large, SUREST)
    confidences = checked(odds, pyramid, np.stack(middles), dictionary, ids.ravel())
    return Readings(ids.ravel(), confidences, np.stack(middles), Pose.stack(poses))


@lru_cache(8)
def _detector(dictionary: Dictionary) -> cv2.aruco.ArucoDetector:
    rows = [cv2.aruco.Dictionary.getByteListFromBits(each.astype(np.uint8)) for each in dictionary.bits]
    near = list(accumulate(comb(dictionary.bits[0].size, wrong) for wrong in range(MOST_CORRECTED + 1)))
    corrected, settings = sum(dictionary.chance * each < BY_CHANCE for each in near[1:]), cv2.aruco.DetectorParameters()
    settings.errorCorrectionRate = 1.0
    return cv2.aruco.ArucoDetector(
        cv2.aruco.Dictionary(np.concatenate(rows), dictionary.cells - 2, corrected), settings
    )
