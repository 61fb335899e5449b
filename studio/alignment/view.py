"""The object's part of a photo, resampled as if a pinhole camera had looked straight at it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.geometry.pyramid import Pyramid, level_for, rescaled
from studio.runtime.errors import StudioError

SIDE_MULTIPLE = 4
"""The sides of a view are whole contour cells."""
LEAST_CLEAR = 0.25
FINEST_HALVING, LEAST_HALVED = 0.34, 400
"""The most that a pixel of a halved photo may span of a view's, and the fewest of them across the view."""
_LINEAR_LIGHT = ((np.arange(256) / 255) ** 2).astype(np.float32)
"""A gamma of 2 is close enough to sRGB's, and shaders undo it with one product."""


@dataclass(frozen=True, eq=False)
class View:
    camera: Camera
    """Pinhole, with square pixels."""
    view_from_camera: Pose
    colours: Floats
    """(height, width, 3), from 0 to 1, gamma-encoded."""
    mask: Floats
    """(height, width): the share of each pixel that is masked."""
    in_frame: Floats
    """(height, width): 1 where the object would show: inside the photo, and not behind another object."""
    magnification: float
    """View pixels per photo pixel."""

    @property
    def blur(self) -> float:
        """The size of the finest detail, in pixels: where a small object is magnified, its edges get no sharper."""
        return max(self.magnification, 1)

    @cached_property
    def distance(self) -> Floats:
        """The signed distance to the mask's border, in pixels and positive outside."""
        # Beyond the photo's frame the mask is carried on, so that the frame is not taken for the object's border.
        inside = (self.mask > 0.5).astype(np.uint8)
        outward, inward = (
            cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for side in (1 - inside, inside)
        )
        # OpenCV's last bits vary with the alignment of memory, and a fit would carry that into its result.
        exact = np.sqrt(np.square(np.where(inside, inward, outward).clip(0, 1e3)).round())
        whole_pixels = np.where(inside, 0.5 - exact, exact - 0.5)
        on_border = (np.abs(whole_pixels) < 1) & (self.mask > 0) & (self.mask < 1)
        return cv2.GaussianBlur(np.where(on_border, 0.5 - self.mask, whole_pixels), (3, 3), 0.6)

    @cached_property
    def perimeter(self) -> float:
        """The length of the mask's border inside the photo, in pixels."""
        soft = cv2.GaussianBlur(self.mask, (5, 5), 1)
        return float((np.hypot(*np.gradient(soft)) * self.in_frame).sum())


