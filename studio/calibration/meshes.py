"""A mesh in a photo whose camera is not known."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from studio.alignment.optimiser import minimise
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement
from studio.alignment.view import Sighting
from studio.calibration.closeup import Closeup, Cutout, Matches
from studio.calibration.fitting import bundled, fit, lens_prior, poses_of, with_measured_noise
from studio.calibration.intrinsics import half_diagonal
from studio.calibration.observations import Observations
from studio.calibration.outline import edge_matches
from studio.calibration.pattern import pattern_matches
from studio.calibration.weighing import followed, observations_of, support
from studio.geometry.arrays import Mask, Pixels, normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along, seen_towards
from studio.geometry.pyramid import rescaled
from studio.pose.estimator import Estimator
from studio.pose.pnp import FEWEST_PAIRS, pose_from_pairs
from studio.pose.search import Hints, Search
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress, Share


@dataclass(frozen=True)
class Stage:
    """Lengths are in the pixels of a view in which the object is at most `size` across."""

    size: float
    reach: float
    """How far an edge may lie from the mesh's."""
    blur: float
    """Of the patches."""


APPROACH = (Stage(140, 4, 1.2), Stage(220, 3, 1.0), Stage(300, 2.5, 0.8))
STAGES = (Stage(450, 2.5, 0.7), Stage(600, 2, 0.6))
CHECK = Stage(160, 2.5, 1.0)
"""For judging a pose: coarse enough to forgive a real object its rounded edges."""
TRIAL_FOCALS = (0.5, 0.85, 1.5, 2.7, 6.0)
"""In half diagonals."""
SEARCHED_SIZE = 300
"""The search sees a photo that is reduced until the object is about this large."""
SURE = 0.8
"""With less confidence, the search is repeated through other lenses."""
HALF_FOLLOWED = 0.3
"""Finding only this share of the outline halves the confidence."""
BY_OUTLINE = 12.0
"""How the logarithm of a pose's odds grows with the share of its outline that lies on the photo's edges."""
CONTENDERS, CLOSE = 3, 4.0
"""So many trials are followed up, if the search's score for them is at most this far behind."""
AS_GOOD = 1.0
"""A runner-up whose score is no farther behind makes the pose ambiguous."""
FEWEST_MATCHES = 20
TOO_LITTLE = "Too little of the mesh's outline and pattern was found in the photo. Check the mesh and the mask."
SETTLED, MOST_ROUNDS = 0.003, 4
"""The approach is repeated until the focal length changes by less than this share."""


_SCORE = attrgetter("score")


class _Trial(NamedTuple):
    score: float
    camera: Camera
    pose: Pose


