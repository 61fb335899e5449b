"""The camera model: projection, distortion, cropping and scaling."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats
from studio.runtime.errors import StudioError

DISTORTION_TERMS = 8
UNDISTORT_STEPS = 12


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, with OpenCV's axes. The centre of the top-left pixel is (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int
    distortion: tuple[float, ...] = ()
    """OpenCV's k1, k2, p1, p2, k3, k4, k5, k6; missing ones are zero."""

    def __post_init__(self) -> None:
        if not np.isfinite([self.fx, self.fy, self.cx, self.cy, *self.distortion]).all():
            raise StudioError("The camera has a value that is not a finite number.")
        if min(self.fx, self.fy, self.width, self.height) <= 0:
            raise StudioError("The camera's focal length and image size must be above zero.")
        if any(self.distortion[DISTORTION_TERMS:]):
            raise StudioError("The camera has thin-prism or tilt distortion; only k1 to k6, p1 and p2 are supported.")

    @staticmethod
    def centred(focal: float, width: int, height: int) -> "Camera":
        """Square pixels, no distortion, and the principal point in the middle."""
        return Camera(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    @property
    def matrix(self) -> Floats:
        """K, (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    def project(self, points_in_camera: Floats) -> Floats:
        """Pixels (..., 2) of points (..., 3) in front of the camera."""
        plane = points_in_camera[..., :2] / points_in_camera[..., 2:]
        return self._distorted(plane) * [self.fx, self.fy] + [self.cx, self.cy]

    def rays(self, pixels: Floats) -> Floats:
        """The points (..., 3) at depth 1 that project to `pixels` (..., 2)."""
        target = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
        plane = target
        for _ in range(UNDISTORT_STEPS if any(self.distortion) else 0):
            # Newton's method; the usual fixed-point iteration diverges on wide lenses.
            here, step = self._distorted(plane), 1e-6
            along_x, along_y = ((self._distorted(plane + shift) - here) / step for shift in np.eye(2) * step)
            plane = plane + np.linalg.solve(np.stack([along_x, along_y], -1), (target - here)[..., None])[..., 0]
        return np.concatenate([plane, np.ones_like(plane[..., :1])], axis=-1)

    def pixel_grid(self) -> Floats:
        """The centre of every pixel, (height, width, 2)."""
        return np.stack(np.meshgrid(np.arange(float(self.width)), np.arange(float(self.height))), axis=-1)

    def warp_from(self, other: "Camera", rotation: Floats) -> Floats:
        """For each pixel of `other`, the pixel here that sees the same: float32 (its height, its width, 2).

        `other` stands at the same place, and `rotation` turns its frame into this camera's.
        """
        if any(other.distortion):
            return self.project(other.rays(other.pixel_grid()) @ rotation.T).astype(np.float32)
        size = (other.width, other.height)
        return cv2.initUndistortRectifyMap(self.matrix, self._terms, rotation.T, other.matrix, size, cv2.CV_32FC2)[0]

    def resized(self, width: int, height: int) -> "Camera":
        """The camera of the same picture scaled to another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(self.fx * sx, self.fy * sy, cx, cy, width, height, self.distortion)

    def cropped(self, left: int, top: int, width: int, height: int) -> "Camera":
        return replace(self, cx=self.cx - left, cy=self.cy - top, width=width, height=height)

    @property
    def _terms(self) -> Floats:
        return np.array((*self.distortion, *[0.0] * DISTORTION_TERMS)[:DISTORTION_TERMS])

    def _distorted(self, plane: Floats) -> Floats:
        if not any(self.distortion):
            return plane
        k1, k2, p1, p2, k3, k4, k5, k6 = self._terms
        x, y = plane[..., 0], plane[..., 1]
        r2 = x * x + y * y
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        tangential_x, tangential_y = 2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
        return np.stack([x * radial + tangential_x, y * radial + tangential_y], axis=-1)
