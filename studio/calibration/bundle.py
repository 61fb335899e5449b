"""The unknowns of a calibration, and the cues on them.

A step holds the camera's vector, then for each view a turn about the object's middle, a shift, and its modes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from studio.alignment.optimiser import OneProblem, Quadratic
from studio.alignment.placement import Placement
from studio.calibration.intrinsics import camera_of, parameters_by_vector, vector_of
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

TAILS = 6.0
"""The degrees of freedom of the Student's t distribution that errors are taken to follow."""
LONGEST_STEP = 0.7
"""In the logarithm of a focal length or a distance."""


@dataclass(frozen=True, eq=False)
class Bundle(OneProblem):
    camera: Camera
    poses: Pose
    """A stack, one for each view, from the object's frame moved to the middle of its points."""
    modes: tuple[Floats, ...]

    @cached_property
    def vector(self) -> Floats:
        return vector_of(self.camera)

    @cached_property
    def starts(self) -> list[int]:
        """Where each view's part of a step begins, and lastly the step's length."""
        return list(accumulate((6 + len(modes) for modes in self.modes), initial=len(self.vector)))

    def moved(self, step: Floats) -> "Bundle":
        lens, *views = np.split(step[0], self.starts[:-1])
        rigid = np.array([view[:6] for view in views])
        # The distance grows by a factor, as the focal length does, which straightens the valley between the two.
        distances = np.linalg.norm(self.poses.translation, axis=1) + 1e-30
        growth = (rigid[:, 5] / distances).clip(-LONGEST_STEP, LONGEST_STEP)
        rigid[:, 5] = np.expm1(growth) * distances
        lens = np.append(lens[:2].clip(-LONGEST_STEP, LONGEST_STEP), lens[2:])
        return Bundle(
            camera_of(self.vector + lens, self.camera),
            Placement(self.poses, np.zeros(3)).moved(rigid).camera_from_object,
            tuple(modes + view[6:] for modes, view in zip(self.modes, views, strict=True)),
        )


@dataclass(frozen=True, eq=False)
class ViewCue:
    """The observations of view number `index`."""

    observations: Observations
    index: int
    middle: Floats
    """(3,): the origin of the view's pose, in the object's frame."""
    sigma: float
    """The noise of one observation, in pixels."""
    weight: float = 1.0
    """Below 1 for observations that share their errors."""
    repeats: int = 1
    """How many views, this one included, show the same."""
    tails: float = TAILS

    @staticmethod
    def of(observations: Observations, index: int = 0) -> "ViewCue":
        """About the middle of its points, with the noise that they expect."""
        return ViewCue(observations, index, observations.points.mean(0), observations.sigma)

    def uncentred(self, pose: Pose) -> Pose:
        """`camera_from_object`, for this view's pose in a bundle."""
        return pose @ Pose(np.eye(3), -self.middle)

    @property
    def mode_count(self) -> int:
        return sum(
            modes.shape[2]
            for modes in (self.observations.shape_modes, self.observations.pixel_modes)
            if modes is not None
        )

    def linearised(self, bundle: Bundle) -> tuple[Floats, Floats]:
        """Whitened errors (n, 2) in pixels, and their derivatives by the camera's vector and the view's own part."""
        seen, pose, modes = self.observations, bundle.poses[self.index], bundle.modes[self.index]
        points, shapes = seen.points - self.middle, 0
        if seen.shape_modes is not None:
            shapes = seen.shape_modes.shape[2]
            points = points + seen.shape_modes @ modes[:shapes]
        turned = points @ pose.rotation.T
        in_camera = turned + pose.translation
        if not bundle.camera.fisheye:
            in_camera[:, 2] = np.maximum(in_camera[:, 2], 0.02 * np.linalg.norm(in_camera, axis=1) + 1e-30)
        pixels, by_point, by_parameters = bundle.camera.linearised(in_camera)
        by_turn = (
            turned[:, None, [1, 2, 0]] * by_point[..., [2, 0, 1]]
            - turned[:, None, [2, 0, 1]] * by_point[..., [1, 2, 0]]
        )
        columns = [by_parameters @ parameters_by_vector(bundle.camera), by_turn, by_point]
        if seen.shape_modes is not None:
            columns.append(by_point @ pose.rotation @ seen.shape_modes)
        if seen.pixel_modes is not None:
            pixels = pixels + seen.pixel_modes @ modes[shapes:]
            columns.append(seen.pixel_modes)
        errors, jacobian = pixels - seen.pixels, np.concatenate(columns, axis=2)
        if seen.whitening is None:
            return errors, jacobian
        return (seen.whitening @ errors[..., None])[..., 0], seen.whitening @ jacobian

    def own(self, bundle: Bundle) -> tuple[float, Floats, Floats]:
        """The cost, with its gradient and Hessian by the camera's vector and the view's own part."""
        errors, jacobian = self.linearised(bundle)
        cost, gradient, hessian = robust(errors / self.sigma, jacobian / self.sigma, self.tails)
        cost, gradient, hessian = self.weight * cost, self.weight * gradient, self.weight * hessian
        modes = bundle.modes[self.index]
        last = np.arange(len(gradient) - len(modes), len(gradient))
        gradient[last] += modes
        hessian[last, last] += 1
        return (cost + 0.5 * float(modes @ modes)) / self.repeats, gradient / self.repeats, hessian / self.repeats


