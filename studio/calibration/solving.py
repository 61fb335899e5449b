"""From sights to the best fit of all of them with one camera."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.calibration.bundle import Bundle, LineCue, Problem, ViewCue
from studio.calibration.fitting import bundled, poses_of, settle
from studio.calibration.intrinsics import half_diagonal
from studio.calibration.observations import Sight
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

SAME_VIEW = 0.12
"""Views whose points differ by less than this share of their spread are repeats."""
BARREL, WIDE, POOR_FIT = -0.12, 1.2, 3.0
"""A fisheye is tried below this k1, above this half diagonal in focal lengths, or over this many usual noises."""
CLEARLY_BETTER, NO_WORSE = 0.7, 1.1
"""The fisheye model's noise over the standard one's."""
FISHEYE_REACH = 1.65
"""Half the diagonal, in focal lengths, of a picture that spans about 190°."""


def solve(
    sights: Sequence[Sight],
    things: Sequence[object],
    lines: Sequence[LineCue],
    guess: Camera,
    choose_lens: bool,
    progress: Progress,
) -> tuple[Problem, Bundle]:
    """`things` are equal for sights of the same thing.

    With `choose_lens`, the fisheye model replaces the standard one where that cannot describe the lens.
    """
    camera, poses = _started(sights, guess, progress)
    stages = max(sight.stages for sight in sights)
    for stage in range(stages):
        progress.report("Fitting the camera", stage / stages)
        seen = [
            sight.measure(camera, pose, min(stage, sight.stages - 1)) for sight, pose in zip(sights, poses, strict=True)
        ]
        problem, bundle = settle(*_counted_once(*bundled(camera, poses, seen, lines), things))
        if choose_lens and _may_be_fisheye(problem, bundle.camera):
            start = replace(bundle.camera, distortion=(), fisheye=True), poses_of(problem, bundle)
            if stages == 1:
                start = _started(sights, start[0], progress)
            wide = settle(*_counted_once(*bundled(*start, seen, lines), things))
            very_wide = half_diagonal(camera) > FISHEYE_REACH * wide[1].camera.fx and bundle.camera.terms[0] < BARREL
            if _noise(wide[0]) < _noise(problem) * (NO_WORSE if very_wide else CLEARLY_BETTER):
                problem, bundle = wide
        camera, poses = bundle.camera, poses_of(problem, bundle)
    if not np.isfinite(bundle.poses.matrix).all():
        raise StudioError("No camera fits these points. Check that each is paired with the right place in the photo.")
    return problem, bundle


def _started(sights: Sequence[Sight], guess: Camera, progress: Progress) -> tuple[Camera, list[Pose]]:
    """The median of the cameras that the sights suggest, and their poses under it."""
    starts = []
    for index, sight in enumerate(sights):
        progress.report("Finding first poses", index / len(sights))
        starts.append(sight.start(guess))
    camera, pose = sorted(starts, key=lambda start: start[0].fx)[len(starts) // 2]
    return camera, [
        pose if own is camera else sight.pose(camera) for sight, (own, _) in zip(sights, starts, strict=True)
    ]


def _may_be_fisheye(problem: Problem, camera: Camera) -> bool:
    misfit = any(view.sigma > POOR_FIT * view.observations.sigma for view in problem.views)
    return not camera.fisheye and (camera.terms[0] < BARREL or half_diagonal(camera) > WIDE * camera.fx or misfit)


def _noise(problem: Problem) -> float:
    sigmas = [view.sigma for view in problem.views] + [line.sigma for line in problem.lines]
    return float(np.exp(np.log(sigmas).mean()))


def _counted_once(problem: Problem, bundle: Bundle, things: Sequence[object]) -> tuple[Problem, Bundle]:
    """A view's errors come mostly from the board and the lens, so taking it again makes nothing more certain."""
    # The middle and the spread of the points do not depend on how a symmetric thing happens to be numbered.
    clouds = [bundle.poses[view.index].apply(view.observations.points - view.middle) for view in problem.views]
    middles, spreads = bundle.poses.translation, np.array([np.cov(cloud.T) for cloud in clouds])
    sizes, distances = np.trace(spreads, axis1=1, axis2=2)[:, None], np.linalg.norm(middles, axis=1)[:, None]
    shifts = np.linalg.norm(middles[:, None] / distances[:, None] - middles / distances, axis=2) * distances
    alike = (shifts < SAME_VIEW * np.sqrt(sizes)) & (np.abs(distances - distances.T) < SAME_VIEW / 2 * distances)
    alike &= np.linalg.norm(spreads[:, None] - spreads, axis=(2, 3)) < SAME_VIEW / 2 * sizes
    counts = np.maximum(alike.sum(1), 1).tolist()
    views = [replace(view, repeats=count) for view, count in zip(problem.views, counts, strict=True)]
    views = [
        _flawed_alike(view, sum(1 / count for count, other in zip(counts, things, strict=True) if other == thing))
        for view, thing in zip(views, things, strict=True)
    ]
    lines: list[LineCue] = []
    for line in problem.lines:
        if not any(_runs_along(line, other, half_diagonal(bundle.camera)) for other in lines):
            lines.append(line)
    return Problem(views, lines), bundle


def _flawed_alike(view: ViewCue, views: float) -> ViewCue:
    """An object differs from its mesh in the same way in all its `views`, so those flaws must not average out."""
    seen = view.observations
    if seen.faint_modes is not None:
        seen = replace(seen, faint_modes=seen.faint_modes * np.sqrt(views))
    if seen.verified:
        return replace(view, observations=seen)
    shape, pixel = (None if each is None else each * np.sqrt(views) for each in (seen.shape_modes, seen.pixel_modes))
    return replace(view, observations=replace(seen, shape_modes=shape, pixel_modes=pixel))


def _runs_along(line: LineCue, other: LineCue, size: float) -> bool:
    gaps = np.linalg.norm(line.pixels[[0, -1], None] - other.pixels[[0, -1]], axis=2)
    return bool(min(gaps.trace(), gaps[::-1].trace()) < size / 50)
