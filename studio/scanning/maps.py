"""What a scan keeps of an object. Front ends import this without pycolmap or torch."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats, Indices, Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre
from studio.scanning.squaring import own_bounds


@dataclass(frozen=True, eq=False)
class Keyframe:
    """The object in one frame of the scan, as a pinhole camera that was turned straight at it would have seen it."""

    frame: int
    """Its number in the scan's footage."""
    camera: Camera
    """Of the view."""
    view_from_camera: Floats
    """(3, 3): the turn from the footage's camera."""
    view_from_object: Pose
    picture: Pixels
    mask: Mask
    points: Indices
    """(k,): the map's points that it shows."""
    pixels: Floats
    """(k, 2): where."""
    descriptors: NDArray[np.uint8]
    """(k, 128): RootSIFT, of length 512."""

    @property
    def camera_from_object(self) -> Pose:
        return Pose.from_rotation(self.view_from_camera.T) @ self.view_from_object


@dataclass(frozen=True, eq=False)
class ObjectMap:
    points: Floats
    """(n, 3), in the object's frame."""
    colours: Pixels
    """(n, 3)"""
    keyframes: tuple[Keyframe, ...]
    scaled: bool = False
    """Whether lengths are metres. Until then the unit is the diagonal of the points' box, as it was scanned."""

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): of the object, without the scatter of its points."""
        return own_bounds(self.points)

    @cached_property
    def centre(self) -> Floats:
        """Of the points' box."""
        return (self.points.min(0) + self.points.max(0)) / 2

    @cached_property
    def radius(self) -> float:
        """About the centre."""
        return float(np.linalg.norm(self.points - self.centre, axis=1).max())

    @cached_property
    def viewpoints(self) -> Floats:
        """(keyframes, 3): where each was taken from, in the object's frame."""
        return camera_centre(Pose.stack([each.view_from_object for each in self.keyframes]))

    def moved(self, new_from_old: Pose, scale: float = 1.0) -> "ObjectMap":
        """With all lengths times `scale`, and then in another frame."""
        old_from_new = new_from_old.inverse()
        keyframes = tuple(
            replace(each, view_from_object=each.view_from_object.scaled(scale) @ old_from_new)
            for each in self.keyframes
        )
        return replace(self, points=new_from_old.apply(scale * self.points), keyframes=keyframes)


@dataclass(frozen=True, eq=False)
class Tracked:
    """A mapped object in one frame."""

    name: str
    camera_from_object: Pose
    scaled: bool
    points: Floats
    """(k, 3): the map's points that were matched."""
    pixels: Floats
    """(k, 2): where the frame shows them."""
    sigma: float
    """Their standard deviation about the pose, in the frame's pixels."""
