"""One object in several views whose relative poses are known up to scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from studio.alignment.optimiser import Cue, Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, Mask
from studio.geometry.pose import Pose


@dataclass(frozen=True)
class ScaledPlacement:
    """Poses in a reference camera, and the scale of the other views. A step is a `Placement`'s, then log scale."""

    placement: Placement
    scale: Floats
    """(n,), in metres per unit of the views' translations."""

    def moved(self, step: Floats) -> "ScaledPlacement":
        return ScaledPlacement(self.placement.moved(step[:, :6]), self.scale * np.exp(step[:, 6]))

    def where(self, keep: Mask, other: "ScaledPlacement") -> "ScaledPlacement":
        return ScaledPlacement(self.placement.where(keep, other.placement), np.where(keep, self.scale, other.scale))

    def seen_from(self, view_from_reference: Pose) -> Placement:
        """The poses in a view whose translation is not yet scaled."""
        turned = Pose.from_rotation(view_from_reference.rotation) @ self.placement.camera_from_object
        shift = self.scale[:, None] * view_from_reference.translation
        return Placement(Pose(turned.rotation, turned.translation + shift), self.placement.pivot)


@dataclass(frozen=True)
class ViewCues:
    """The cues of one view, as a cue on the shared parameters."""

    view_from_reference: Pose
    cues: Sequence[Cue[Placement]]

    def evaluate(self, parameters: ScaledPlacement) -> Quadratic:
        placement = parameters.seen_from(self.view_from_reference)
        own = reduce(add, (cue.evaluate(placement) for cue in self.cues))
        jacobian = np.zeros((len(parameters.scale), 6, 7))
        jacobian[:, :3, :3] = jacobian[:, 3:, 3:6] = self.view_from_reference.rotation
        jacobian[:, 3:, 6] = parameters.scale[:, None] * self.view_from_reference.translation
        hessian = jacobian.swapaxes(1, 2) @ own.hessian @ jacobian
        return Quadratic(own.cost, np.einsum("ni,nip->np", own.gradient, jacobian), hessian)


@dataclass(frozen=True)
class ScalePrior:
    """A Gaussian pull of the scale's logarithm towards that of `mean` (n,)."""

    mean: Floats
    sigma: float

    def evaluate(self, parameters: ScaledPlacement) -> Quadratic:
        residual, slope = np.log(parameters.scale / self.mean) / self.sigma, np.eye(7)[6] / self.sigma
        hessian = np.tile(np.outer(slope, slope), (len(residual), 1, 1))
        return Quadratic(0.5 * residual**2, residual[:, None] * slope, hessian)
