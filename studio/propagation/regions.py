"""Finding an object that has no pattern to follow, by how its colours differ from those around it."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from studio.alignment.comparison import Comparison
from studio.alignment.refine import Level, refine_level
from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.propagation.glance import Glance, glance_at

BINS = 16
"""Per colour channel."""
LEVEL = Level(size=64, margin=0.3, tolerances=(6, 3, 1.5), depth_change=0.015)


def pose_from_regions(known: Glance, pixels: Pixels, camera: Camera, start: Pose) -> Pose:
    """The `camera_from_object` near `start` whose silhouette covers the colours that the object has in `known`."""
    glance = glance_at(known.model, pixels, camera, start, LEVEL.size, margin=LEVEL.margin)
    if glance is None:
        return start
    chance = cv2.GaussianBlur(_object_chances(known)[_bins(glance.view.colours)], (0, 0), 0.8)
    # Specks of the same colours in the background, and holes in the object, would each attract the contour.
    contours = cv2.findContours((chance > 0.5).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    large = [contour for contour in contours if cv2.contourArea(contour) > 0.05 * glance.visible.sum()]
    if not large:
        return start
    mask = cv2.fillPoly(np.zeros_like(chance), large, 1)
    *_, placement = refine_level(Comparison(known.model, replace(glance.view, mask=mask), 1), glance.placement, LEVEL)
    return glance.in_camera(placement.camera_from_object[0])


def _object_chances(known: Glance) -> Floats:
    """For each bin of colour, the chance that a pixel of that colour is the object's."""
    bins, around = _bins(known.view.colours), (known.depth == 0) & (known.view.in_frame > 0.5)
    inside, outside = (
        gaussian_filter(np.bincount(bins[part], minlength=BINS**3).reshape((BINS,) * 3) / max(part.sum(), 1), 0.7)
        for part in (known.visible, around)
    )
    return (inside / (inside + outside + 1e-4)).ravel().astype(np.float32)


def _bins(colours: Floats) -> Indices:
    return np.minimum(colours * BINS, BINS - 1).astype(int) @ np.array([BINS**2, BINS, 1])