class MeshSight:
    """A `Sight` of a mesh. `confidence` and `ambiguous` are set by `start`."""

    stages = len(STAGES)
    confidence: float
    """That the pose is right at all, from 0 to 1."""
    ambiguous: bool
    """Whether another pose explains the photo as well."""

    def __init__(
        self, estimator: Estimator, pixels: Pixels, mask: Mask, hints: Hints, start: Pose | None, progress: Progress
    ) -> None:
        if not mask.any():
            raise StudioError("The mask is empty. Mark the object with a box, a click or the brush.")
        self._estimator, self._hints, self._given, self._progress = estimator, hints, start, progress
        self._pixels, self._mask, self._mesh = pixels, mask, estimator.model.mesh
        _, _, width, height = Box.around(mask)
        self._size = max(float(np.sqrt(width * height)), max(width, height) / 2)
        self._light, self._marked = Cutout.around(pixels, mask)
        self._reductions: dict[float, tuple[Cutout, Cutout]] = {}

    def start(self, camera: Camera) -> tuple[Camera, Pose]:
        lenses = [replace(camera, fx=focal, fy=focal) for focal in half_diagonal(camera) * np.array(TRIAL_FOCALS)]
        best, rivals = self._searched(camera, lenses)
        # A search through a very wrong lens may have missed the pose, and most easily that of a very close object.
        for again in (lenses[0], best.camera):
            if self._judged(best) >= SURE:
                break
            if abs(np.log(again.fx / camera.fx)) > 0.3:
                found = self._searched(
                    again, [each for each in lenses if abs(np.log(each.fx / again.fx)) < 0.6] or [again]
                )
                best, rivals = max((best, rivals), found, key=lambda result: result[0].score)
        if best.score == -np.inf:
            raise StudioError(TOO_LITTLE)
        for _ in range(MOST_ROUNDS):
            before, best = best, self._approached(best, APPROACH[-1:])
            if abs(best.camera.fx / before.camera.fx - 1) < SETTLED:
                break
        self.confidence = self._judged(best)
        first, *others = self._tried(best.camera, Pose.stack([best.pose, rivals]))
        tied = any(other.score > first.score - AS_GOOD for other in others)
        self.ambiguous = bool(self._hints.symmetries.discrete or self._hints.symmetries.axes or tied)
        self._last = best.camera, best.pose
        return self._last

    def pose(self, camera: Camera) -> Pose:
        """The pose that shows the mesh in the same place through another camera."""
        before, pose = self._last
        return self._carried(Pose.stack([pose]), before, camera)[0]

    def measure(self, camera: Camera, camera_from_object: Pose, stage: int) -> Observations:
        self._progress.report("Measuring the mesh", stage / self.stages)
        self._last = camera, camera_from_object
        closeup, kinds = self._matched(camera, camera_from_object, STAGES[stage])
        if not kinds:
            raise StudioError(TOO_LITTLE)
        last = stage == self.stages - 1
        return observations_of(closeup, kinds, self._followed(camera, camera_from_object) if last else None)

    def observed(
        self, camera: Camera, camera_from_object: Pose, stage: Stage, *, modes: bool
    ) -> tuple[Observations, float] | None:
        """From one render, with no need of `start`: the observations, and the share of the outline that is followed."""
        closeup, kinds = self._matched(camera, camera_from_object, stage)
        if not kinds:
            return None
        outline = followed(closeup, kinds[0], max(closeup.size / CHECK.size, 1))
        return observations_of(closeup, kinds, outline if modes else None), outline

    @cached_property
    def _small(self) -> tuple[Pixels, Mask]:
        size = [max(side // max(int(self._size / SEARCHED_SIZE), 1), 1) for side in self._mask.shape[::-1]]
        pixels, mask = (
            cv2.resize(values, size, interpolation=cv2.INTER_AREA)
            for values in (self._pixels, self._mask.astype(np.uint8) * 255)
        )
        return pixels, mask >= mask.max() / 2

    def _sighting(self, camera: Camera) -> Sighting:
        pixels, mask = self._small
        return Sighting(pixels, camera.resized(*mask.shape[::-1]), mask)

    def _search(self, camera: Camera) -> Search:
        scale = np.divide(self._small[1].shape, self._mask.shape)[::-1]
        pairs = tuple(pair._replace(pixel=tuple(rescaled(np.array(pair.pixel), scale))) for pair in self._hints.pairs)
        progress = Share(self._progress, "Finding the pose", 0, 1)
        return self._estimator.search(self._sighting(camera), progress, replace(self._hints, pairs=pairs))

    def _first_poses(self, camera: Camera) -> Pose:
        starts = [] if self._given is None else [self._given]
        if len(self._hints.pairs) >= FEWEST_PAIRS:
            starts.append(pose_from_pairs(self._hints.pairs, camera))
        search = self._search(camera)
        fits = search.from_pose(Pose.stack(starts), refine=True) if starts else search.from_nothing(None, refine=True)
        return Pose.stack([found.camera_from_object for found in fits[:3]])

    def _tried(self, camera: Camera, poses: Pose) -> list[_Trial]:
        poses, scores = self._search(camera).compared(poses)
        return [_Trial(score, camera, poses[index]) for index, score in enumerate(scores.tolist())]

    def _searched(self, camera: Camera, lenses: list[Camera]) -> tuple[_Trial, Pose]:
        """The best that comes of trying the search's poses through other lenses, and those poses through its camera."""
        poses = self._first_poses(camera)
        trials = [trial for lens in lenses for trial in self._tried(lens, self._carried(poses, camera, lens))]
        leaders = sorted(trials, key=_SCORE, reverse=True)[:CONTENDERS]
        close = [trial for trial in leaders if trial.score > leaders[0].score - CLOSE]
        best = max((self._approached(trial, APPROACH) for trial in close), key=_SCORE)
        return best, self._carried(poses, camera, best.camera)

    def _approached(self, trial: _Trial, stages: tuple[Stage, ...]) -> _Trial:
        """With the focal length fitted, and scored by the support of its last matches."""
        _, camera, pose = trial
        for stage in stages:
            self._progress.report("Finding the focal length")
            closeup, kinds = self._matched(camera, pose, stage)
            if not kinds:
                return _Trial(-np.inf, camera, pose)
            problem, bundle = bundled(camera, [pose], [observations_of(closeup, kinds)])
            prior = lens_prior(camera, held=[1, 2, 3, *range(5, len(bundle.vector))])
            bundle = fit(with_measured_noise(problem, bundle), bundle, prior, steps=8)[0]
            camera, pose = bundle.camera, poses_of(problem, bundle)[0]
        return _Trial(support(closeup, kinds, camera, pose), camera, pose)

    def _judged(self, trial: _Trial) -> float:
        confidence = self._search(trial.camera).from_pose(trial.pose, refine=False)[0].confidence
        return confidence / (1 + float(np.exp(BY_OUTLINE * (HALF_FOLLOWED - self._followed(trial.camera, trial.pose)))))

    def _followed(self, camera: Camera, pose: Pose) -> float:
        closeup, kinds = self._matched(camera, pose, CHECK)
        return followed(closeup, kinds[0]) if kinds else 0.0

    def _carried(self, poses: Pose, before: Camera, after: Camera) -> Pose:
        """A stack of poses that look through one camera as these do through another."""
        mesh, carried = self._mesh, []
        # Points near the middle stay in front of the camera, and within the reach of its lens model.
        points = mesh.centre + 0.5 * (mesh.hull - mesh.centre)
        for index in range(len(poses)):
            pose = poses[index]
            own = pose.apply(np.vstack([mesh.centre, points]))
            rays = after.directions(before.project(own))
            spreads = np.linalg.norm(normalised(own) - normalised(own[0]))
            distance = np.linalg.norm(own[0]) * spreads / np.linalg.norm(rays - rays[0])
            moved = seen_towards(looking_along(own[0]) @ pose.rotation, rays[0] * distance, mesh.centre)
            cue = PairCue(points, rays[1:], 3 / after.fx)
            carried.append(minimise([cue], Placement(Pose.stack([moved]), mesh.centre), steps=3)[0].camera_from_object)
        return Pose.stack(carried)

    def _matched(self, camera: Camera, pose: Pose, stage: Stage) -> tuple[Closeup, list[Matches]]:
        """Matches on contours, on creases and in the pattern; or none, if there are too few."""
        size = min(stage.size, self._size)
        step, sighting = self._size / size, self._sighting(camera)
        view = sighting.view_camera(size, 0.05, including=pose.apply(self._mesh.hull))
        fineness = 2 if view.width * view.height < 500**2 else 1
        closeup = Closeup(self._estimator.model, camera, pose, view, sighting.view_from_camera, size, fineness)
        if step not in self._reductions:
            self._reductions[step] = self._light.reduced(step), self._marked.reduced(step)
        light, mask = self._reductions[step]
        edges = edge_matches(closeup, self._light if stage is STAGES[-1] else light, mask, stage.reach)
        on_contour = np.linalg.norm(edges.outward, axis=1) > 0
        kinds = [edges[on_contour], edges[~on_contour]]
        if self._mesh.coloured:
            kinds.append(pattern_matches(closeup, light, mask, stage.blur))
        return closeup, kinds if sum(len(kind.found.points) for kind in kinds) >= FEWEST_MATCHES else []
