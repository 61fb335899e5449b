"""From the known things in some photos to a `Calibration`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studio.calibration.bundle import Bundle, LineCue, ViewCue
from studio.calibration.consistency import contradiction
from studio.calibration.error_map import error_map
from studio.calibration.fitting import poses_of
from studio.calibration.flat import has_twin
from studio.calibration.freeing import final_fit
from studio.calibration.intrinsics import camera_of
from studio.calibration.observations import Sight
from studio.calibration.posterior import QUANTILES, Posterior
from studio.calibration.prior import FocalPrior
from studio.calibration.profile import scan
from studio.calibration.result import Calibration, Interval, Parameter, PhotoFit, Residuals, Rows, Stance, TargetFit
from studio.calibration.solving import solve
from studio.calibration.verdict import objection
from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair, pair_arrays, pair_residuals
from studio.geometry.pose import Pose, camera_centre
from studio.runtime.progress import Progress

SHOWN_RESIDUALS = 400
LINE_NOISE = 0.5
"""In pixels, until the residuals tell."""


@dataclass(frozen=True, eq=False)
class Subject:
    """One known thing in one photo. The fields after `checks` are as in `TargetFit`."""

    sight: Sight
    name: str
    bounds: Floats
    checks: Sequence[PointPair] = ()
    scaled: bool = True
    ambiguous: bool = False
    world_from_object: Pose | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """One photo."""

    name: str
    subjects: Sequence[Subject]
    lines: Sequence[Floats] = ()
    """Pixels (n, 2) along each straight edge."""
    cropped: bool = False
    """Whether its file says so."""


def conclude(
    scenes: Sequence[Scene], guess: Camera, prior: FocalPrior | None, *, choose_lens: bool, progress: Progress
) -> Calibration:
    """`guess` gives the photos' size, the lens model and a focal length to start from."""
    subjects = [subject for scene in scenes for subject in scene.subjects]
    lines = [LineCue(line, LINE_NOISE) for scene in scenes for line in scene.lines]
    things = [subject.bounds.tolist() for subject in subjects]
    problem, best = solve([subject.sight for subject in subjects], things, lines, guess, choose_lens, progress)
    posterior = Posterior(scan(problem, best, progress), prior)
    final, bundle, measured = final_fit(problem, posterior)
    camera, draws = bundle.camera, posterior.draws(problem, np.random.default_rng(0))
    parameters = _parameters(camera, draws.vectors, posterior, measured)

    fits = iter(zip(final.views, poses_of(final, bundle), draws.positions, draws.rotations, strict=True))
    photos, squares = [], []
    for scene in scenes:
        targets, placed = [], []
        for subject, (view, pose, positions, rotations) in zip(scene.subjects, fits, strict=False):
            errors = _errors(view, camera, pose)
            squares.append(np.repeat((errors**2).sum(1).mean(), len(errors)))
            drawn, within = positions + view.middle, _orientation_within(pose, rotations)
            targets.append(_target(subject, view, camera, _stance(pose, drawn, within), errors))
            if (world := subject.world_from_object) is not None:
                placed.append(_stance(pose @ world.inverse(), world.apply(drawn), within))
        surest = min(placed, key=lambda stance: np.trace(stance.position_covariance), default=None)
        photos.append(PhotoFit(scene.name, tuple(targets), _line_residuals(scene.lines, bundle), surest))
    rms = float(np.sqrt(np.concatenate(squares).mean()))
    expected = _rows(error_map(final, bundle, draws.vectors))
    low, high = parameters[0].interval
    text = f"The focal length is {camera.fx:.1f} px, and between {low:.1f} and {high:.1f} px with a chance of 95%."
    found = Calibration(camera, tuple(parameters), True, text, tuple(photos), rms, _profile(posterior), expected, prior)
    names = [f"{subject.name} in {scene.name}" for scene in scenes for subject in scene.subjects]
    cropped = any(scene.cropped for scene in scenes)
    reason = objection(final, bundle, posterior, (low, high)) or contradiction(
        problem, best, (low, high), names, cropped
    )
    return found.overruled(reason) if reason else found


