"""Poses as parameters of the optimiser."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.geometry.arrays import Floats, Mask
from studio.geometry.pose import Pose, about_centre


@dataclass(frozen=True)
class Placement:
    """A stack of poses. A step is a rotation vector about the pivot, then a translation, both in the camera's frame."""

    camera_from_object: Pose
    pivot: Floats
    """(3,), in the object's frame."""

    @cached_property
    def pivots_in_camera(self) -> Floats:
        return self.camera_from_object.apply(self.pivot)

    def moved(self, step: Floats) -> "Placement":
        rotation = _rodrigues(step[:, :3]) @ self.camera_from_object.rotation
        return Placement(about_centre(rotation, self.pivots_in_camera + step[:, 3:], self.pivot), self.pivot)

    def where(self, keep: Mask, other: "Placement") -> "Placement":
        mine, theirs = self.camera_from_object, other.camera_from_object
        rotation = np.where(keep[:, None, None], mine.rotation, theirs.rotation)
        return Placement(Pose(rotation, np.where(keep[:, None], mine.translation, theirs.translation)), self.pivot)

    def step_from(self, other: "Placement") -> Floats:
        """The step (n, 6) that moves `other` here."""
        turn = self.camera_from_object.rotation @ other.camera_from_object.rotation.swapaxes(1, 2)
        return np.hstack([_rodrigues(turn)[..., 0], self.pivots_in_camera - other.pivots_in_camera])


@dataclass(frozen=True)
class PosePrior:
    """A Gaussian pull towards `mean`."""

    mean: Placement
    sigmas: Floats
    """(n, 6), in the units of a step."""

    def evaluate(self, parameters: Placement) -> Quadratic:
        step, precision = parameters.step_from(self.mean), self.sigmas**-2
        return Quadratic(0.5 * (precision * step**2).sum(1), precision * step, precision[:, :, None] * np.eye(6))


def _rodrigues(turns: Floats) -> Floats:
    """Rotation vectors (n, 3) to matrices, or matrices to vectors (n, 3, 1). SciPy's set-up would outlast the work."""
    return np.array([cv2.Rodrigues(each)[0] for each in turns])
