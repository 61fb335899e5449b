"""Fitting a bundle, and learning from its residuals how noisy the observations are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from studio.alignment.optimiser import HELD, Quadratic, minimise
from studio.calibration.bundle import TAILS, Bundle, LensPrior, LineCue, Problem, ViewCue
from studio.calibration.intrinsics import half_diagonal, vector_of
from studio.calibration.lenses import LensKind, any_lens
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

USUAL_FOCAL, USUAL_DOUBT = 1.5, 0.6
"""Of cameras at large: the focal length in half diagonals, and the standard deviation of its logarithm."""
PRIOR_POINTS = 4
"""The expected noise counts as much as this many residuals."""
LEAST_NOISE = 0.1
"""As a share of the expected noise."""
LINE_PIECES = 6
"""A traced edge counts as this many independent points, as no real edge is quite straight."""


def bundled(
    camera: Camera, poses: Sequence[Pose], observations: Sequence[Observations], lines: Sequence[LineCue] = ()
) -> tuple[Problem, Bundle]:
    """The problem of one set of observations for each `camera_from_object`, and its start."""
    views = [ViewCue.of(seen, index) for index, seen in enumerate(observations)]
    centred = [Pose(pose.rotation, pose.apply(view.middle)) for pose, view in zip(poses, views, strict=True)]
    modes = tuple(np.zeros(view.mode_count) for view in views)
    return Problem(views, lines), Bundle(camera, Pose.stack(centred), modes)


def poses_of(problem: Problem, bundle: Bundle) -> list[Pose]:
    """Each view's `camera_from_object`."""
    return [view.uncentred(bundle.poses[view.index]) for view in problem.views]


def usual_focal(camera: Camera) -> tuple[float, float]:
    """The mean and the standard deviation of the focal length's logarithm, when nothing else is known."""
    return float(np.log((0.7 if camera.fisheye else USUAL_FOCAL) * half_diagonal(camera))), USUAL_DOUBT


def first_guess(focal_px: float | None, width: int, height: int, *, fisheye: bool = False) -> Camera:
    """A centred camera with this focal length, or else with the usual one."""
    if focal_px is None:
        focal_px = float(np.exp(usual_focal(Camera.centred(1, width, height, fisheye=fisheye))[0]))
    return Camera.centred(focal_px, width, height, fisheye=fisheye)


def lens_prior(
    camera: Camera, focal: tuple[float, float] | None = None, held: Sequence[int] = (), kind: LensKind | None = None
) -> LensPrior:
    """`focal` is as from `usual_focal`, and a deviation of zero holds it. The `held` unknowns stay at zero."""
    (middle, doubt), kind, held = focal or usual_focal(camera), kind or any_lens(camera), list(held)
    mean = np.append(middle, kind.mean)
    precision = block_diag(doubt**-2 if doubt else HELD, np.linalg.inv(kind.covariance))
    mean[held], precision[held, held] = 0, HELD
    return LensPrior(mean, precision)


def held_lens(camera: Camera) -> LensPrior:
    """Leaves only the poses free."""
    vector = vector_of(camera)
    return LensPrior(vector, HELD * np.eye(len(vector)))


def fit(problem: Problem, bundle: Bundle, prior: LensPrior, steps: int = 30) -> tuple[Bundle, Quadratic]:
    return minimise([problem, prior], bundle, steps=steps, enough=2e-3)


def settle(problem: Problem, bundle: Bundle, prior: LensPrior | None = None, rounds: int = 3) -> tuple[Problem, Bundle]:
    """Fit all unknowns under a `prior`, or else the usual one, by turns with the noise."""
    for _ in range(rounds):
        bundle = fit(problem, bundle, prior or lens_prior(bundle.camera))[0]
        before, problem = problem, with_measured_noise(problem, bundle)
        if all(0.8 < new.sigma / old.sigma < 1.25 for new, old in zip(problem.views, before.views, strict=True)):
            break
    return problem, fit(problem, bundle, prior or lens_prior(bundle.camera))[0]


def with_measured_noise(problem: Problem, bundle: Bundle) -> Problem:
    views, shared = [], min(len(bundle.vector), 4) / len(problem.views)
    for view in problem.views:
        seen, errors = view.observations, view.linearised(bundle)[0]
        whitening = np.broadcast_to(np.eye(2), (len(errors), 2, 2)) if seen.whitening is None else seen.whitening
        ranks = whitening.any(2).sum(1)
        sigma, trust = _noise(errors, ranks, 6 + shared + view.mode_count / 2, seen.sigma)
        overlap = 1.0 if seen.clusters is None else _shared_error(errors / sigma, trust, whitening, seen.clusters)
        views.append(replace(view, sigma=sigma, weight=1 / overlap))
    lines = []
    for line in problem.lines:
        errors = line.linearised(bundle.camera)[0]
        sigma = _noise(errors, np.ones(len(errors)), 3, 0.3)[0]
        lines.append(replace(line, sigma=sigma, weight=min(LINE_PIECES / len(errors), 1)))
    return Problem(views, lines)


def _noise(errors: Floats, ranks: Floats | Indices, fitted: float, expected: float) -> tuple[float, Floats]:
    """The scale of Student's t for errors (n, k) of which `ranks` (n,) are real, and each one's weight."""
    squares = (errors * errors).sum(1)
    freedom, variance = max(ranks.sum() - fitted, 0), expected**2
    for _ in range(12):
        trust = (TAILS + ranks) / (TAILS + squares / variance)
        variance = (trust @ squares + PRIOR_POINTS * expected**2) / (freedom + PRIOR_POINTS)
    return max(float(np.sqrt(variance)), LEAST_NOISE * expected), trust


def _shared_error(errors: Floats, trust: Floats, whitening: Floats, clusters: Indices) -> float:
    """How many times more the clusters are shifted as wholes than independent errors would shift them."""
    numbers = np.unique(clusters, return_inverse=True)[1]
    pulls, stiffness = np.zeros((numbers.max() + 1, 2)), np.zeros((numbers.max() + 1, 2, 2))
    np.add.at(pulls, numbers, np.einsum("n,nij,ni->nj", trust, whitening, errors))
    np.add.at(stiffness, numbers, np.einsum("n,nij,nik->njk", trust, whitening, whitening))
    give = np.linalg.pinv(stiffness, rtol=0.02, hermitian=True)
    freedom = np.einsum("cij,cji->", give, stiffness)
    return max(float(np.einsum("ci,cij,cj->", pulls, give, pulls) / max(freedom - 7, freedom / 3)), 1.0)
