"""The motions that leave an object looking the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose, about_centre, rotation_angle
from studio.runtime.errors import StudioError

SAME = np.radians(2)
LARGEST_GROUP = 256
SAME_PLACE = 0.002
"""In metres."""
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

    @staticmethod
    def from_folds(folds: Sequence[tuple[Axis, int | None]]) -> "Symmetries":
        """All that follows from turning about each axis in `order` equal steps, or freely where that is None."""
        for axis, order in folds:
            if not np.isfinite(axis).all() or not any(axis.direction) or (order is not None and order < 2):
                raise StudioError("A symmetry needs a direction that is not zero, and an order of at least 2.")
        axes = tuple(axis for axis, order in folds if order is None)
        if len(axes) > 1:
            return Symmetries((), axes)
        # Beside a continuous axis, two motions are one if they take that axis to the same place.
        marks = normalised(np.array([axes[0].direction], float)) if axes else np.eye(3)
        cycles = [axis.turns(np.arange(1, order) * 2 * np.pi / order) for axis, order in folds if order]
        group = Pose.stack([Pose.from_rotation(np.eye(3))])
        waiting = [cycle[index] for cycle in cycles for index in range(len(cycle))]
        while waiting:
            motion = waiting.pop(0)
            same = np.abs(marks @ (group.rotation - motion.rotation).swapaxes(1, 2)).max((1, 2)) < SAME
            tilts = axes and abs(marks[0] @ motion.rotation @ marks[0]) < np.cos(SAME)
            slack = SAME_PLACE + SAME * np.abs(motion.translation).max()
            shifts = not axes and (np.abs(group.translation[same] - motion.translation) > slack).any()
            if tilts or shifts or len(group) > LARGEST_GROUP:
                raise StudioError("No object has all these symmetries at once. Check their directions and points.")
            if not same.any():
                group = Pose.stack([group, motion])
                waiting += [motion @ cycle[0] for cycle in cycles]
        return Symmetries(tuple(group[index] for index in range(1, len(group))), axes)

    def folds(self) -> list[tuple[Axis, int | None]]:
        """Each axis with its order, or None if it is continuous; the highest first."""
        counts: dict[Axis, int] = {}
        for motion in self.discrete:
            _, _, right = np.linalg.svd(motion.rotation - np.eye(3))
            direction = right[2] * np.sign(right[2][np.abs(right[2]).argmax()])
            offset = np.linalg.lstsq(np.eye(3) - motion.rotation, motion.translation, rcond=0.01)[0]
            known = (axis for axis in counts if abs(direction @ axis.direction) > np.cos(SAME))
            axis = next(known, Axis(tuple((direction + 0.0).tolist()), tuple((offset + 0.0).tolist())))
            counts[axis] = counts.get(axis, 1) + 1
        return [*((axis, None) for axis in self.axes), *sorted(counts.items(), key=lambda fold: -fold[1])]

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
