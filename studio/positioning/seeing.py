"""From a photo to measurements of the landmarks' meshes in it, all through one camera."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from studio.calibration.bundle import Bundle, Problem, ViewCue
from studio.calibration.fitting import bundled, fit, poses_of, with_measured_noise
from studio.calibration.meshes import BY_OUTLINE, HALF_FOLLOWED, MeshSight, Stage
from studio.calibration.observations import Observations
from studio.detection.brief import SMALL, size_of
from studio.detection.finding import HOPEFUL, Sought
from studio.detection.result import Found
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.pose.result import TRUSTED
from studio.pose.search import NO_HINTS
from studio.positioning.focal import Belief
from studio.runtime.progress import SILENT

MOST_SEEN = 4
"""Of the objects in a photo, only so many of the surest are measured."""
FIRST, FINAL = Stage(120, 2.5, 1.2), Stage(220, 2.5, 0.7)
SAME_LENS, MOST_ROUNDS = 0.15, 3
"""The first measurement is repeated until the focal length changes by less than this share."""


@dataclass(frozen=True, eq=False)
class Seen:
    """One copy of a mesh, or a marker, in the photo. Which landmark it is, is not known yet."""

    thing: int
    """Among those that were sought."""
    camera_from_object: Pose
    confidence: float
    view: ViewCue
    twin: "Seen | None" = None
    """The same thing in another pose, which the photo does not rule out."""


def measured(
    pixels: Pixels, camera: Camera, belief: Belief, sought: Sequence[Sought], found: Sequence[Found]
) -> tuple[Camera, list[Seen]]:
    """Those that the photo's edges bear out, and the camera that they and the belief suggest."""
    likely = [each for each in found if each.confidence >= (TRUSTED if each.alternatives else HOPEFUL)][:MOST_SEEN]
    sights = {
        each: MeshSight(sought[each.index].estimator, pixels, each.mask, NO_HINTS, None, SILENT) for each in likely
    }
    poses, stage, searched = {each: each.camera_from_object for each in likely}, FIRST, camera
    for count in range(1, MOST_ROUNDS + 2):
        looks = {each: sights[each].observed(camera, pose, stage, modes=stage is FINAL) for each, pose in poses.items()}
        kept = {
            each: look for each, look in looks.items() if look and (stage is FIRST or _sure(each, look[1]) >= TRUSTED)
        }
        if not kept:
            return camera, []
        observations = [_doubted(look[0], each) for each, look in kept.items()]
        problem, bundle = bundled(camera, [poses[each] for each in kept], observations)
        problem = with_measured_noise(problem, bundle)
        bundle = fit(problem, bundle, belief.prior(camera), steps=8)[0]
        change, camera = abs(np.log(bundle.camera.fx / camera.fx)), bundle.camera if belief.doubt else camera
        poses = dict(zip(kept, poses_of(problem, bundle), strict=True))
        if stage is FINAL:
            break
        if change < SAME_LENS or count == MOST_ROUNDS:
            stage = FINAL
    return camera, [
        Seen(each.index, poses[each], _sure(each, kept[each][1]), _halfway(view, bundle, each, searched))
        for each, view in zip(kept, with_measured_noise(problem, bundle).views, strict=True)
    ]


def problem_of(seen: Sequence[Seen]) -> Problem:
    return Problem([replace(each.view, index=index) for index, each in enumerate(seen)])


def _sure(found: Found, outline: float) -> float:
    """The search judged the pose by the detector's rough mask. The photo's own edges have a say too."""
    if outline < HALF_FOLLOWED:
        return 0.0
    odds = min(float(np.exp(BY_OUTLINE * (outline - HALF_FOLLOWED))), 1 / HOPEFUL - 1) * found.confidence
    return odds / (odds + 1 - found.confidence)


def _doubted(observations: Observations, found: Found) -> Observations:
    """A mesh's misfit is limited to a share of its size, but blur and JPEG move a small one's edges by whole pixels."""
    if observations.shape_modes is None:
        return observations
    return replace(observations, shape_modes=observations.shape_modes * max(SMALL / size_of(found.mask), 1))


def _halfway(view: ViewCue, bundle: Bundle, found: Found, searched: Camera) -> ViewCue:
    """For a small object, with the pixels moved rigidly half the way to where the search's pose puts them.

    The search compares every pixel, which is as good a guide there as the few edges are.
    """
    if size_of(found.mask) >= SMALL:
        return view
    seen, first = view.observations, len(bundle.vector)
    theirs = Observations(seen.points, searched.project(found.camera_from_object.apply(seen.points)), 1)
    errors, jacobian = replace(view, observations=theirs).linearised(bundle)
    rigid = jacobian[..., first : first + 6]
    step = np.linalg.lstsq(rigid.reshape(-1, 6), errors.ravel())[0]
    return replace(view, observations=replace(seen, pixels=seen.pixels - rigid @ step / 2))
