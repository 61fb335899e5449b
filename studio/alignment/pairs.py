"""The cue of point pairs that the user has clicked, or that were matched."""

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
    huber: bool = False
    """Whether the cost of a miss beyond `sigma` grows only linearly."""

    def evaluate(self, parameters: Placement) -> Quadratic:
        points = parameters.camera_from_object.apply(self.points_in_object)
        depths = np.maximum(points[..., 2:], 1e-6)
        plane = points[..., :2] / depths
        residuals = (plane - self.rays[:, :2] / self.rays[:, 2:]) / self.sigma
        by_shift = (np.eye(2, 3) - plane[..., None] * [0, 0, 1]) / (self.sigma * depths[..., None])
        by_turn = np.cross((points - parameters.pivots_in_camera[:, None])[:, :, None], by_shift)
        jacobians = np.concatenate([by_turn, by_shift], axis=-1)
        squares = (residuals**2).sum(2)
        beyond = np.sqrt(np.maximum(squares, 1)) if self.huber else np.ones_like(squares)
        weighted = (jacobians / beyond[..., None, None]).reshape(len(points), -1, 6).swapaxes(1, 2)
        return Quadratic(
            (0.5 * (squares / beyond + beyond - 1)).sum(1),
            (weighted @ residuals.reshape(len(points), -1, 1))[..., 0],
            weighted @ jacobians.reshape(len(points), -1, 6),
        )
