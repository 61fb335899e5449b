"""How a view maps the venue to the screen, so that one set of tools and marks serves the plan and the 3D view."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.gui.stage import Point, Viewpoint

FAR_ABOVE = 1e5


class Eye(Protocol):
    is_plan: ClassVar[bool]

    def project(self, points: Floats) -> Floats:
        """Screen pixels (..., 2) of points (..., 3) in the venue's frame. NaN behind the eye."""

    def ray(self, pixel: Point) -> tuple[Floats, Floats]:
        """A point (3,) in the venue's frame, and a unit direction."""

    def pixel_at(self, points: Floats) -> Floats | float:
        """The size (...) of a screen pixel at points (..., 3), in metres."""


@dataclass(frozen=True)
class PlanEye:
    is_plan: ClassVar[bool] = True
    corner: Point
    """The venue's x and y at the top left of the view."""
    pixel: float

    def project(self, points: Floats) -> Floats:
        return (points[..., :2] - self.corner) / [self.pixel, -self.pixel]

    def ray(self, pixel: Point) -> tuple[Floats, Floats]:
        place = np.multiply(pixel, [self.pixel, -self.pixel]) + self.corner
        return np.append(place, FAR_ABOVE), np.array([0, 0, -1.0])

    def pixel_at(self, points: Floats) -> float:
        return self.pixel


@dataclass(frozen=True, eq=False)
class OrbitEye:
    is_plan: ClassVar[bool] = False
    viewpoint: Viewpoint
    origin: Floats
    """Of the viewpoint's scene, in the venue's frame."""

    def project(self, points: Floats) -> Floats:
        return self.viewpoint.project(points - self.origin)

    def ray(self, pixel: Point) -> tuple[Floats, Floats]:
        scene_from_eye = self.viewpoint.eye_from_camera.inverse()
        direction = scene_from_eye.rotation @ self.viewpoint.camera.rays(np.array(pixel, float))
        return scene_from_eye.translation + self.origin, normalised(direction)

    def pixel_at(self, points: Floats) -> Floats:
        return np.abs(self.viewpoint.eye_from_camera.apply(points - self.origin)[..., 2]) / self.viewpoint.camera.fy


def on_level(eye: Eye, pixel: Point, z: float) -> Floats | None:
    """The point (3,) of a horizontal plane that is seen at this pixel. None if it is too near the horizon."""
    start, direction = eye.ray(pixel)
    if abs(direction[2]) < 0.02 or (distance := (z - start[2]) / direction[2]) < 0:
        return None
    return np.append((start + distance * direction)[:2], z)


def on_upright(eye: Eye, pixel: Point, through: Floats) -> float:
    """The z at which the pixel's ray passes nearest to the vertical line through a point (3,)."""
    start, direction = eye.ray(pixel)
    across = max(float(direction[:2] @ direction[:2]), 1e-4)
    return float(start[2] + direction[2] * ((through - start)[:2] @ direction[:2]) / across)
