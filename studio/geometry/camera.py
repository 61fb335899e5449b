"""The camera model: projection, distortion, cropping, scaling and their derivatives."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from studio.geometry import lens
from studio.geometry.arrays import Floats, Mask, normalised
from studio.geometry.box import Box
from studio.runtime.errors import StudioError

DISTORTION_TERMS = len(lens.STANDARD_TERMS)
WIDEST_RAY = np.radians(89)
"""No point at depth 1 lies farther off the axis."""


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
    """OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, or k1 to k4 of its fisheye model. Missing ones are zero."""
    fisheye: bool = False

    def __post_init__(self) -> None:
        if not np.isfinite([self.fx, self.fy, self.cx, self.cy, *self.distortion]).all():
            raise StudioError("The camera has a value that is not a finite number.")
        if min(self.fx, self.fy, self.width, self.height) <= 0:
            raise StudioError("The camera's focal length and image size must be above zero.")
        if any(self.distortion[len(self.term_names) :]):
            raise StudioError(
                "A fisheye lens has four distortion terms, k1 to k4."
                if self.fisheye
                else "The camera has thin-prism or tilt distortion; only k1 to k6, p1 and p2 are supported."
            )

    @staticmethod
    def centred(focal: float, width: int, height: int, *, fisheye: bool = False) -> "Camera":
        """Square pixels, no distortion terms, and the principal point in the middle."""
        return Camera(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height, fisheye=fisheye)

    @property
    def matrix(self) -> Floats:
        """K, (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @property
    def term_names(self) -> tuple[str, ...]:
        return lens.FISHEYE_TERMS if self.fisheye else lens.STANDARD_TERMS

    @property
    def terms(self) -> Floats:
        """The distortion, with a value for each of `term_names`."""
        return np.array((*self.distortion, *[0.0] * DISTORTION_TERMS)[: len(self.term_names)], float)

    @property
    def distorted(self) -> bool:
        """Whether it bends straight lines."""
        return self.fisheye or any(self.distortion)

    @property
    def pinhole(self) -> "Camera":
        """With the same K, and no lens."""
        return replace(self, distortion=(), fisheye=False)

    @property
    def widest_angle(self) -> float:
        """How far off the axis the model holds, in radians. Beyond, its polynomial folds back into the picture."""
        return float(self._radial_curve[0][-1])

    @property
    def field_of_view(self) -> Floats:
        """The angles across the width, down the height and along the diagonal, in radians."""
        left, top, right, bottom = -0.5, -0.5, self.width - 0.5, self.height - 0.5
        ends = [
            [[left, self.cy], [right, self.cy]],
            [[self.cx, top], [self.cx, bottom]],
            [[left, top], [right, bottom]],
        ]
        return np.arccos(self.directions(np.array(ends))[..., 2]).sum(1)

    def project(self, points_in_camera: Floats) -> Floats:
        """Pixels (..., 2) of points (..., 3) within `widest_angle` of the axis."""
        plane = (lens.fisheye if self.fisheye else lens.standard)(points_in_camera, self.terms)
        return plane * [self.fx, self.fy] + [self.cx, self.cy]

    def linearised(self, points_in_camera: Floats) -> lens.Linearised:
        """`project` with its derivatives. The parameters are fx, fy, cx, cy, then `terms`."""
        model = lens.fisheye_linearised if self.fisheye else lens.standard_linearised
        plane, by_point, by_terms = model(points_in_camera, self.terms)
        focal, by_matrix = np.array([self.fx, self.fy]), np.zeros((*plane.shape, 4))
        by_matrix[..., :2], by_matrix[..., 2:] = plane[..., None] * np.eye(2), np.eye(2)
        by_parameters = np.concatenate([by_matrix, by_terms * focal[:, None]], axis=-1)
        return lens.Linearised(plane * focal + [self.cx, self.cy], by_point * focal[:, None], by_parameters)

    def sees(self, points_in_camera: Floats) -> Mask:
        """Whether each of the points (..., 3) falls inside the picture."""
        within = points_in_camera[..., 2] > np.cos(self.widest_angle) * np.linalg.norm(points_in_camera, axis=-1)
        pixels = self.project(np.where(within[..., None], points_in_camera, [0, 0, 1])) + 0.5
        return within & (pixels >= 0).all(-1) & (pixels <= [self.width, self.height]).all(-1)

    def directions(self, pixels: Floats) -> Floats:
        """The unit vectors (..., 3) that project to `pixels` (..., 2), or at `widest_angle` where none does."""
        if not self.fisheye:
            return normalised(self.rays(pixels))
        target, radius, angle = self._roughly_undone(pixels)
        angle = lens.fisheye_angles(radius, angle, self.terms, self.widest_angle)
        return np.concatenate([target * (np.sin(angle) / radius), np.cos(angle)], axis=-1)

    def rays(self, pixels: Floats) -> Floats:
        """The points (..., 3) at depth 1 that project to `pixels` (..., 2). A lens reaches `WIDEST_RAY` at most."""
        if self.fisheye:
            points = _in_front(self.directions(pixels))
            return points / points[..., 2:]
        if not self.distorted:
            plane = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
            return np.concatenate([plane, np.ones_like(plane[..., :1])], axis=-1)
        target, radius, angle = self._roughly_undone(pixels.reshape(-1, 2))
        points = lens.standard_inverse(target, target * (np.tan(angle) / radius), self.terms)
        return points.reshape(*pixels.shape[:-1], 3)

    def pixel_grid(self) -> Floats:
        """The centre of every pixel, (height, width, 2)."""
        return np.stack(np.meshgrid(np.arange(float(self.width)), np.arange(float(self.height))), axis=-1)

    def warp_from(self, other: "Camera", rotation: Floats) -> Floats:
        """For each pixel of `other`, the pixel here that sees the same: float32 (its height, its width, 2).

        `other` stands at the same place, and `rotation` turns its frame into this camera's.
        """
        size = (other.width, other.height)
        if not other.distorted:
            given = self.matrix, self.terms, rotation.T, other.matrix, size
            if not self.fisheye:
                return cv2.initUndistortRectifyMap(*given, cv2.CV_32FC2)[0]
            # OpenCV's fisheye ends at 90°.
            if (other.rays(Box(0, 0, *size).corners) @ rotation[2] > 0).all():
                return cv2.merge(cv2.fisheye.initUndistortRectifyMap(*given, cv2.CV_32FC1))
        points = other.directions(other.pixel_grid()) @ rotation.T
        return self.project(points if self.fisheye else _in_front(points)).astype(np.float32)

    def resized(self, width: int, height: int) -> "Camera":
        """The camera of the same picture scaled to another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(self, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy, width=width, height=height)

    def cropped(self, left: int, top: int, width: int, height: int) -> "Camera":
        return replace(self, cx=self.cx - left, cy=self.cy - top, width=width, height=height)

    def _roughly_undone(self, pixels: Floats) -> tuple[Floats, Floats, Floats]:
        """The pixels in the image plane (..., 2), their radii, never zero, and about their angles off the axis."""
        target = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
        radius = np.maximum(np.hypot(target[..., :1], target[..., 1:]), 1e-300)
        return target, radius, np.interp(radius, *self._radial_curve[::-1])

    @cached_property
    def _radial_curve(self) -> tuple[Floats, Floats]:
        """Angles off the axis and their radii in the image plane, as far as the radius grows."""
        angles = np.linspace(0, np.radians(135) if self.fisheye else WIDEST_RAY, 512)
        points = np.stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)], axis=-1)
        if self.fisheye:
            radii = lens.fisheye(points, self.terms)[:, 0]
        else:
            radii = lens.standard(points, self.terms * [1, 1, 0, 0, 1, 1, 1, 1])[:, 0]
        count = max(int(np.argmin(np.append(np.diff(radii) > 0, False))) + 1, 2)
        return angles[:count], radii[:count]


def _in_front(directions: Floats) -> Floats:
    """Points (..., 3) along unit vectors, with those beyond `WIDEST_RAY` brought back to about there."""
    return np.concatenate([directions[..., :2], np.maximum(directions[..., 2:], np.cos(WIDEST_RAY))], axis=-1)
