"""A mesh in a photo whose camera is not known."""

from dataclasses import dataclass, replace
from functools import cached_property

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
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along, seen_towards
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


APPROACH = (Stage(120, 4, 1.2), Stage(120, 3, 1.0), Stage(200, 3, 1.0))
STAGES = (Stage(300, 2.5, 0.8), Stage(600, 2, 0.6))
TRIAL_FOCALS = (0.55, 0.9, 1.5, 2.7, 6.0)
"""In half diagonals."""
SEARCHED_SIZE = 300
"""The search sees a photo that is reduced until the object is about this large."""
SURE = 0.8
AS_GOOD = 1.0
"""A runner-up whose score is no farther behind makes the pose ambiguous."""
FEWEST_MATCHES = 20
CLUSTERS = 7
"""Across the object."""
EDGE_BIAS = 0.3
"""In the view's pixels: blur, sharpening and a scan's smoothing move all contours outwards or inwards."""
LEAST_STRETCH, STRETCH_BY_MISFIT = 3e-4, 2.0
BOX_STRETCH = 0.004
"""Sides that were measured with a ruler are off by this share."""


@dataclass(frozen=True)
class _Trial:
    score: float
    camera: Camera
    poses: Pose
    """A stack, best first."""
    lead: float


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
        guesses = [replace(camera, fx=focal, fy=focal) for focal in half_diagonal(camera) * np.array(TRIAL_FOCALS)]
        poses = self._first_poses(camera)
        rough = max((self._tried(guess, self._carried(poses, camera, guess)) for guess in guesses), key=_score)
        best = self._approached(rough)
        if self._judged(best) < SURE or abs(np.log(best.camera.fx / camera.fx)) > 0.7:
            # A search through a very wrong lens may have missed the pose.
            again = self._tried(best.camera, self._first_poses(best.camera))
            best = max(best, self._approached(again), key=_score)
        self.confidence = self._judged(best)
        symmetries = self._hints.symmetries
        self.ambiguous = bool(symmetries.discrete or symmetries.axes or best.lead < AS_GOOD)
        self._last = best.camera, best.poses[0]
        return self._last

    def pose(self, camera: Camera) -> Pose:
        """The pose that shows the mesh in the same place through another camera."""
        before, pose = self._last
        return self._carried(Pose.stack([pose]), before, camera)[0]

    def measure(self, camera: Camera, camera_from_object: Pose, stage: int) -> Observations:
        self._progress.report("Measuring the mesh", stage / self.stages)
        self._last = camera, camera_from_object
        seen = self._observed(camera, camera_from_object, STAGES[stage])
        if seen is None:
            raise StudioError("Too little of the mesh's outline and pattern was found in the photo. Check the mask.")
        return seen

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
        pairs = tuple(pair._replace(pixel=tuple(np.add(pair.pixel, 0.5) * scale - 0.5)) for pair in self._hints.pairs)
        progress = Share(self._progress, "Finding the pose", 0, 1)
        return self._estimator.search(self._sighting(camera), progress, replace(self._hints, pairs=pairs))

    def _first_poses(self, camera: Camera) -> Pose:
        starts = [] if self._given is None else [self._given]
        if len(self._hints.pairs) >= FEWEST_PAIRS:
            starts.append(pose_from_pairs(self._hints.pairs, camera))
        search = self._search(camera)
        fits = search.from_pose(Pose.stack(starts), refine=True) if starts else search.from_nothing(None, refine=True)
        return Pose.stack([found.camera_from_object for found in fits[:3]])

    def _tried(self, camera: Camera, poses: Pose) -> _Trial:
        poses, scores = self._search(camera).compared(poses)
        return _Trial(float(scores[0]), camera, poses, float((scores[0] - scores[1:]).min(initial=np.inf)))

    def _approached(self, trial: _Trial) -> _Trial:
        """With the focal length fitted to the best pose."""
        camera, pose = trial.camera, trial.poses[0]
        for stage in APPROACH:
            if (seen := self._observed(camera, pose, stage)) is None:
                break
            problem, bundle = bundled(camera, [pose], [replace(seen, shape_modes=None)])
            prior = lens_prior(camera, held=[1, 2, 3, *range(5, len(bundle.vector))])
            bundle = fit(with_measured_noise(problem, bundle), bundle, prior, steps=8)[0]
            camera, pose = bundle.camera, poses_of(problem, bundle)[0]
        rivals = [self._carried(trial.poses[1:], trial.camera, camera)] if len(trial.poses) > 1 else []
        rated = self._tried(camera, Pose.stack([pose, *rivals]))
        same = np.trace(rated.poses.rotation[0] @ pose.rotation.T) > 2.97
        return replace(rated, poses=Pose.stack([pose, rated.poses[1:]])) if same else rated

    def _judged(self, trial: _Trial) -> float:
        return self._search(trial.camera).from_pose(trial.poses[0], refine=False)[0].confidence

    def _carried(self, poses: Pose, before: Camera, after: Camera) -> Pose:
        """A stack of poses that look through one camera as these do through another."""
        mesh, carried = self._mesh, []
        for index in range(len(poses)):
            pose = poses[index]
            # Points near the middle stay in front of the camera, and within the reach of its lens model.
            points = mesh.centre + 0.5 * (mesh.hull - mesh.centre)
            own = pose.apply(np.vstack([mesh.centre, points]))
            rays = after.directions(before.project(own))
            spreads = np.linalg.norm(own / np.linalg.norm(own, axis=1, keepdims=True) - own[0] / np.linalg.norm(own[0]))
            distance = np.linalg.norm(own[0]) * spreads / np.linalg.norm(rays - rays[0])
            moved = seen_towards(looking_along(own[0]) @ pose.rotation, rays[0] * distance, mesh.centre)
            cue = PairCue(points, rays[1:], 3 / after.fx)
            carried.append(minimise([cue], Placement(Pose.stack([moved]), mesh.centre), steps=3)[0].camera_from_object)
        return Pose.stack(carried)

    def _observed(self, camera: Camera, pose: Pose, stage: Stage) -> Observations | None:
        size = min(stage.size, self._size)
        step, sighting = self._size / size, self._sighting(camera)
        view = sighting.view_camera(size, 0.05, including=pose.apply(self._mesh.hull))
        fineness = 2 if view.width * view.height < 500**2 else 1
        closeup = Closeup(self._estimator.model, camera, pose, view, sighting.view_from_camera, step, fineness)
        if step not in self._reductions:
            self._reductions[step] = self._light.reduced(step), self._marked.reduced(step)
        light, mask = self._reductions[step]
        edges = edge_matches(closeup, self._light if stage is STAGES[-1] else light, mask, stage.reach)
        on_contour = edges.outward.any(1)
        kinds = [edges[on_contour], edges[~on_contour]]
        if self._mesh.coloured:
            kinds.append(pattern_matches(closeup, light, mask, stage.blur))
        if sum(len(kind.points) for kind in kinds) < FEWEST_MATCHES:
            return None
        return _observations(closeup, kinds, size, balanced=stage in STAGES)


