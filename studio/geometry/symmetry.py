"""The motions that leave an object looking the same."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose, about_centre, rotation_angle

BOP_STEPS = 315
"""BOP's sampling of a continuous symmetry: no point moves by more than 1% of the diameter between two steps."""


class Axis(NamedTuple):
    """A line in the object's frame: its direction, and a point on it in metres."""

    direction: tuple[float, float, float]
    offset: tuple[float, float, float]

    def turns(self, angles: Floats) -> Pose:
        """The stack of turns about the line by `angles` (n,), in radians."""
        cross = np.cross(np.eye(3), normalised(np.array(self.direction, float)))
        sin, cos = np.sin(angles)[:, None, None], np.cos(angles)[:, None, None]
        offset = np.array(self.offset, float)
        return about_centre(np.eye(3) + sin * cross + (1 - cos) * cross @ cross, offset, offset)


@dataclass(frozen=True)
class Symmetries:
    """As in BOP: any turn about one of `axes`, after any one of `discrete`, which does not list the identity."""

    discrete: tuple[Pose, ...] = ()
    axes: tuple[Axis, ...] = ()

    def transforms(self, steps: int = BOP_STEPS) -> Pose:
        """The stack of all `object_from_object` motions, the identity first, with `steps` turns about each axis."""
        identity = Pose.from_rotation(np.eye(3))
        angles = np.linspace(0, 2 * np.pi, steps, endpoint=False)[1:]
        turns = Pose.stack([identity, *(axis.turns(angles) for axis in self.axes)])
        return Pose.stack([turns @ flip for flip in (identity, *self.discrete)])

    def nearest(self, camera_from_object: Pose, reference: Pose) -> Pose:
        """Of the poses that look the same as `camera_from_object`, the one turned least from `reference`."""
        twins = camera_from_object @ self.transforms()
        return twins[int(rotation_angle(twins.rotation, reference.rotation).argmin())]
