"""Whether the photos contradict what the fit takes for granted. Its interval says nothing of that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.calibration.bundle import Bundle, LensPrior, Problem
from studio.calibration.fitting import USUAL_DOUBT, fit, lens_prior, settle
from studio.calibration.intrinsics import ASPECT, CENTRE, FOCAL
from studio.calibration.result import SIGMAS_ACROSS, Interval
from studio.calibration.verdict import WIDEST

CONTRADICTED = 8.0
"""A gain in cost: four standard deviations."""
OTHER_FOCAL = 0.03
"""As a share. Focusing alone changes the focal length by less."""
STRETCHED, CROPPED = 0.1, 0.3
"""Doubts of the aspect and of the principal point in an edited photo, as in the camera's vector."""


def contradiction(
    problem: Problem, best: Bundle, interval: Interval, names: Sequence[str], cropped: bool
) -> str | None:
    """What is wrong and what to do. `names` has a phrase for each view, and `cropped` is what the photos' files say."""
    return _odd_view(problem, best, names) or _edited(problem, best, interval, cropped)


def _odd_view(problem: Problem, best: Bundle, names: Sequence[str]) -> str | None:
    if len(problem.views) < 2:
        return None
    free, shared = (
        replace(lens_prior(best.camera, (best.vector[FOCAL], doubt)), mean=best.vector) for doubt in (USUAL_DOUBT, 0)
    )
    odd = []
    for view, name in zip(problem.views, names, strict=True):
        own = Bundle(best.camera, best.poses[view.index : view.index + 1], (best.modes[view.index],))
        gain, focal = _gain(Problem([replace(view, index=0, repeats=1)]), own, shared, free)
        if gain > CONTRADICTED + np.log(len(names)) and abs(np.log(focal / best.camera.fx)) > OTHER_FOCAL:
            odd.append((abs(np.log(focal / best.camera.fx)), name, focal))
    if not odd:
        return None
    _, name, focal = max(odd)
    return (
        f"By itself, {name} gives {focal:.0f} px, but all together give {best.camera.fx:.0f} px. "
        "Leave out what has another zoom, a crop or a wrong shape."
    )


def _edited(problem: Problem, best: Bundle, interval: Interval, cropped: bool) -> str | None:
    usual = lens_prior(best.camera)
    precision = usual.precision.copy()
    precision[CENTRE, CENTRE] = np.eye(2) * CROPPED**-2
    if cropped:
        freed, left = fit(problem, best, LensPrior(usual.mean, precision))
        doubt = np.sqrt(np.linalg.solve(left.hessian[0], np.eye(freed.starts[-1])[FOCAL])[FOCAL])
        if SIGMAS_ACROSS * doubt > np.log(WIDEST) or not interval[0] < freed.camera.fx < interval[1]:
            return (
                "By its EXIF the photo was cropped, and too little in it shows where the middle of the lens is. "
                "Use the photo as the camera saved it, or add photos from other angles with the same crop."
            )
    precision[ASPECT, ASPECT] = STRETCHED**-2
    gain, focal = _gain(problem, best, usual, LensPrior(usual.mean, precision))
    if gain < 2 * CONTRADICTED or interval[0] < focal < interval[1]:
        return None
    return (
        "The points fit far better if the photo was cropped or stretched, or if the object has another shape than "
        "given. Check its sizes, and use the photo as the camera saved it."
    )


def _gain(problem: Problem, start: Bundle, strict: LensPrior, loose: LensPrior) -> tuple[float, float]:
    """How much lower the cost is under the loose prior, and the focal length there.

    The noise is that of the loose fit, as the strict one takes its own misfit for noise.
    """
    problem, freed = settle(problem, start, loose)
    if abs(np.log(freed.camera.fx / start.camera.fx)) < OTHER_FOCAL / 3:
        return 0.0, freed.camera.fx
    least = problem.evaluate(freed) + loose.evaluate(freed)
    return float(fit(problem, start, strict)[1].cost[0] - least.cost[0]), freed.camera.fx
