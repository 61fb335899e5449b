"""From where a phone reads a marker, and how well that marker alone locates it. `eyes` (n, 3) are in its frame."""

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.positioning.printed import PrintedMarker

SMALLEST_CELL = 3.0
"""In pixels, across its narrower way."""
STEEPEST = np.radians(65)
CLEAR_TILT = 1.5
"""In pixels: how much longer the near edge must look than the far one, for the tilt to be told from its twin."""
EDGE_NOISE, LEAST_TURN = 0.3, np.radians(0.5)
"""In pixels, and what remains of the tilt's error in the sharpest photo."""


def marker_range(marker: PrintedMarker, camera: Camera) -> float:
    """From how far it is read head on, in metres."""
    return marker.side * camera.fx / len(marker.pattern) / SMALLEST_CELL


def readable(marker: PrintedMarker, eyes: Floats, camera: Camera) -> Mask:
    distances = np.linalg.norm(eyes, axis=1)
    return (eyes[:, 2] > np.cos(STEEPEST) * distances) & (distances**2 <= marker_range(marker, camera) * eyes[:, 2])


def lone_error(marker: PrintedMarker, eyes: Floats, camera: Camera, focal_doubt: float) -> Floats:
    """(n,), in metres. NaN where its tilt has a twin.

    The tilt shows in foreshortening, which vanishes head on, and in perspective, which vanishes from afar.
    """
    distances = np.linalg.norm(eyes, axis=1)
    sines, angles = np.linalg.norm(eyes[:, :2], axis=1) / distances, marker.side / distances
    turns = np.hypot(EDGE_NOISE / (camera.fx * angles * np.hypot(sines, angles / 2)), LEAST_TURN)
    errors = distances * np.sqrt(2 * turns**2 + focal_doubt**2)
    return np.where(camera.fx * angles**2 * np.maximum(sines, 0.3) >= CLEAR_TILT, errors, np.nan)
