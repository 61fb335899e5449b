"""The handles that move and turn a pose, and the small motions of the keys."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import cv2
import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.gui.stage import Point, Viewpoint

RADII = 42, 90
"""The smallest and the largest radius of the rings, in screen pixels."""
RING_REACH, KNOB_REACH = 7, 11
"""How near to a handle the pointer must be, in screen pixels."""
ROLL_RING, DEPTH_KNOB = 1.18, 1.55
"""Their distances from the centre, in radii."""
DEPTH_TRAVEL = 450
"""The screen pixels over which the distance grows e-fold, when the line of sight is seen end on."""
CIRCLE = np.exp(2j * np.pi * np.arange(73) / 72).view(float).reshape(-1, 2)


class Handle(Enum):
    X = 0
    Y = 1
    Z = 2
    ROLL = 3
    MOVE = 4
    DEPTH = 5


def turned(camera_from_object: Pose, centre: Floats, turn_in_camera: Floats) -> Pose:
    """Turned about the object's point `centre` by a rotation vector (3,), in radians."""
    rotation = cv2.Rodrigues(np.asarray(turn_in_camera, float))[0] @ camera_from_object.rotation
    return about_centre(rotation, camera_from_object.apply(centre), centre)


def shifted(camera_from_object: Pose, centre: Floats, step: Floats) -> Pose:
    """Moved by `step` (3,) in metres: right and down in the image plane, and away along the line of sight."""
    place = camera_from_object.apply(centre)
    farther = place * np.exp(step[2] / np.linalg.norm(place))
    return about_centre(camera_from_object.rotation, farther + step * [1, 1, 0], centre)


@dataclass(frozen=True, eq=False)
class Gizmo:
    """Points are in the pixels of `viewpoint`. `centre` and `radius` are the mesh's, in metres."""

    viewpoint: Viewpoint
    camera_from_object: Pose
    centre: Floats
    radius: float

    @cached_property
    def middle(self) -> Floats:
        return self.viewpoint.camera.project(self._place_in_eye)

    @cached_property
    def size(self) -> float:
        """The radius of the rings."""
        return float(np.clip(self.radius * self._pixels_per_metre, *np.multiply(RADII, self.viewpoint.pixel)))

    @property
    def depth_knob(self) -> Floats:
        return self.middle + self._away[0] * self.size * DEPTH_KNOB

    def ring(self, handle: Handle) -> Floats:
        """(n, 2): the half of a ring that faces the eye, or all of one that is seen face on."""
        axis = self._axis(handle)
        if handle is Handle.ROLL:
            return self.middle + CIRCLE * self.size * ROLL_RING
        across = normalised(np.cross(axis + np.array([1e-9, 0, 0]), [0, 0, 1]))
        arc = CIRCLE if abs(axis[2]) > 0.95 else CIRCLE[: len(CIRCLE) // 2 + 1]
        return self.middle + (arc @ [across, np.cross(axis, across)])[:, :2] * self.size

    def on_middle(self, point: Point) -> bool:
        return bool(np.linalg.norm(self.middle - point) < KNOB_REACH * self.viewpoint.pixel)

    def handle_at(self, point: Point) -> Handle | None:
        if self.on_middle(point):
            return Handle.MOVE
        if np.linalg.norm(self.depth_knob - point) < KNOB_REACH * self.viewpoint.pixel:
            return Handle.DEPTH
        rings = Handle.X, Handle.Y, Handle.Z, Handle.ROLL
        gaps = [np.linalg.norm(self.ring(handle) - point, axis=1).min() for handle in rings]
        if min(gaps) < RING_REACH * self.viewpoint.pixel:
            return rings[int(np.argmin(gaps))]
        return Handle.MOVE if np.linalg.norm(self.middle - point) < self.size else None

    def dragged(self, handle: Handle, start: Point, end: Point) -> Pose:
        """The `camera_from_object` after the handle has been pulled from `start` to `end`."""
        pose, ends = self.camera_from_object, np.array([start, end], float)
        camera_from_eye = self.viewpoint.eye_from_camera.inverse()
        if handle is Handle.MOVE:
            ray = self.viewpoint.camera.rays(self.middle + ends[1] - ends[0])
            return about_centre(pose.rotation, camera_from_eye.apply(ray * self._place_in_eye[2]), self.centre)
        if handle is Handle.DEPTH:
            direction, metres_per_pixel = self._away
            return shifted(pose, self.centre, np.array([0, 0, (ends[1] - ends[0]) @ direction * metres_per_pixel]))
        axis = self._axis(handle)
        turn_in_eye = axis @ self._sight_from_eye * self._angle(axis, ends - self.middle)
        return turned(pose, self.centre, camera_from_eye.rotation @ turn_in_eye)

    @cached_property
    def _place_in_eye(self) -> Floats:
        return (self.viewpoint.eye_from_camera @ self.camera_from_object).apply(self.centre)

    @cached_property
    def _sight_from_eye(self) -> Floats:
        """Into the frame that looks straight at the object, in which the gizmo is drawn without perspective."""
        return looking_along(self._place_in_eye)

    @property
    def _pixels_per_metre(self) -> float:
        return self.viewpoint.camera.fx / float(self._place_in_eye[2])

    @cached_property
    def _away(self) -> tuple[Floats, float]:
        """The direction (2,) on screen that leads away from the photo's camera, and the metres per pixel along it."""
        place = self.camera_from_object.apply(self.centre)
        seen = (self._sight_from_eye @ self.viewpoint.eye_from_camera.rotation @ normalised(place))[:2]
        if (length := float(np.linalg.norm(seen))) > 0.25:
            return seen / length, 1 / (length * self._pixels_per_metre)
        return np.array([0.0, -1]), float(np.linalg.norm(place)) / (DEPTH_TRAVEL * self.viewpoint.pixel)

    def _axis(self, handle: Handle) -> Floats:
        if handle is Handle.ROLL:
            return np.array([0.0, 0, 1])
        eye_from_object = self.viewpoint.eye_from_camera @ self.camera_from_object
        return self._sight_from_eye @ eye_from_object.rotation[:, handle.value]

    def _angle(self, axis: Floats, ends: Floats) -> float:
        """The turn that carries a ring from one of `ends` (2, 2), which are measured from the middle, to the other."""
        if abs(axis[2]) < 0.4:
            # Seen edge on, a ring has no plane to point into, so it rolls like a wheel under the pointer.
            return float((ends[1] - ends[0]) @ normalised(np.cross(axis, [0, 0, -1])[:2])) / self.size
        first, second = np.column_stack([ends, -(ends @ axis[:2]) / axis[2]])
        return float(np.arctan2(np.cross(first, second) @ axis, first @ second))
