"""What the window holds of a map: all but its pictures and descriptors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui import scene
from studio.scanning.maps import ObjectMap, Tracked


@dataclass(frozen=True, eq=False)
class Card:
    points: Floats
    colours: Pixels
    scaled: bool
    bounds: Floats
    camera: Camera
    """Of the first keyframe's view."""
    view_from_object: Pose
    """A stack, of the keyframes."""

    @staticmethod
    def of(found: ObjectMap) -> "Card":
        poses = Pose.stack([each.view_from_object for each in found.keyframes])
        return Card(found.points, found.colours, found.scaled, found.bounds, found.keyframes[0].camera, poses)

    @property
    def extent(self) -> Floats:
        return np.ptp(self.bounds, axis=0)

    @cached_property
    def corners(self) -> Floats:
        """(8, 3), of its box, in the order of `scene.CUBE`."""
        return scene.box_corners(self.bounds)

    def same_scan(self, other: "Card") -> bool:
        """Whether the two differ at most in origin, axes and size."""
        return np.array_equal(self.colours, other.colours)

    def taken_over(self, tracked: Tracked, before: "Card") -> Tracked:
        """What was tracked with an earlier origin, axes and size of this map, in its present ones."""
        scale = float(np.sqrt(self.points.var(0).sum() / before.points.var(0).sum()))
        pose, view = (
            Pose(each.rotation, scale * each.translation)
            for each in (tracked.camera_from_object, before.view_from_object[0])
        )
        old_from_new = view.inverse() @ self.view_from_object[0]
        points = old_from_new.inverse().apply(scale * tracked.points)
        return replace(tracked, camera_from_object=pose @ old_from_new, scaled=self.scaled, points=points)
