"""How well each focal length explains the photos, with all the other unknowns integrated out.

The cost is far from quadratic in the focal length when a photo says little about it, so that one unknown is scanned.
For the others the Gaussian approximation holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.calibration.bundle import Bundle, Problem
from studio.calibration.fitting import fit, lens_prior
from studio.calibration.intrinsics import FOCAL, half_diagonal
from studio.calibration.lenses import LensKind
from studio.geometry.arrays import Floats
from studio.runtime.progress import Progress

FOCAL_RANGE = 0.25, 60.0
"""In half diagonals: from 152° to 2° across the diagonal."""
RULED_OUT = 10.0
"""The rise in cost at which the scan ends."""
FIRST_STRIDE, LONGEST_STRIDE = 0.05, 0.25
"""At most, in the focal length's logarithm."""
LOOSEST_TURN = 0.03
"""In radians. To first order a flat thing that faces the camera may tilt freely, but foreshortening soon stops it."""


class Given(NamedTuple):
    """At one focal length, for one kind of lens."""

    fitted: float
    """The cost of the best fit."""
    integrated: float
    """The negative logarithm of the evidence."""
    mean: Floats
    """Of the rest of the camera's vector, as is `covariance`."""
    covariance: Floats


@dataclass(frozen=True, eq=False)
class Slice:
    """The best fit at one focal length, and the evidence there as a quadratic in the rest of the camera's vector."""

    bundle: Bundle
    least: float
    """The cost of the best fit."""
    cost: float
    """There, without the prior."""
    volume: float
    """What integrating out the poses and modes adds to it."""
    gradient: Floats
    hessian: Floats
    follow: Sequence[Floats]
    """For each view, how a change in the rest moves its pose: (6, rest)."""
    slack: Sequence[Floats]
    """For each view, the covariance (6, 6) of its pose for a known camera."""

    def given(self, kind: LensKind) -> Given:
        offset = kind.mean - self.bundle.vector[1:]
        slope = self.gradient + self.hessian @ offset
        precision = np.eye(len(offset)) + kind.factor.T @ self.hessian @ kind.factor
        covariance = kind.factor @ np.linalg.solve(precision, kind.factor.T)
        shift = -covariance @ slope
        fitted = self.cost + 0.5 * float((self.gradient + slope) @ offset + slope @ shift)
        return Given(
            fitted, fitted + self.volume + 0.5 * np.linalg.slogdet(precision)[1], kind.mean + shift, covariance
        )


def sliced(problem: Problem, bundle: Bundle, here: Quadratic, least: float) -> Slice:
    """`here` is the problem evaluated at the bundle."""
    count = len(bundle.vector)
    gradient, hessian, cost = here.gradient[0, :count], here.hessian[0, :count, :count], float(here.cost[0])
    follow, slack, volumes = [], [], 0.0
    for view, first, last in zip(problem.views, bundle.starts, bundle.starts[1:], strict=False):
        own, across = here.hessian[0, first:last, first:last], here.hessian[0, first:last, :count]
        own = own + np.diag(1e-12 * np.diag(own) + 1e-30)
        own[:3, :3] += np.eye(3) * LOOSEST_TURN**-2 / view.repeats
        solved = np.linalg.solve(own, np.column_stack([here.gradient[0, first:last], across]))
        gradient, hessian = gradient - across.T @ solved[:, 0], hessian - across.T @ solved[:, 1:]
        # Beforehand, all places in the picture and all ratios of distance are equally likely. The rotation is only
        # fitted: integrated out, a board that was squared up to the camera would speak for a long lens.
        distance = np.linalg.norm(bundle.poses.translation[view.index])
        volume = 0.5 * np.linalg.slogdet(own[3:, 3:])[1] + 3 * np.log(distance) - 2 * bundle.vector[FOCAL]
        volumes += volume / view.repeats
        cost -= 0.5 * here.gradient[0, first:last] @ solved[:, 0]
        follow.append(-solved[:6, 2:])
        slack.append(np.linalg.inv(own)[:6, :6] / view.repeats)
    return Slice(bundle, least, cost, volumes, gradient[1:], hessian[1:, 1:], follow, slack)


def with_faint_flaws(problem: Problem, slices: Sequence[Slice]) -> list[Slice]:
    """The same slices with the faint modes set free too.

    The noise stays as it was measured without them: they would take up some of it, and the rest would seem surer.
    """
    views, places = [], []
    for view in problem.views:
        seen, count = view.observations, 0
        if seen.faint_modes is not None and seen.shape_modes is not None:
            count = seen.faint_modes.shape[2]
            seen = replace(seen, shape_modes=np.concatenate([seen.faint_modes, seen.shape_modes], axis=2))
        views.append(replace(view, observations=seen))
        places.append((count, 0))
    freed = Problem(views, problem.lines)
    bundles = [replace(each.bundle, modes=tuple(map(np.pad, each.bundle.modes, places))) for each in slices]
    return [sliced(freed, own, freed.evaluate(own), each.least) for own, each in zip(bundles, slices, strict=True)]


def scan(problem: Problem, best: Bundle, progress: Progress) -> list[Slice]:
    """Slices by rising focal length, on both sides of the best fit until the photos rule out the rest."""
    lowest, highest = np.log(np.multiply(FOCAL_RANGE, half_diagonal(best.camera)))

    def at(bundle: Bundle, focal: float) -> tuple[Slice, Quadratic]:
        progress.report("Finding the uncertainty")
        bundle, left = fit(problem, bundle, lens_prior(best.camera, (focal, 0)), steps=12)
        here = problem.evaluate(bundle)
        return sliced(problem, bundle, here, float(left.cost[0])), here

    def valley(bundle: Bundle, here: Quadratic) -> Floats:
        """The covariance of all unknowns with the focal length."""
        hessian = (here + lens_prior(best.camera).evaluate(bundle)).hessian[0]
        return np.linalg.solve(hessian + np.diag(1e-12 * np.diag(hessian) + 1e-30), np.eye(len(hessian))[FOCAL])

    middle = at(best, best.vector[FOCAL])
    slices, doubt = [middle[0]], float(np.sqrt(valley(best, problem.evaluate(best))[FOCAL]))
    for side in (-1, 1):
        (last, here), stride = middle, min(doubt * 0.7, FIRST_STRIDE)
        while last.least < min(each.least for each in slices) + RULED_OUT:
            stride = min(stride, LONGEST_STRIDE)
            focal = last.bundle.vector[FOCAL] + side * stride
            if not lowest < focal < highest:
                break
            along = valley(last.bundle, here)
            last, here = at(last.bundle.moved(along[None] * side * stride / along[FOCAL]), focal)
            slices.append(last)
            stride *= 1.3
    return sorted(slices, key=lambda each: each.bundle.camera.fx)
