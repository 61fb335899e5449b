"""Boards and point pairs: things whose points are known before the camera is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import eval_legendre

from studio.calibration.board import Board
from studio.calibration.fitting import bundled, fit, lens_prior, poses_of
from studio.calibration.intrinsics import half_diagonal
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair, pair_arrays
from studio.geometry.pose import Pose
from studio.pose.pnp import pose_from_pairs

WARP, MISPRINT = 0.002, 0.001
"""How far a sheet is from flat, and its print from true, as shares of its size."""
UNEVEN = 0.0005
"""How far parts of a print are shifted against each other, as by uneven feed or damp, as a share of its size."""
CORNER_NOISE = 0.2
"""In pixels."""
CLICK_NOISE = 1 / 800
"""As a share of half the photo's diagonal, and a pixel at least."""
SAME_CLICK = 5.0
"""In pixels. Farther apart, one of two pairs of a point is a mistake, which the fit is left to find."""
TRIAL_FOCALS = (0.6, 1.5, 4.0)
"""In half diagonals."""


@dataclass(frozen=True)
class PointSight:
    observations: Observations
    stages = 1

    def start(self, camera: Camera) -> tuple[Camera, Pose]:
        seen = replace(self.observations, shape_modes=None, sigma=half_diagonal(camera) / 200)
        tried = []
        for focal in TRIAL_FOCALS:
            guess = Camera.centred(focal * half_diagonal(camera), camera.width, camera.height, fisheye=camera.fisheye)
            problem, bundle = bundled(guess, [self.pose(guess)], [seen])
            bundle, left = fit(problem, bundle, lens_prior(guess), steps=12)
            tried.append((float(left.cost[0]), bundle.camera, poses_of(problem, bundle)[0]))
        return min(tried, key=lambda trial: trial[0])[1:]

    def pose(self, camera: Camera) -> Pose:
        seen = self.observations
        return pose_from_pairs([PointPair(*pair) for pair in zip(seen.points, seen.pixels, strict=True)], camera)

    def measure(self, camera: Camera, camera_from_object: Pose, stage: int) -> Observations:
        return self.observations


def board_sight(board: Board, indices: Indices, pixels: Floats) -> PointSight:
    """No print is quite true to scale, and no sheet quite flat."""
    low, high = board.corners[[0, -1], :2]
    half = float(np.linalg.norm(high - low)) / 2
    offsets = board.corners[indices, :2] - (low + high) / 2
    x, y = (offsets / half).T
    zero = np.zeros_like(x)
    modes = [(zero, zero, WARP * x**power * y ** (order - power)) for order in (2, 3) for power in range(order + 1)]
    modes += [(MISPRINT * x, -MISPRINT * y, zero), (MISPRINT * y, MISPRINT * x, zero)]
    row, column = np.divmod(indices, board.columns)
    clusters = row // 2 * board.columns + column // 2
    return PointSight(
        Observations(
            board.corners[indices],
            pixels,
            CORNER_NOISE,
            shape_modes=half * np.transpose(modes),
            clusters=clusters,
            verified=True,
            faint_modes=UNEVEN * half * _ripples(2 * offsets / (high - low)),
        )
    )


def _ripples(places: Floats) -> Floats:
    """(n, 3, 14): smooth shifts within the sheet, of at most 1, at places (n, 2) from −1 to 1."""
    degrees = [(power, order - power) for order in (2, 3) for power in range(order + 1)]
    return np.kron(eval_legendre(degrees, places[:, None]).prod(2)[:, None], np.eye(3, 2))


def once_each(pairs: Sequence[PointPair]) -> list[PointPair]:
    """A point that is listed again has the same errors, so its first pair stands for all that are close to it."""
    kept: dict[tuple[float, ...], list[PointPair]] = {}
    for pair in pairs:
        earlier = kept.setdefault(tuple(pair.point_in_object), [])
        if all(math.dist(pair.pixel, other.pixel) > SAME_CLICK for other in earlier):
            earlier.append(pair)
    return [pair for own in kept.values() for pair in own]


def pair_sight(pairs: Sequence[PointPair], camera: Camera) -> PointSight:
    return PointSight(Observations(*pair_arrays(pairs), max(CLICK_NOISE * half_diagonal(camera), 1)))
