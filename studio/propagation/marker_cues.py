"""Markers' measured poses as cues on one camera, and on all cameras and markers at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studio.alignment.optimiser import HELD, OneProblem, Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.pose import Pose, step_at

TAILS = 6.0
"""The degrees of freedom of the Student's t distribution that a pose's errors are taken to follow."""
ORIGIN = np.zeros(3)


def misfits(predicted: Pose, measured: Pose) -> Floats:
    """(..., 6): the turn about the marker and the shift, in the camera's frame, between stacks that broadcast."""
    shape = predicted.translation.shape[:-1]
    spread = Pose(
        np.broadcast_to(measured.rotation, (*shape, 3, 3)), np.broadcast_to(measured.translation, (*shape, 3))
    )
    first, second = (Placement(Pose.stack([each]), ORIGIN) for each in (predicted, spread))
    return first.step_from(second).reshape(*shape, 6)


def turning(rotation: Floats) -> Floats:
    """(..., 6, 6): takes a turn and a shift to other axes."""
    both = np.zeros((*rotation.shape[:-2], 6, 6))
    both[..., :3, :3] = both[..., 3:, 3:] = rotation
    return both


def whitening_of(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance))


def _best(squares: Floats, groups: Indices) -> Mask:
    """Along the last axis, the least of each group."""
    chosen = np.zeros(squares.shape, bool)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        np.put_along_axis(chosen, members[squares[..., members].argmin(-1)][..., None], True, -1)
    return chosen


def _robust(squares: Floats) -> tuple[Floats, Floats]:
    """The costs of squared errors, and their weights."""
    return (TAILS + 6) / 2 * np.log1p(squares / TAILS), (TAILS + 6) / (TAILS + squares)


@dataclass(frozen=True, eq=False)
class Resection:
    """For h guesses of one camera, p pairs of a marker's pose in the world and in the photo.

    Of the pairs with one id only the best counts, which chooses among twins.
    """

    world_from_marker: Pose
    camera_from_marker: Pose
    ids: Indices
    whitening: Floats
    """(h, p, 6, 6)"""
    gate: float | None = None
    """With one, errors are Gaussian up to this square, and beyond it pull no more."""

    def agreeing(self, cameras: Placement) -> Mask:
        """(h, p)"""
        squares = (self._linearised(cameras)[0] ** 2).sum(2)
        return _best(squares, self.ids) & (squares < (self.gate or np.inf))

    def evaluate(self, parameters: Placement) -> Quadratic:
        errors, jacobian = self._linearised(parameters)
        squares = (errors**2).sum(2)
        costs, weights = (np.minimum(squares, self.gate) / 2, squares < self.gate) if self.gate else _robust(squares)
        chosen = _best(squares, self.ids)
        rows = (jacobian * (weights * chosen)[..., None, None]).reshape(len(errors), -1, 6).swapaxes(1, 2)
        gradient = (rows @ errors.reshape(len(errors), -1, 1))[..., 0]
        return Quadratic((costs * chosen).sum(1), gradient, rows @ jacobian.reshape(len(errors), -1, 6))

    def _linearised(self, cameras: Placement) -> tuple[Floats, Floats]:
        predicted = cameras.camera_from_object[:, None] @ self.world_from_marker
        errors = (self.whitening @ misfits(predicted, self.camera_from_marker)[..., None])[..., 0]
        return errors, self.whitening @ step_at(predicted.translation - cameras.pivots_in_camera[:, None])


@dataclass(frozen=True, eq=False)
class Arrangement(OneProblem):
    """A step has six values for each camera, and then for each marker."""

    poses: Placement
    """Each `camera_from_world`, then each `world_from_marker`."""

    def moved(self, step: Floats) -> "Arrangement":
        return Arrangement(self.poses.moved(step.reshape(-1, 6)))


@dataclass(frozen=True, eq=False)
class Sightings:
    """All measured poses. Those of one marker in one photo are twins, of which the best counts. Camera 0 is held."""

    places: Indices
    """(n, 2): the camera's and the marker's place in the arrangement."""
    camera_from_marker: Pose
    whitening: Floats
    """(n, 6, 6)"""

    @staticmethod
    def of(places: Sequence[tuple[int, int]], poses: Sequence[Pose], covariances: Sequence[Floats]) -> "Sightings":
        return Sightings(np.array(places), Pose.stack(poses), whitening_of(np.array(covariances)))

    def evaluate(self, parameters: Arrangement) -> Quadratic:
        poses = parameters.poses.camera_from_object
        cameras, size = poses[self.places[:, 0]], 6 * len(poses)
        predicted = cameras @ poses[self.places[:, 1]]
        errors = (self.whitening @ misfits(predicted, self.camera_from_marker)[..., None])[..., 0]
        both = [step_at(predicted.translation - cameras.translation), turning(cameras.rotation)]
        jacobian, squares = self.whitening @ np.concatenate(both, axis=2), (errors**2).sum(1)
        (costs, weights), chosen = _robust(squares), _best(squares, self.places[:, 0] * len(poses) + self.places[:, 1])
        rows = (jacobian * (weights * chosen)[:, None, None]).swapaxes(1, 2)
        columns = (6 * self.places[..., None] + np.arange(6)).reshape(-1, 12)
        gradient, hessian = np.zeros(size), np.diag(HELD * (np.arange(size) < 6))
        np.add.at(gradient, columns, (rows @ errors[..., None])[..., 0])
        np.add.at(hessian, (columns[:, :, None], columns[:, None]), rows @ jacobian)
        return Quadratic(np.array([costs @ chosen]), gradient[None], hessian[None])
