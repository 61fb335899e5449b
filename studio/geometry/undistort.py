"""Photos as a camera with no lens distortion would have taken them."""

from dataclasses import replace

import cv2
import numpy as np

from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera

WIDEST_VIEW = np.radians(130)
"""Wider than this, a pinhole's picture is nearly all stretched border."""


def pinhole_for(camera: Camera) -> Camera:
    """The camera of the undistorted photo, which has the same size, axis and principal point.

    A standard lens keeps its K. A fisheye is zoomed out to keep its width and height, up to `WIDEST_VIEW`.
    """
    if not camera.fisheye:
        return camera.pinhole
    reach = np.tan(np.minimum(camera.field_of_view[:2], WIDEST_VIEW) / 2)
    zoom = float((np.array([camera.width / camera.fx, camera.height / camera.fy]) / 2 / reach).max())
    return replace(camera.pinhole, fx=camera.fx * zoom, fy=camera.fy * zoom)


def undistorted(pixels: Pixels, camera: Camera, pinhole: Camera | None = None) -> tuple[Pixels, Camera]:
    """The photo as `pinhole` sees it, black where it shows nothing, and that camera: by default, `pinhole_for`.

    `pixels` may be the photo at another scale, as for a preview.
    """
    if pixels.shape[:2] != (camera.height, camera.width):
        camera = camera.resized(pixels.shape[1], pixels.shape[0])
    pinhole = pinhole or pinhole_for(camera)
    if pinhole == camera:
        return pixels, camera
    sources = camera.warp_from(pinhole, np.eye(3))
    x = ((np.arange(pinhole.width) - pinhole.cx) / pinhole.fx) ** 2
    y = ((np.arange(pinhole.height) - pinhole.cy) / pinhole.fy) ** 2
    if camera.widest_angle < np.pi / 2:
        # Farther out the model folds back, and would paint a mirror image.
        sources[x > np.tan(camera.widest_angle) ** 2 - y[:, None]] = -9
    return cv2.remap(pixels, sources, None, cv2.INTER_CUBIC), pinhole
