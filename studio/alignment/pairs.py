"""The cue of point pairs that the user has clicked."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats


@dataclass(frozen=True)
class PairCue:
    """The squared angles, to first order, between the points and their rays."""

    points_in_object: Floats
    """(k, 3)"""
    rays: Floats
    """(k, 3), in the frame of the poses."""
    sigma: float
    """In radians."""

    def evaluate(self, parameters: Placement) -> Quadratic:
        points = parameters.camera_from_object.apply(self.points_in_object)
        depths = np.maximum(points[..., 2:], 1e-6)
        plane = points[..., :2] / depths
        residuals = (plane - self.rays[:, :2] / self.rays[:, 2:]) / self.sigma
        by_shift = (np.eye(2, 3) - plane[..., None] * [0, 0, 1]) / (self.sigma * depths[..., None])
        by_turn = np.cross((points - parameters.pivots_in_camera[:, None])[:, :, None], by_shift)
        jacobians = np.concatenate([by_turn, by_shift], axis=-1)
        return Quadratic(
            0.5 * (residuals**2).sum((1, 2)),
            np.einsum("nkip,nki->np", jacobians, residuals),
            np.einsum("nkip,nkiq->npq", jacobians, jacobians),
        )