@dataclass(frozen=True, eq=False)
class Sighting:
    """One object in one photo."""

    pixels: Pixels
    camera: Camera
    mask: Mask
    hidden: Mask | None = None
    """Where other objects are in front."""

    @cached_property
    def outline(self) -> Floats:
        """Rays (n, 3) in the camera's frame around the mask's convex hull."""
        contours = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not contours:
            raise StudioError("The mask is empty: mark the object with a box, a click or the brush.")
        hull = cv2.convexHull(np.concatenate(contours)).reshape(-1, 1, 2)
        return self.camera.rays((hull + Box(-0.5, -0.5, 1, 1).corners).reshape(-1, 2))

    @cached_property
    def view_from_camera(self) -> Pose:
        return Pose.from_rotation(looking_along(self.outline.min(0) + self.outline.max(0)))

    @cached_property
    def _pyramids(self) -> list[Pyramid]:
        masks = [each * np.uint8(255) for each in (self.mask, self.hidden) if each is not None]
        return [Pyramid(each) for each in (self.pixels, *masks)]

    def behind(self, hidden: Mask | None) -> "Sighting":
        """With other objects in front at `hidden`. If they hid nearly all the mask, it would be they that are wrong."""
        if hidden is None or not hidden.any():
            return self
        clear = self.mask & ~hidden
        trusted = np.count_nonzero(clear) > LEAST_CLEAR * np.count_nonzero(self.mask)
        return Sighting(self.pixels, self.camera, clear, hidden) if trusted else self

    def view(self, size: float, margin: float, *, including: Floats | None = None, zoom: float = np.inf) -> View:
        """A view in which the mask's bounding box has about `size` × `size` pixels, magnified by `zoom` at most.

        It also holds the points `including` (n, 3; camera's frame), within reason, and a `margin` in mask sizes.
        """
        return self.seen_by(self.view_camera(size, margin, including=including, zoom=zoom))

    def view_camera(
        self, size: float, margin: float, *, including: Floats | None = None, zoom: float = np.inf
    ) -> Camera:
        """The camera of that view."""
        low, high = bearings(self.view_from_camera.apply(self.outline))
        # A sliver is measured by its length, or its view would be enormous.
        side = max(float(np.sqrt((high - low).prod())), float((high - low).max()) / 2)
        if including is not None:
            first, last = bearings(self.view_from_camera.apply(including))
            low, high = np.clip(first, low - side, low), np.clip(last, high, high + side)
        focal = min(size / side, zoom * self.camera.fx)
        width, height = (
            np.ceil(((high - low + 2 * margin * side) * focal + 8) / SIDE_MULTIPLE) * SIDE_MULTIPLE
        ).astype(int)
        cx, cy = (np.array([width, height]) - 1 - (low + high) * focal) / 2
        return Camera(focal, focal, cx, cy, int(width), int(height))

    def seen_by(self, camera: Camera, view_from_camera: Pose | None = None) -> View:
        """The view of a pinhole camera that is turned to the object, or as given."""
        view_from_camera = view_from_camera or self.view_from_camera
        sources = self.camera.warp_from(camera, view_from_camera.inverse().rotation)
        size = np.array([self.camera.width, self.camera.height])
        magnification = camera.fx / self.camera.fx
        # Halvings mix light as it is encoded, which is harmless only well below the view's pixels.
        finest = min(FINEST_HALVING, max(camera.width, camera.height) / LEAST_HALVED)
        level = level_for(finest / magnification)
        pixels, mask, *hidden = (each[level] for each in self._pyramids)
        halved, ends = rescaled(sources, 0.5**level), np.array(pixels.shape[1::-1])
        flat = halved.reshape(-1, 2)
        low = np.clip(np.floor([flat[:, 0].min(), flat[:, 1].min()]) - 2, 0, ends - 1).astype(int)
        high = np.clip(np.ceil([flat[:, 0].max(), flat[:, 1].max()]) + 3, low + 1, ends).astype(int)
        region = np.s_[low[1] : high[1], low[0] : high[0]]
        shrunk = np.maximum(np.round((high - low) * min(1.5 * magnification * 2**level, 1)), 1).astype(int)
        within = rescaled(halved - low, shrunk / (high - low)).astype(np.float32)

        def resampled(values: Floats) -> Floats:
            small = cv2.resize(values, tuple(shrunk), interpolation=cv2.INTER_AREA)
            return cv2.remap(small, within, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        in_frame = cv2.inRange(sources, (-0.5, -0.5), tuple(size - 0.5)) / np.float32(255)
        if hidden:
            # Widened, so that the border between the mask and the other object is left out too.
            in_frame *= cv2.dilate(resampled(hidden[0][region] / np.float32(255)), np.ones((3, 3))) < 0.5
        return View(
            camera,
            view_from_camera,
            np.sqrt(resampled(cv2.LUT(pixels[region], _LINEAR_LIGHT))),
            resampled(mask[region] / np.float32(255)),
            in_frame,
            magnification,
        )


def bearings(points_in_view: Floats) -> Floats:
    """The lowest and highest (x / z, y / z) of points (n, 3), as (2, 2)."""
    plane = points_in_view[:, :2] / np.maximum(points_in_view[:, 2:], 1e-9)
    return np.array([plane.min(0), plane.max(0)])
