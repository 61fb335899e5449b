"""The camera that is reported: only what the photos support is freed."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from studio.calibration.bundle import Bundle, Problem
from studio.calibration.fitting import fit, lens_prior
from studio.calibration.intrinsics import FOCAL, camera_of
from studio.calibration.lenses import LensKind, any_lens
from studio.calibration.posterior import QUANTILES, Posterior
from studio.calibration.profile import Slice, sliced
from studio.geometry.arrays import Mask

NARROWED = 0.5
"""A value is measured if the photos leave at most this share of the doubt about it, or rule out the usual value."""
CENTRE, TANGENTIAL = [1, 2], [5, 6]
FIRST_RADIAL = 3
"""Places in the camera's vector after the focal length."""
MANY_VIEWS = 3
NO_TAILS = 1e9
LOOSER = 4
"""Many views need less help from what is usual among lenses."""


def final_fit(problem: Problem, posterior: Posterior) -> tuple[Problem, Bundle, Mask]:
    """The fit at the median focal length, and which of the unknowns after that one are measured.

    Assumed values are zero, but for radial terms that follow from a measured one.
    """
    low, median, high = posterior.focal_at(*QUANTILES)
    focal = float(np.log(median))
    middle, kind, doubt = posterior.nearest(focal), posterior.likeliest_kind, 0.0
    measured, bundle = _measured(middle, any_lens(middle.bundle.camera)), middle.bundle
    if sum(view.observations.verified / view.repeats for view in problem.views) > MANY_VIEWS - 0.5:
        problem, bundle = _as_modelled(problem, bundle)
        kind, doubt = any_lens(bundle.camera), float(np.log(high / low))
        kind = replace(kind, factor=kind.factor * LOOSER)
        bundle = fit(problem, bundle, lens_prior(bundle.camera, (focal, doubt), kind=kind))[0]
        measured |= _measured(sliced(problem, bundle, problem.evaluate(bundle), 0), kind)
    free = measured.copy()
    radial = [index for index in range(FIRST_RADIAL, len(free)) if bundle.camera.fisheye or index not in TANGENTIAL]
    free[radial] = free[radial].any()

    def holding(own: Bundle, focal: float) -> Bundle:
        return replace(own, camera=camera_of(np.append(focal, np.where(free, own.vector[1:], 0)), own.camera))

    prior = lens_prior(bundle.camera, (focal, doubt), (np.flatnonzero(~free) + 1).tolist(), kind)
    bundle = fit(problem, holding(bundle, bundle.vector[FOCAL] if doubt else focal), prior)[0]
    return problem, holding(bundle, bundle.vector[FOCAL]), measured


def _measured(middle: Slice, kind: LensKind) -> Mask:
    _, _, mean, covariance = middle.given(kind)
    # In these units the prior is a standard normal, and a radial term is what the lower ones do not predict.
    whiten = np.linalg.inv(kind.factor)
    mean, covariance = whiten @ (mean - kind.mean), whiten @ covariance @ whiten.T
    pairs = [CENTRE] if middle.bundle.camera.fisheye else [CENTRE, TANGENTIAL]
    measured = np.zeros(len(mean), bool)
    for group in [[index] for index in range(len(mean))] + pairs:
        doubt = covariance[np.ix_(group, group)]
        distinct = mean[group] @ np.linalg.solve(doubt, mean[group]) > chdtri(len(group), 0.05)
        measured[group] = distinct or np.diag(doubt).mean() < NARROWED**2
    return measured


def _as_modelled(problem: Problem, bundle: Bundle) -> tuple[Problem, Bundle]:
    """Plain least squares on boards that are taken as flat and true.

    Over many views their flaws average out, and the camera then agrees with what other tools make of the same photos.
    """
    noise = np.sqrt(np.mean([view.sigma**2 / view.weight for view in problem.views if view.observations.verified]))
    views = [
        replace(view, observations=replace(view.observations, shape_modes=None), sigma=noise, weight=1, tails=NO_TAILS)
        if view.observations.verified
        else view
        for view in problem.views
    ]
    modes = tuple(own[len(own) - view.mode_count :] for own, view in zip(bundle.modes, views, strict=True))
    return Problem(views, problem.lines), replace(bundle, modes=modes)