@dataclass(frozen=True, eq=False)
class LineCue:
    """Pixels (n, 2) on an edge that is straight in the world: their rays lie in one plane."""

    pixels: Floats
    sigma: float
    weight: float = 1.0

    def linearised(self, camera: Camera) -> tuple[Floats, Floats, Floats]:
        """Errors (n, 1) in pixels and their derivatives by the camera's vector, given the best plane; and normals."""
        directions = camera.directions(self.pixels)
        *within, normal = np.linalg.svd(directions, full_matrices=False)[2]
        pixels, by_point, by_parameters = camera.linearised(directions - np.outer(directions @ normal, normal))
        tangents = normalised((by_point @ np.cross(normal, directions)[..., None])[..., 0])
        normals = tangents[:, None, ::-1] * [-1, 1]
        errors = (normals @ (pixels - self.pixels)[..., None])[:, 0]
        both = np.hstack([errors, (normals @ by_parameters)[:, 0] @ parameters_by_vector(camera)])
        # The plane follows the camera, so whatever a tilt of it can take up says nothing of the lens.
        by_tilt = (normals @ by_point @ normal) * (directions @ np.transpose(within))
        both -= by_tilt @ np.linalg.lstsq(by_tilt, both)[0]
        return both[:, :1], both[:, None, 1:], normals[:, 0]


@dataclass(frozen=True, eq=False)
class Problem:
    """All the evidence, as one cue."""

    views: Sequence[ViewCue]
    lines: Sequence[LineCue] = ()

    def evaluate(self, parameters: Bundle) -> Quadratic:
        starts = parameters.starts
        total, gradient, hessian = 0.0, np.zeros(starts[-1]), np.zeros((starts[-1],) * 2)
        lens = np.arange(starts[0])
        parts = [
            (np.r_[lens, starts[view.index] : starts[view.index + 1]], view.own(parameters)) for view in self.views
        ]
        for line in self.lines:
            errors, jacobian, _ = line.linearised(parameters.camera)
            cost, slope, curvature = robust(errors / line.sigma, jacobian / line.sigma)
            parts.append((lens, (line.weight * cost, line.weight * slope, line.weight * curvature)))
        for places, (cost, slope, curvature) in parts:
            total += cost
            gradient[places] += slope
            hessian[np.ix_(places, places)] += curvature
        return Quadratic(np.array([total]), gradient[None], hessian[None])


@dataclass(frozen=True, eq=False)
class LensPrior:
    """A Gaussian pull on the camera's vector."""

    mean: Floats
    precision: Floats

    def evaluate(self, parameters: Bundle) -> Quadratic:
        offset, size, count = parameters.vector - self.mean, parameters.starts[-1], len(self.mean)
        gradient, hessian = np.zeros((1, size)), np.zeros((1, size, size))
        gradient[0, :count], hessian[0, :count, :count] = self.precision @ offset, self.precision
        return Quadratic(0.5 * gradient[:, :count] @ offset, gradient, hessian)


def robust(errors: Floats, jacobian: Floats, tails: float = TAILS) -> tuple[float, Floats, Floats]:
    """The cost of errors (n, k) in standard deviations, with its gradient and Gauss–Newton Hessian."""
    squares, shape = (errors * errors).sum(1), tails + errors.shape[1]
    weighted = (jacobian * (shape / (tails + squares))[:, None, None]).reshape(errors.size, -1)
    cost = 0.5 * shape * float(np.log1p(squares / tails).sum())
    return cost, errors.ravel() @ weighted, weighted.T @ jacobian.reshape(errors.size, -1)
