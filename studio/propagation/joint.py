"""Refining one instance over all the sides that the photos show it from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.alignment.cues import colour_cue, edge_cue
from studio.alignment.joint import ScaledPlacement, ScalePrior, ViewCues
from studio.alignment.optimiser import Cue, minimise
from studio.alignment.placement import Placement, PosePrior
from studio.geometry.arrays import Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre, spread_out
from studio.propagation.agreement import agreement
from studio.propagation.glance import PATCH, Glance, glance_at, may_show
from studio.propagation.instances import Instance
from studio.propagation.shots import Shot, small_copy
from studio.rendering.context import opengl
from studio.runtime.progress import Progress

VIEWS = 12
"""Views from yet more sides would add time and little else."""
SIDE = 2000
SIZES = (48, 48, 48, 96, 96, 96, 192, 192)
"""The object's side in pixels, for one render of every view each."""
JUDGED_SIZE = 112
EDGES, COLOUR = 1.0, 0.2
SEED_TURN, SEED_SHIFT, SEED_DEPTH = np.radians(0.5), 0.003, 0.003
"""How far a seed is taken to be off: in radians, in mesh radii, and as a share of its distance."""
SCALE_SIGMA = 0.01


def refine_jointly(instance: Instance, instances: Sequence[Instance], progress: Progress) -> ScaledPlacement:
    """The pose and scale that suit the instance's views best, where the other `instances` may hide it.

    Each instance has a scale of its own, so that one mesh of slightly the wrong size does not displace the others.
    """
    pictures = {shot: small_copy(shot.read(), shot.camera, SIDE) for shot in _spread_views(instance)}
    priors: list[Cue[ScaledPlacement]] = [ScalePrior(instance.fit.scale, SCALE_SIGMA), *_seed_priors(instance)]
    refined = replace(instance)
    others = [other for other in instances if other is not instance]
    for index, size in enumerate(SIZES):
        progress.report("Refining", index / len(SIZES))
        with opengl():
            glances = _glances(refined, others, pictures, size)
            cues = [_image_cues(glance, refined.motion_to(shot)) for shot, glance in glances.items()]
            refined.fit, _ = minimise([*priors, *cues], refined.fit, steps=2, enough=0.02)

    def total_agreement(candidate: Instance) -> float:
        with opengl():
            return sum(agreement(each).value for each in _glances(candidate, others, pictures, JUDGED_SIZE).values())

    return max(refined, instance, key=total_agreement).fit


def _spread_views(instance: Instance) -> list[Shot]:
    """The first seed's shot, and then each time the one that looks from farthest beside all those chosen."""
    model, first = instance.subject.model, instance.seeds[0].shot
    poses = {shot: instance.pose_in(shot) for shot in (first, *instance.scene.camera_from_world)}
    shots = [shot for shot, pose in poses.items() if shot is first or may_show(model, shot.camera, pose)]
    sides = normalised(camera_centre(Pose.stack([poses[shot] for shot in shots])) - model.mesh.centre)
    return [shots[index] for index in spread_out(sides, VIEWS)]


def _glances(
    instance: Instance, others: Sequence[Instance], pictures: dict[Shot, tuple[Pixels, Camera]], size: float
) -> dict[Shot, Glance]:
    model = instance.subject.model
    return {
        shot: glance
        for shot, picture in pictures.items()
        if (glance := glance_at(model, *picture, instance.pose_in(shot), size, instance.occluders(others, shot)))
    }


def _image_cues(glance: Glance, camera_from_reference: Pose) -> ViewCues:
    comparison, blur = glance.comparison, glance.view.blur
    comparison.render(glance.placement, edges=True, shade=True)
    cues = edge_cue(comparison, tolerance=blur, weight=EDGES / blur), colour_cue(comparison, patch=PATCH, weight=COLOUR)
    return ViewCues(glance.view.view_from_camera @ camera_from_reference, cues)


def _seed_priors(instance: Instance) -> list[ViewCues]:
    mesh, priors = instance.subject.model.mesh, []
    for seed in instance.seeds:
        if twin := instance.twin(seed):
            mean = Placement(Pose.stack([twin]), mesh.centre)
            sigmas = [SEED_TURN] * 3 + [SEED_SHIFT * mesh.radius] * 2 + [SEED_DEPTH * mean.pivots_in_camera[0, 2]]
            priors.append(ViewCues(instance.motion_to(seed.shot), [PosePrior(mean, np.array([sigmas]))]))
    return priors
