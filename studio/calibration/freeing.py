"""The camera that is reported: only what the photos support is freed."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from studio.calibration.bundle import Bundle, Problem
from studio.calibration.fitting import fit, lens_prior, with_measured_noise
from studio.calibration.intrinsics import camera_of
from studio.calibration.lenses import any_lens
from studio.calibration.posterior import Posterior
from studio.geometry.arrays import Mask

NARROWED = 0.5
"""A value is measured if the photos leave at most this share of the doubt about it, or rule out the usual value."""
CENTRE, TANGENTIAL = [1, 2], [5, 6]
FIRST_RADIAL = 3
"""Places in the camera's vector after the focal length."""
MANY_VIEWS = 3


def measured_unknowns(posterior: Posterior) -> Mask:
    """For each unknown after the focal length."""
    middle = posterior.nearest(float(posterior.focal_at(0.5)[0]))
    kind = any_lens(middle.bundle.camera)
    _, mean, covariance = middle.given(kind)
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


def final_fit(problem: Problem, posterior: Posterior, measured: Mask) -> tuple[Problem, Bundle]:
    """At the median focal length. Assumed values are zero, but for radial terms that follow from a measured k1."""
    focal = float(posterior.focal_at(0.5)[0])
    bundle = posterior.nearest(focal).bundle
    free = measured.copy()
    radial = [index for index in range(FIRST_RADIAL, len(free)) if bundle.camera.fisheye or index not in TANGENTIAL]
    free[radial] = free[radial].any()
    held, kind, doubt = (np.flatnonzero(~free) + 1).tolist(), posterior.likeliest_kind, 0.0
    vector = np.append(np.log(focal), bundle.vector[1:] * free)
    bundle = replace(bundle, camera=camera_of(vector, bundle.camera))
    if sum(1 / view.repeats for view in problem.views) > MANY_VIEWS - 0.5:
        # Over many views an object's flaws average out, and other tools, which take it as true, get the same camera.
        views = [replace(view, observations=replace(view.observations, shape_modes=None)) for view in problem.views]
        modes = tuple(own[len(own) - view.mode_count :] for own, view in zip(bundle.modes, views, strict=True))
        problem, bundle = Problem(views, problem.lines), replace(bundle, modes=modes)
        kind, doubt = any_lens(bundle.camera), float(np.log(np.divide(*posterior.focal_at(0.975, 0.025))))
        for _ in range(2):
            bundle = fit(problem, bundle, lens_prior(bundle.camera, (np.log(focal), doubt), held, kind))[0]
            problem = with_measured_noise(problem, bundle)
    bundle = fit(problem, bundle, lens_prior(bundle.camera, (np.log(focal), doubt), held, kind))[0]
    vector = bundle.vector * np.append(True, free)
    return problem, replace(bundle, camera=camera_of(vector, bundle.camera))
