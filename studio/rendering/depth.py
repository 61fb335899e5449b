"""A mesh's depth in the pixels of any camera, through its lens model."""

from dataclasses import replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.rendering.model import Model, Surfaces


def depth_map(model: Model, camera: Camera, camera_from_object: Pose) -> Floats:
    """(height, width), in metres; infinite off the mesh."""
    pinhole = replace(camera, distortion=())
    if any(camera.distortion):
        sources = pinhole.warp_from(camera, np.eye(3))
        size = np.array([camera.width, camera.height])
        low, high = np.floor(sources.min((0, 1))).clip(-size), np.ceil(sources.max((0, 1))).clip(None, 2 * size)
        pinhole = pinhole.cropped(*low.astype(int).tolist(), *(high - low + 1).astype(int).tolist())
    surfaces = Surfaces(pinhole, 1)
    model.draw(surfaces, Pose.stack([camera_from_object]))
    depths = surfaces.read_geometry()[0, ..., 3]
    if any(camera.distortion):
        depths = cv2.remap(depths, (sources - low).astype(np.float32), None, cv2.INTER_NEAREST)
    return np.where(depths > 0, depths, np.inf)
