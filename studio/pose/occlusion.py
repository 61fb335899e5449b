"""Which pixels of an object can be seen, among other labelled objects."""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.geometry.arrays import Mask, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.rendering.depth import depth_map
from studio.rendering.model import Model
from studio.runtime.errors import StudioError

SIDE = 400
MARGIN = 0.3
CLEARANCE = 0.15
"""In mesh radii: how far in front another object must be, so that an error in depth hides nothing that touches."""


def drawn_and_hidden(
    model: Model, camera: Camera, camera_from_object: Pose, others: Sequence[tuple[Model, Pose]]
) -> tuple[Mask, Mask]:
    """The mesh's silhouette in the photo, and the pixels on and around it where one of `others` is in front."""
    points = camera_from_object.apply(model.mesh.hull)
    if points[:, 2].min() <= 0:
        raise StudioError("The pose does not put the mesh in front of the camera.")
    pixels, size = camera.project(points), [camera.width, camera.height]
    reach = MARGIN * np.ptp(pixels, axis=0).max() + 2
    (left, top), (right, bottom) = np.clip([pixels.min(0) - reach, pixels.max(0) + reach], 0, size).astype(int).tolist()
    width, height = right - left, bottom - top
    drawn, hidden = np.zeros((2, camera.height, camera.width), bool)
    if width and height:
        scale = min(SIDE / max(width, height), 1)
        small = camera.cropped(left, top, width, height).resized(int(width * scale) or 1, int(height * scale) or 1)
        own = depth_map(model, small, camera_from_object)
        limit = np.where(np.isfinite(own), own, camera_from_object.apply(model.mesh.centre)[2])
        nearest = np.min([np.full_like(own, np.inf), *(depth_map(other, small, pose) for other, pose in others)], 0)
        # Far off a fisheye's axis, a step along the line of sight hardly changes the depth.
        clearance = CLEARANCE * model.mesh.radius * (normalised(points.mean(0))[2] if camera.fisheye else 1)
        for whole, part in ((drawn, np.isfinite(own)), (hidden, nearest < limit - clearance)):
            whole[top:bottom, left:right] = cv2.resize(part * np.uint8(255), (width, height)) > 127
    return drawn, hidden
