"""What the photos and the priors together say of the camera."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.special import logsumexp

from studio.calibration.bundle import Problem
from studio.calibration.fitting import usual_focal
from studio.calibration.intrinsics import FOCAL
from studio.calibration.lenses import ASKEW, LensKind, lens_kinds
from studio.calibration.prior import FocalPrior
from studio.calibration.profile import Slice, with_faint_flaws
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera

SAMPLES = 4001
DRAWS = 2000
QUANTILES = 0.025, 0.5, 0.975
"""An interval's lower end, the median, and its upper end."""
BEST_FIT_ODDS = 1 / 3
"""Integrating rewards a focal length under which flaws would not show, so a flawless board speaks for a long lens.

That rests on the priors alone. These odds go to the plain best fit at each focal length, which has no such leaning.
"""
WRONG_PRIOR = 0.03
"""The chance that EXIF or a datasheet does not describe the photo, as after cropping."""


@dataclass(frozen=True, eq=False)
class Draws:
    """Cameras and poses that could be the true ones, each as likely as the next."""

    vectors: Floats
    """(DRAWS, p)"""
    positions: Floats
    """(views, DRAWS, 3): the camera's, from the middle of each view's points, in the object's axes."""
    rotations: Floats
    """(views, DRAWS, 3, 3): of `camera_from_object`, to first order, so not quite orthonormal."""


@dataclass(frozen=True, eq=False)
class Posterior:
    slices: list[Slice]
    prior: FocalPrior | None = None

    @cached_property
    def kinds(self) -> list[LensKind]:
        return lens_kinds(self._best)

    @cached_property
    def scanned(self) -> Floats:
        """The logarithm of each slice's focal length."""
        return np.array([each.bundle.vector[FOCAL] for each in self.slices])

    @cached_property
    def focals(self) -> Floats:
        """Logarithms, evenly spaced."""
        return np.linspace(self.scanned[0], self.scanned[-1], SAMPLES)

    @cached_property
    def evidence(self) -> Floats:
        """(kinds, SAMPLES): the logarithm of the chance of each kind of lens and of the photos, by focal length."""
        costs = [[each.given(kind)[:2] for each in self.slices] for kind in self.kinds]
        fitted, integrated = -Akima1DInterpolator(self.scanned, costs, axis=1)(self.focals).transpose(2, 0, 1)
        fitted += logsumexp(integrated + self.usual, 1, keepdims=True) - logsumexp(
            fitted + self.usual, 1, keepdims=True
        )
        return np.logaddexp(integrated, fitted + np.log(BEST_FIT_ODDS)) + np.log([[kind.share] for kind in self.kinds])

    @cached_property
    def chances(self) -> Floats:
        """(kinds, SAMPLES), with a sum of 1."""
        belief = self.usual
        if self.prior:
            told = _bell(self.focals, np.log(self.prior.focal_px), self.prior.doubt)
            belief = np.logaddexp(belief + np.log(WRONG_PRIOR), told)
        joint = self.evidence + belief
        return np.exp(joint - logsumexp(joint))

    @property
    def likeliest_kind(self) -> LensKind:
        return self.kinds[int(self.chances.sum(1).argmax())]

    def focal_at(self, *shares: float) -> Floats:
        """The quantiles of the focal length, in pixels."""
        return np.exp(np.interp(shares, self.chances.sum(0).cumsum(), self.focals))

    def nearest(self, focal: float) -> Slice:
        """To the logarithm of a focal length."""
        return self.slices[int(np.abs(self.scanned - focal).argmin())]

    def draws(self, problem: Problem, generator: np.random.Generator) -> Draws:
        """At each focal length, the rest also allows for what passes for a shift of the principal point.

        That is a board's faint flaws and a lens that sits askew. One photo cannot measure either.
        """
        slices = with_faint_flaws(problem, self.slices)
        given = [[each.given(kind) for each in slices] for kind in lens_kinds(self._best, ASKEW)]
        kinds, places = np.divmod(generator.choice(self.chances.size, DRAWS, p=self.chances.ravel()), SAMPLES)
        upper = np.searchsorted(self.scanned, self.focals[places]).clip(1, len(self.slices) - 1)
        between = ((self.focals[places] - self.scanned[upper - 1]) / np.diff(self.scanned)[upper - 1])[:, None]
        means, covariances = (np.array([[each[part] for each in row] for row in given]) for part in (2, 3))
        roots, noise = _root(covariances), generator.standard_normal((DRAWS, means.shape[2], 1))
        shakes = generator.standard_normal((DRAWS, 6, 1))
        rest, stands = np.zeros(noise.shape[:2]), np.zeros((len(self.slices[0].follow), DRAWS, 4, 3))
        # A draw between two slices blends the same draw on each.
        for index, share in ((upper - 1, 1 - between), (upper, between)):
            drawn = means[kinds, index] + (roots[kinds, index] @ noise)[..., 0]
            rest += share * drawn
            for number in np.unique(index):
                own = index == number
                stands[:, own] += share[own, None] * _stands(slices[number], drawn[own], shakes[own])
        return Draws(np.column_stack([self.focals[places], rest]), stands[:, :, 3], stands[:, :, :3])

    @cached_property
    def usual(self) -> Floats:
        """(SAMPLES,): the logarithm of how common each focal length is among cameras."""
        return _bell(self.focals, *usual_focal(self.slices[0].bundle.camera))

    @property
    def _best(self) -> Camera:
        return min(self.slices, key=lambda each: each.least).bundle.camera


def _bell(values: Floats, mean: float, sigma: float) -> Floats:
    return -0.5 * ((values - mean) / sigma) ** 2 - np.log(sigma)


def _root(covariances: Floats) -> Floats:
    """Symmetric square roots, which unlike Cholesky's exist for the singular ones too."""
    variances, axes = np.linalg.eigh(covariances)
    return axes * np.sqrt(variances.clip(0))[..., None, :] @ axes.swapaxes(-1, -2)


def _stands(at: Slice, rests: Floats, shakes: Floats) -> Floats:
    """(views, n, 4, 3): as rows, the camera's three axes and its position, in the object's axes.

    For cameras (n, rest) and standard normal errors (n, 6, 1) of the poses.
    """
    poses, change = at.bundle.poses, (rests - at.bundle.vector[1:]).T
    steps = (np.array(at.follow) @ change + _root(np.array(at.slack)) @ shakes[..., 0].T).swapaxes(1, 2)
    middles = poses.translation[:, None]
    axes = np.eye(3) - np.cross(steps[..., None, :3], np.eye(3))
    centres = -(middles + steps[..., 3:] - np.cross(steps[..., :3], middles))
    return np.concatenate([axes, centres[..., None, :]], axis=2) @ poses.rotation[:, None]
