"""From where a phone recognises a map, and how well that alone locates it. `eyes` (n, 3) are in its frame."""

import numpy as np

from studio.calibration.flat import plane_normal
from studio.geometry.arrays import Floats, Mask, normalised
from studio.geometry.camera import Camera
from studio.positioning.scanned import SHAPE_DOUBT, SIZE_DOUBT
from studio.scanning.maps import ObjectMap

SMALLEST = 45
"""The radius in pixels of its points' bounding sphere at which it is usually recognised."""
FARTHEST_TURN = np.radians(25)
"""From the nearest keyframe's line of sight."""
TURN_DOUBT = 2 * SHAPE_DOUBT
"""In radians: how far the map's flaws tilt a pose."""


def map_range(mapped: ObjectMap, camera: Camera) -> float:
    """In metres."""
    return mapped.radius * camera.fx / SMALLEST


def scanned_from(mapped: ObjectMap, eyes: Floats) -> Mask:
    sights = normalised(mapped.viewpoints - mapped.centre)
    return (normalised(eyes - mapped.centre) @ sights.T).max(1) > np.cos(FARTHEST_TURN)


def lone_map_error(mapped: ObjectMap, eyes: Floats, focal_doubt: float) -> Floats:
    """(n,), in metres. NaN for a flat one, whose tilt may have a twin."""
    share = np.sqrt(2 * TURN_DOUBT**2 + SIZE_DOUBT**2 + focal_doubt**2)
    return np.linalg.norm(eyes - mapped.centre, axis=1) * (share if plane_normal(mapped.points) is None else np.nan)