def _parameters(camera: Camera, vectors: Floats, posterior: Posterior, measured: Mask) -> list[Parameter]:
    def values(own: Camera) -> list[float]:
        return [own.fx, own.fy, own.cx, own.cy, *own.distortion]

    # Each value rises with its own unknown, and fy with the sum of two.
    summed = np.column_stack([vectors[:, 0], vectors[:, :2].sum(1), vectors[:, 2:]])
    levels = np.quantile(summed, QUANTILES, axis=0)
    levels[:, 1] -= levels[:, 0]
    levels[:, 0] = np.log(posterior.focal_at(*QUANTILES))
    spans = np.transpose([values(camera_of(level, camera)) for level in levels])
    names, flags = ("fx", "fy", "cx", "cy", *camera.term_names), [True, True, *measured[1:]]
    return [
        Parameter(name, value, _interval(value, span), bool(flag))
        for name, value, span, flag in zip(names, values(camera), spans, flags, strict=False)
    ]


def _interval(value: float, span: Floats) -> Interval:
    """From the posterior's (low, median, high), stretched to reach as far around a value that is off the median."""
    low, middle, high = span.tolist()
    return low + min(value - middle, 0), high + max(value - middle, 0)


def _target(subject: Subject, view: ViewCue, camera: Camera, stance: Stance, errors: Floats) -> TargetFit:
    pose, checks = stance.camera_from_frame, Residuals()
    if subject.checks:
        checks = _residuals(pair_arrays(subject.checks)[1], pair_residuals(subject.checks, camera, pose))
    return TargetFit(
        subject.name,
        stance,
        _residuals(view.observations.pixels, errors),
        checks,
        _rows(subject.bounds),
        subject.scaled,
        subject.ambiguous or has_twin(view, camera, pose),
        1 / view.repeats,
        subject.world_from_object,
    )


def _orientation_within(pose: Pose, rotations: Floats) -> float:
    """From the distance between the matrices, which unlike their product's trace needs no exact rotations."""
    distance = np.quantile(np.linalg.norm(rotations - pose.rotation, axis=(1, 2)), 0.95)
    return float(2 * np.arcsin(min(distance / np.sqrt(8), 1)))


def _stance(camera_from_frame: Pose, positions: Floats, within: float) -> Stance:
    position = camera_centre(camera_from_frame).tolist()
    spans = np.quantile(positions, QUANTILES, axis=0).T
    changes = positions - position
    intervals = tuple(map(_interval, position, spans))
    return Stance(camera_from_frame, tuple(position), intervals, _rows(changes.T @ changes / len(changes)), within)


def _errors(view: ViewCue, camera: Camera, pose: Pose) -> Floats:
    """(n, 2), of the object as modelled. For a point on an edge, only the part across the edge."""
    seen = view.observations
    errors = camera.project(pose.apply(seen.points)) - seen.pixels
    if seen.whitening is None:
        return errors
    return (np.linalg.pinv(seen.whitening, rtol=0.2) @ seen.whitening @ errors[..., None])[..., 0]


def _line_residuals(lines: Sequence[Floats], bundle: Bundle) -> Residuals:
    if not lines:
        return Residuals()
    fits = [LineCue(line, LINE_NOISE).linearised(bundle.camera) for line in lines]
    return _residuals(np.concatenate(lines), np.concatenate([errors * normals for errors, _, normals in fits]))


def _residuals(pixels: Floats, errors: Floats) -> Residuals:
    every = -(-len(pixels) // SHOWN_RESIDUALS)
    return Residuals(
        _rows(pixels[::every].round(3)), _rows(errors[::every].round(4)), float(np.sqrt((errors**2).sum(1).mean()))
    )


def _profile(posterior: Posterior) -> Rows:
    cost = -2 * (np.logaddexp.reduce(posterior.evidence) + posterior.usual)
    return _rows(np.column_stack([np.exp(posterior.focals), cost - cost.min()])[::40])


def _rows(values: Floats) -> Rows:
    return tuple(map(tuple, values.tolist()))
