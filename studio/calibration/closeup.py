"""The surroundings of an object in a photo, in linear light, and a render of its mesh to hold against them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from studio.formats.colour import linear_from_srgb
from studio.geometry.arrays import Floats, Indices, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.geometry.pyramid import rescaled
from studio.rendering.context import opengl
from studio.rendering.model import Model, Surfaces

MARGIN = 0.15
"""Around the mask, as a share of its size."""
_LINEAR = linear_from_srgb(np.arange(256) / 255).astype(np.float32)


def linear_light(pixels: Pixels) -> Floats:
    return cv2.LUT(pixels, _LINEAR)


@dataclass(frozen=True, eq=False)
class Cutout:
    """Values over a rectangle of the photo, at any resolution."""

    values: Floats
    box: Box
    """In the photo's pixels."""

    @staticmethod
    def around(pixels: Pixels, mask: Mask) -> tuple["Cutout", "Cutout"]:
        """The light about a mask, and the mask."""
        x, y, width, height = Box.around(mask)
        margin = MARGIN * max(width, height) + 8
        left, top = int(max(x - margin, 0)), int(max(y - margin, 0))
        region = np.s_[top : int(y + height + margin), left : int(x + width + margin)]
        box = Box(left, top, *mask[region].shape[::-1])
        return Cutout(linear_light(pixels[region][..., :3]), box), Cutout(mask[region].astype(np.float32), box)

    def reduced(self, step: float) -> "Cutout":
        """With one value for about `step` pixels of the photo each way."""
        size = [max(round(side / step), 1) for side in (self.box.width, self.box.height)]
        if size[0] >= self.values.shape[1]:
            return self
        return Cutout(cv2.resize(self.values, size, interpolation=cv2.INTER_AREA), self.box)

    def at(self, pixels: Floats) -> Floats:
        """The values at places (rows, columns, 2) in the photo."""
        x, y, width, height = self.box
        scale = np.divide(self.values.shape[1::-1], [width, height], dtype=np.float32)
        return sampled(self.values, (pixels - np.array([x - 0.5, y - 0.5], np.float32)) * scale - 0.5)

    def holds(self, pixels: Floats) -> Mask:
        x, y, width, height = self.box
        across, down = pixels[..., 0] - x, pixels[..., 1] - y
        return (across >= 0) & (across <= width - 1) & (down >= 0) & (down <= height - 1)


def sampled(values: Floats, places: Floats, method: int = cv2.INTER_LINEAR) -> Floats:
    """Values (height, width, ...) at places (rows, columns, 2)."""
    return cv2.remap(values, places.astype(np.float32), None, method, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Closeup:
    """A mesh as the current camera and pose would show it, drawn by a pinhole camera that is turned to it."""

    model: Model
    camera: Camera
    camera_from_object: Pose
    view: Camera
    view_from_camera: Pose
    size: float
    """Of the object, in the view's pixels."""
    fineness: int
    """The render has this many samples each way in a pixel of the view."""

    @cached_property
    def view_from_object(self) -> Pose:
        return self.view_from_camera @ self.camera_from_object

    @cached_property
    def surfaces(self) -> Surfaces:
        with opengl():
            drawn = Surfaces(self.view.resized(self.view.width * self.fineness, self.view.height * self.fineness), 1)
            self.model.draw(drawn, Pose.stack([self.view_from_object]), detail=0.5)
        return drawn

    @cached_property
    def geometry(self) -> Floats:
        """The render's normals and depths."""
        return self.surfaces.read_geometry()[0]

    @cached_property
    def depths(self) -> Floats:
        """The render's, in metres; far beyond the mesh where there is none."""
        depths = self.geometry[..., 3]
        return np.where(depths > 0, depths, 10 * depths.max() + 1)

    def depths_at(self, places: Floats) -> Floats:
        """At the samples that are nearest to places (rows, columns, 2) in the view."""
        return sampled(self.depths, rescaled(places, self.fineness), cv2.INTER_NEAREST)

    def in_photo(self, places: Floats) -> Floats:
        """The photo's pixels (..., 2) for places (..., 2) in the view."""
        return self.camera.project(self.view.rays(places) @ self.view_from_camera.rotation)


@dataclass(frozen=True, eq=False)
class Matches:
    """Points of the mesh, and where the view shows them."""

    points: Floats
    """(n, 3), in the object's frame."""
    places: Floats
    """(n, 2), in the view's pixels."""
    whitening: Floats
    """(n, 2, 2), from the view's pixels to standard deviations."""
    outward: Floats
    """(n, 2): the unit normal of a contour, away from the surface that ends there; zero for other points."""
    edges: Indices
    """(n,): which straight edge of the mesh each lies on, or -1."""

    @staticmethod
    def none() -> "Matches":
        return Matches(np.zeros((0, 3)), np.zeros((0, 2)), np.zeros((0, 2, 2)), np.zeros((0, 2)), np.zeros(0, int))

    @property
    def found(self) -> "Matches":
        """Those that say something."""
        return self[np.abs(self.whitening).sum((1, 2)) > 0]

    def __getitem__(self, chosen: Mask) -> "Matches":
        return Matches(*(values[chosen] for values in vars(self).values()))
