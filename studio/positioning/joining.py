"""The camera's pose in the venue from several landmarks at once.

The bundle has a view for each landmark, as in a calibration, and a last one with no observations: the venue's own. A
cue ties each landmark's pose to that, as tightly as the landmark's place is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import chdtri

from studio.alignment.optimiser import Quadratic, minimise
from studio.calibration.bundle import Bundle
from studio.calibration.fitting import bundled, fit
from studio.calibration.intrinsics import FOCAL
from studio.geometry.arrays import Floats, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, step_at
from studio.geometry.symmetry import Axis
from studio.positioning.focal import Belief
from studio.positioning.landmarks import Landmark
from studio.positioning.seeing import Seen, problem_of

LEAST_DOUBT = 1e-4
"""In metres and in radians. A stiffer tie would only slow the fit."""
FREE_TURN = 0.3
"""In radians: the doubt about an axis of continuous symmetry."""
FALSE_ALARM = 1e-4
"""The chance that landmarks which stand where they should are taken to contradict one another."""


@dataclass(frozen=True, eq=False)
class Match:
    """The guess that something seen is this landmark."""

    seen: Seen
    index: int
    """Among the venue's landmarks."""
    landmark: Landmark
    twin: Pose
    """`object_from_object`: the symmetry that takes the frame of the seen pose to the landmark's own."""
    axes: tuple[Axis, ...] = ()
    """Of its continuous symmetries."""
    flip: int = 0
    """A number that twins share if they differ only by a turn about those."""

    @cached_property
    def venue_from_seen(self) -> Pose:
        return self.landmark.venue_from_object @ self.twin

    @cached_property
    def venue_from_camera(self) -> Pose:
        return self.venue_from_seen @ self.seen.camera_from_object.inverse()

    @property
    def middle(self) -> Floats:
        """Of the measured points, in the venue's frame."""
        return self.venue_from_seen.apply(self.seen.view.middle)

    @cached_property
    def whitening(self) -> Floats:
        """(6, 6): from a turn about `middle` and a shift, in the camera's axes, to standard deviations."""
        doubts = np.maximum([self.landmark.turn_doubt, self.landmark.shift_doubt], LEAST_DOUBT)
        covariance, rotation = np.diag(doubts.repeat(3) ** 2), self.seen.camera_from_object.rotation
        for direction, offset in self.axes:
            way = normalised(np.array(direction, float))
            motion = FREE_TURN * np.append(rotation @ way, rotation @ np.cross(way, self.seen.view.middle - offset))
            covariance += np.outer(motion, motion)
        return np.linalg.inv(np.linalg.cholesky(covariance))


@dataclass(frozen=True, eq=False)
class Ties:
    """The venue's view has its origin at the first match's `middle`."""

    matches: Sequence[Match]

    def evaluate(self, parameters: Bundle) -> Quadratic:
        starts, venue = parameters.starts, parameters.poses[-1]
        errors, jacobian = np.zeros((len(self.matches), 6)), np.zeros((len(self.matches), 6, starts[-1]))
        for index, match in enumerate(self.matches):
            own, lever = parameters.poses[index], venue.rotation @ (match.middle - self.matches[0].middle)
            turn = Rotation.from_matrix(own.rotation @ (venue.rotation @ match.venue_from_seen.rotation).T)
            errors[index] = match.whitening @ np.append(turn.as_rotvec(), own.translation - lever - venue.translation)
            jacobian[index, :, starts[index] : starts[index] + 6] = match.whitening
            jacobian[index, :, -6:] = -match.whitening @ step_at(lever)
        flat, rows = errors.ravel(), jacobian.reshape(errors.size, -1)
        return Quadratic(np.array([flat @ flat / 2]), (flat @ rows)[None], (rows.T @ rows)[None])


@dataclass(frozen=True, eq=False)
class Fix:
    """Where some matches put the camera."""

    matches: tuple[Match, ...]
    prior: Belief
    bundle: Bundle
    left: Quadratic

    @cached_property
    def venue_from_camera(self) -> Pose:
        return Pose(np.eye(3), self.matches[0].middle) @ self.bundle.poses[-1].inverse()

    @cached_property
    def covariance(self) -> Floats:
        """(3, 3): of the position, with all that is doubted of the lens, the meshes and the landmarks' places."""
        venue = self.bundle.poses[-1]
        by_step = -venue.rotation.T @ step_at(-venue.translation)[3:]
        return by_step @ self._spread[-6:, -6:] @ by_step.T

    @property
    def loose(self) -> bool:
        """Whether the camera could be anywhere round an axis of symmetry, which nothing else in view holds."""
        turning = np.linalg.eigvalsh(self._spread[-6:-3, -6:-3])[-1]
        return any(match.axes for match in self.matches) and bool(turning > (FREE_TURN / 3) ** 2)

    @property
    def focal(self) -> Belief:
        doubt = float(np.sqrt(self._spread[FOCAL, FOCAL])) if self.prior.doubt else 0.0
        return Belief(float(self.bundle.vector[FOCAL]), doubt, self.prior.source)

    def camera_from_object(self, place: int) -> Pose:
        """Of one of the matches, as the photo shows it, in the landmark's own frame."""
        match = self.matches[place]
        return match.seen.view.uncentred(self.bundle.poses[place]) @ match.twin.inverse()

    def under(self, belief: Belief) -> "Fix":
        """Fitted again with another prior."""
        return _fitted(self.matches, belief, self.bundle)

    @cached_property
    def _spread(self) -> Floats:
        hessian = self.left.hessian[0]
        scale = np.outer(*[np.diag(hessian) ** -0.5] * 2)
        return np.linalg.inv(hessian * scale) * scale


def joined(matches: Sequence[Match], camera: Camera, belief: Belief) -> Fix | None:
    """None if they contradict one another: tying them costs more than chance explains."""
    seen = [match.seen for match in matches]
    start = bundled(camera, [each.camera_from_object for each in seen], [each.view.observations for each in seen])[1]
    loose, left = fit(problem_of(seen), start, belief.prior(camera))
    venue = loose.poses[0] @ Pose.from_rotation(matches[0].venue_from_seen.rotation.T)
    tied = replace(loose, poses=Pose.stack([loose.poses, venue]), modes=(*loose.modes, np.zeros(0)))
    fix = _fitted(tuple(matches), belief, tied)
    agree = len(seen) == 1 or 2 * (fix.left.cost[0] - left.cost[0]) < chdtri(6 * len(seen) - 6, FALSE_ALARM)
    return fix if agree else None


def _fitted(matches: tuple[Match, ...], belief: Belief, start: Bundle) -> Fix:
    cues = problem_of([match.seen for match in matches]), belief.prior(start.camera), Ties(matches)
    return Fix(matches, belief, *minimise(cues, start, steps=30, enough=2e-3))