def _score(trial: _Trial) -> float:
    return trial.score


def _observations(closeup: Closeup, kinds: list[Matches], size: float, *, balanced: bool) -> Observations:
    """In the photo's pixels. If `balanced`, the pose is close, and each kind's misses tell how noisy it is."""
    weighed, misfits = [], []
    for kind in kinds:
        misses = closeup.view.project(closeup.view_from_object.apply(kind.points)) - kind.places
        firmness = np.linalg.norm(kind.whitening, axis=2)
        errors = np.abs(kind.whitening @ misses[..., None])[..., 0][firmness > 0]
        noise = 1.48 * np.median(np.append(errors, np.ones(10))) if balanced else 1
        weighed.append(kind.whitening / max(noise, 0.3))
        misfits.append(errors / firmness[firmness > 0])
    points, places, outward = (
        np.concatenate([getattr(kind, name) for kind in kinds]) for name in ("points", "places", "outward")
    )
    pixels = closeup.in_photo(places)
    photo_by_view = np.stack([closeup.in_photo(places + way) - pixels for way in np.eye(2)], axis=2)
    whitening = np.concatenate(weighed) @ np.linalg.inv(photo_by_view)
    firmness = np.linalg.norm(whitening, axis=2)
    sigma = 1 / float(np.median(firmness[firmness > 0]))

    mesh = closeup.model.mesh
    # A mesh that misses the photo in its details is likely to be off in its proportions too.
    stretch = np.hypot(LEAST_STRETCH, STRETCH_BY_MISFIT * np.median(np.concatenate(misfits)) / size)
    if mesh.triangles <= 12 and not mesh.coloured:
        stretch = np.hypot(stretch, BOX_STRETCH)
    return Observations(
        points,
        pixels,
        sigma,
        whitening * sigma,
        shape_modes=stretch * _strains(points - mesh.centre),
        pixel_modes=EDGE_BIAS * photo_by_view @ outward[..., None],
        clusters=(places * CLUSTERS / size).astype(int) @ [1, 1000],
    )


def _strains(points: Floats) -> Floats:
    """(n, 3, 6): a stretch along each axis and a shear between each two."""
    modes = np.zeros((len(points), 3, 6))
    for mode, (first, second) in enumerate(zip(*np.triu_indices(3), strict=True)):
        modes[:, first, mode] += points[:, second] / 2
        modes[:, second, mode] += points[:, first] / 2
    return modes
