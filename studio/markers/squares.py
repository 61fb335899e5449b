"""Flat markers as OpenCV finds them, by their straight edges. It reaches those too small for the detector."""

from functools import cache

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.bending import sheet_grid
from studio.markers.dictionaries import Dictionary


def find_squares(grey: Pixels, dictionary: Dictionary) -> tuple[Indices, Floats]:
    """Ids (n,) and corners (n, 4, 2), clockwise from each marker's top left."""
    corners, ids, _ = _detector(dictionary).detectMarkers(grey)
    return np.array([] if ids is None else ids, int).ravel(), np.array(corners, float).reshape(-1, 4, 2)


def spanned(corners: Floats, nodes: int, half: float) -> Floats:
    """(nodes, nodes, 2): a grid that reaches `half` sides from the middle of the flat marker with these corners."""
    square = sheet_grid(2)[[0, 1, 3, 2]].astype(np.float32)
    homography = cv2.getPerspectiveTransform(square, corners.astype(np.float32))
    return cv2.perspectiveTransform(sheet_grid(nodes, half).reshape(nodes, nodes, 2), homography)


@cache
def _detector(dictionary: Dictionary) -> cv2.aruco.ArucoDetector:
    rows = [cv2.aruco.Dictionary.getByteListFromBits(each.astype(np.uint8)) for each in dictionary.bits]
    return cv2.aruco.ArucoDetector(cv2.aruco.Dictionary(np.concatenate(rows), dictionary.cells - 2, 0))
