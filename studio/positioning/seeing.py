"""From a photo to measurements of the landmarks' meshes in it, all through one camera."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from studio.calibration.bundle import Problem, ViewCue
from studio.calibration.fitting import bundled, fit, poses_of, with_measured_noise
from studio.calibration.meshes import HALF_FOLLOWED, MeshSight, Stage
from studio.calibration.observations import Observations
from studio.detection.finding import Sought
from studio.detection.result import Found
from studio.geometry.arrays import Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.pose.result import TRUSTED
from studio.pose.search import NO_HINTS
from studio.positioning.focal import Belief
from studio.runtime.progress import SILENT

MOST_SEEN = 4
"""Of the objects in a photo, only so many of the surest are measured."""
FIRST, FINAL = Stage(120, 2.5, None), Stage(220, 2.5, 0.7)
SMALL = 120
"""In pixels across."""
SAME_LENS, MOST_ROUNDS = 0.15, 3
"""The coarse measurement is repeated until the focal length changes by less than this share."""


@dataclass(frozen=True, eq=False)
class Seen:
    """One copy of a mesh in the photo. Which landmark it is, is not known yet."""

    mesh: int
    """Among those that were sought."""
    camera_from_object: Pose
    confidence: float
    view: ViewCue


def measured(
    pixels: Pixels, camera: Camera, belief: Belief, sought: Sequence[Sought], found: Sequence[Found]
) -> tuple[Camera, list[Seen]]:
    """Those that are trusted and whose edges the photo shows, and the camera that they and the belief suggest."""
    trusted = [each for each in found if each.confidence >= TRUSTED][:MOST_SEEN]
    sights = {
        each: MeshSight(sought[each.index].estimator, pixels, each.mask, NO_HINTS, None, SILENT) for each in trusted
    }
    poses, stage = {each: each.camera_from_object for each in trusted}, FIRST
    for count in range(MOST_ROUNDS + 1):
        looks = {each: sights[each].observed(camera, pose, stage, modes=stage is FINAL) for each, pose in poses.items()}
        kept = {each: look for each, look in looks.items() if look and (stage is FIRST or look[1] >= HALF_FOLLOWED)}
        if not kept:
            return camera, []
        problem, bundle = bundled(
            camera, [poses[each] for each in kept], [_doubted(look[0], each) for each, look in kept.items()]
        )
        problem = with_measured_noise(problem, bundle)
        bundle = fit(problem, bundle, belief.prior(camera), steps=8)[0]
        change, camera = abs(np.log(bundle.camera.fx / camera.fx)), bundle.camera if belief.doubt else camera
        poses = dict(zip(kept, poses_of(problem, bundle), strict=True))
        if stage is FINAL:
            break
        if change < SAME_LENS or count == MOST_ROUNDS - 1:
            stage = FINAL
    views = with_measured_noise(problem, bundle).views
    return camera, [
        Seen(each.index, pose, each.confidence, view) for (each, pose), view in zip(poses.items(), views, strict=True)
    ]


def problem_of(seen: Sequence[Seen]) -> Problem:
    return Problem([replace(each.view, index=index) for index, each in enumerate(seen)])


def _doubted(observations: Observations, found: Found) -> Observations:
    """A mesh's misfit is limited to a share of its size, but blur and JPEG move a small one's edges by whole pixels."""
    if observations.shape_modes is None:
        return observations
    _, _, width, height = Box.around(found.mask)
    return replace(observations, shape_modes=observations.shape_modes * max(SMALL / np.sqrt(width * height), 1))
