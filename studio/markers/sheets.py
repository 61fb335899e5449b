"""A marker's pose and bend together, as parameters of the optimiser."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.pose import Pose, mirrored_tilt

ORIGIN = np.zeros(3)


@dataclass(frozen=True)
class Sheets(ABC):
    """A stack, in sides of the marker. A step is one of the pose, then the bends, then the bleed."""

    camera_from_paper: Pose
    """The paper's axes are near the marker's."""
    bends: Floats
    """(n, k)"""
    bleeds: Floats
    """(n,): how many pixels white spreads into black."""

    @abstractmethod
    def shifts(self, places: Floats) -> Floats:
        """(n, m, 3): how far the bends take `splines.places_of` some points (n, m, ...), in the paper's frame."""

    @abstractmethod
    def by_bends(self, places: Floats, shifts: Floats, pulls: Floats) -> Floats:
        """(n, m, k): the derivatives of the `shifts` along `pulls` (n, m, 3)."""

    @abstractmethod
    def inverted(self) -> Floats:
        """The bends with hills for valleys."""

    def points(self, places: Floats) -> Floats:
        """(n, m, 3), in the camera's frame."""
        points = self.shifts(places)
        points[..., :2] += places[..., :2]
        return self.camera_from_paper.apply(points)

    def derivatives(self, places: Floats, points: Floats, pulls: Floats) -> Floats:
        """(n, m, 6 + k): of the `points` along `pulls` (n, m, 3) in the camera's frame, by all but the bleed."""
        rotation, arms = self.camera_from_paper.rotation, points - self.camera_from_paper.translation[:, None]
        shifts = arms @ rotation
        shifts[..., :2] -= places[..., :2]
        return np.dstack([np.cross(arms, pulls), pulls, self.by_bends(places, shifts, pulls @ rotation)])

    def mirrored(self) -> Self:
        """The sheets that look the same from afar."""
        return type(self)(mirrored_tilt(self.camera_from_paper), self.inverted(), self.bleeds)

    def moved(self, step: Floats) -> Self:
        poses = Placement(self.camera_from_paper, ORIGIN).moved(step[:, :6]).camera_from_object
        return type(self)(poses, self.bends + step[:, 6:-1], self.bleeds + step[:, -1])

    def where(self, keep: Mask, other: Self) -> Self:
        if keep.all():
            return self
        return self.joined(other)[np.arange(len(keep)) + len(keep) * ~keep]

    def joined(self, other: Self) -> Self:
        poses = Pose.stack([self.camera_from_paper, other.camera_from_paper])
        return type(self)(poses, np.vstack([self.bends, other.bends]), np.hstack([self.bleeds, other.bleeds]))

    def __getitem__(self, index: Indices) -> Self:
        return type(self)(self.camera_from_paper[index], self.bends[index], self.bleeds[index])


class Flat(Sheets):
    """With no bends."""

    def shifts(self, places: Floats) -> Floats:
        return np.zeros((*places.shape[:2], 3))

    def by_bends(self, places: Floats, shifts: Floats, pulls: Floats) -> Floats:
        return pulls[..., :0]

    def inverted(self) -> Floats:
        return self.bends


def on_bends(cost: Floats, gradient: Floats, hessian: Floats) -> Quadratic:
    """A prior on the bends alone, as one on a whole step."""
    count, size = gradient.shape
    whole = Quadratic(cost, np.zeros((count, size + 7)), np.zeros((count, size + 7, size + 7)))
    whole.gradient[:, 6:-1], whole.hessian[:, 6:-1, 6:-1] = gradient, hessian
    return whole


@dataclass(frozen=True)
class Stiffness:
    """A Gaussian prior on the bends."""

    precision: Floats
    """(k, k) or (n, k, k)"""

    def evaluate(self, parameters: Sheets) -> Quadratic:
        gradient = (self.precision @ parameters.bends[..., None])[..., 0]
        return on_bends(0.5 * (gradient * parameters.bends).sum(1), gradient, self.precision)
