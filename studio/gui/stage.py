"""What a view shows and from where, so that one pointer logic serves the photo and the 3D view."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui.shapes import Shape
from studio.project.records import Label

Point = tuple[float, float]
UNMOVED = Pose.from_rotation(np.eye(3))
SLACK = 5
"""How far, in screen pixels, the pointer may move during a click."""


class Viewpoint(NamedTuple):
    """The eye of a view. In the photo it is the photo's own camera."""

    camera: Camera
    eye_from_camera: Pose = UNMOVED
    pixel: float = 1.0
    """The size of a screen pixel in the pixels of `camera`."""

    @staticmethod
    def of_projection(matrix: Floats, width: int, height: int) -> "Viewpoint":
        """From the (3, 4) matrix that takes points in the photo's camera frame to screen pixels."""
        intrinsics, rotation, place = cv2.decomposeProjectionMatrix(np.array(matrix, float))[:3]
        (fx, _, cx), (_, fy, cy), _ = intrinsics / intrinsics[2, 2]
        return Viewpoint(Camera(fx, fy, cx, cy, width, height), Pose(rotation, -rotation @ place[:3, 0] / place[3, 0]))

    def project(self, points_in_camera: Floats) -> Floats:
        """Pixels (n, 2) of points (n, 3); those behind the eye give NaN."""
        points = self.eye_from_camera.apply(points_in_camera)
        return self.camera.project(np.where(points[..., 2:] > 1e-6, points, np.nan))


class Placed(NamedTuple):
    label: Label | None
    shape: Shape
    camera_from_object: Pose


class Hit(NamedTuple):
    placed: Placed
    point_in_object: Floats
    depth: float


@dataclass(frozen=True)
class Stage:
    viewpoint: Viewpoint
    shape: Shape | None
    """The selected mesh's."""
    selected: Placed | None
    """None if the view does not show the selected object."""
    others: tuple[Placed, ...]
    is_photo: bool

    def hit(self, point: Point, placed: Placed | None) -> Hit | None:
        """Where the ray through `point` first meets the object."""
        if placed is None:
            return None
        object_from_eye = (self.viewpoint.eye_from_camera @ placed.camera_from_object).inverse()
        origin, ray = object_from_eye.translation, self.viewpoint.camera.rays(np.array(point, float))
        found = placed.shape.pick(origin, object_from_eye.rotation @ ray)
        return None if found is None else Hit(placed, found, float(np.linalg.norm(found - origin)))

    def object_at(self, point: Point) -> Placed | None:
        """The nearest one."""
        hits = [hit for placed in (self.selected, *self.others) if (hit := self.hit(point, placed))]
        return min(hits, key=lambda hit: hit.depth).placed if hits else None

    def is_click(self, pressed: Point, released: Point) -> bool:
        return bool(np.hypot(*np.subtract(pressed, released)) <= SLACK * self.viewpoint.pixel)


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    low, high = np.maximum(first.corners[0], second.corners[0]), np.minimum(first.corners[2], second.corners[2])
    shared = float(np.maximum(high - low, 0).prod())
    return shared / (first.width * first.height + second.width * second.height - shared)


def in_photo(point: Point, width: int, height: int) -> bool:
    return -0.5 <= point[0] < width - 0.5 and -0.5 <= point[1] < height - 0.5


def dragged_box(start: Point, end: Point, width: int, height: int) -> Box:
    """Cut to a photo of that size."""
    ends = np.clip([start, end], -0.5, [width - 0.5, height - 0.5])
    return Box(*ends.min(0).tolist(), *np.ptp(ends, axis=0).tolist())
