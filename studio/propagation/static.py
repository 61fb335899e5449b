"""The objects of a static scene, from the photos where they are labelled to all the others."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from studio.geometry.arrays import Pixels
from studio.pose.result import TRUSTED
from studio.propagation.agreement import agreement
from studio.propagation.cameras import Scene
from studio.propagation.glance import Glance, glance_at
from studio.propagation.instances import Instance, gather_instances
from studio.propagation.joint import JUDGED_SIZE, refine_jointly
from studio.propagation.scale import find_scale
from studio.propagation.shots import Proposal, Seed, Shot, listed
from studio.rendering.context import opengl
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress, Share

MASK_SIZE = 600
JUDGED_SEEDS = 3
_MARKERS = ", the markers' side"
NO_SEED = "{} fit together, but none has an accepted label. Label one and propagate again."
NO_SCALE = "The scale of {} is unclear. Check the labels, or add photos from farther to the side."


def propagate_seeds(
    shots: Sequence[Shot], scenes: Sequence[Scene], seeds: Sequence[Seed], notes: list[str], progress: Progress
) -> Iterator[Proposal]:
    """Each seeded instance in every shot of its scene that shows it and has no seed for it.

    What stands in the way is added to `notes`; if it does for every scene, it is raised.
    """
    if not scenes:
        raise StudioError(
            "The cameras could not be recovered. The photos must overlap, show a scene with some texture that stands "
            "still, and be taken from different places: turning on the spot gives no parallax. "
            "On a plain table, lay printed markers around and propagate by those."
        )
    if loose := [shot for shot in shots if not any(shot in scene.camera_from_world for scene in scenes)]:
        cause = "the markers do not settle it" if scenes[0].metric else "too little in common with the other photos"
        notes.append(f"No camera position was found for {listed(loose)}: {cause}.")
    usable, unusable = list[list[Instance]](), []
    for scene in scenes:
        progress.report("Finding the scale")
        own = [seed for seed in seeds if seed.shot in scene.camera_from_world]
        if own and (scale := 1.0 if scene.metric else find_scale(scene, own)):
            usable.append(gather_instances(scene, own, scale))
        else:
            unusable.append((scene, NO_SCALE if own else NO_SEED))
    reached = {shot for instances in usable for shot in instances[0].scene.camera_from_world}
    for scene, problem in unusable:
        if left := [shot for shot in scene.camera_from_world if shot not in reached]:
            notes.append(problem.format(listed(left)))
    if not usable:
        raise StudioError(" ".join(notes))
    for instances in usable:
        for index, instance in enumerate(instances):
            share = Share(progress, instance.subject.name, index, len(instances))
            instance.fit = refine_jointly(instance, instances, share)
            if astray := [seed.shot for seed in instance.seeds if not instance.twin(seed)]:
                name = instance.subject.name
                notes.append(f"The label of {name} in {listed(astray)} is turned differently from its proposals.")
        # A photo that is in two scenes takes its proposals from the larger.
        fresh = [shot for shot in instances[0].scene.camera_from_world if shot in reached]
        reached.difference_update(fresh)
        yield from _proposals(fresh, instances, notes, progress)


def _proposals(
    shots: list[Shot], instances: list[Instance], notes: list[str], progress: Progress
) -> Iterator[Proposal]:
    usual = {instance: _usual_agreement(instance, instances) for instance in instances}
    confidences: dict[Instance, list[float]] = {instance: [] for instance in instances}
    for index, shot in enumerate(shots):
        progress.report("Proposing", index / len(shots))
        pixels = shot.read()
        for instance in instances:
            if any(seed.shot is shot for seed in instance.seeds):
                continue
            with opengl():
                glance = _glance(instance, instances, shot, pixels, JUDGED_SIZE)
                if glance is None:
                    continue
                measured = agreement(glance)
                if glance.view.magnification < 1:
                    glance = _glance(instance, instances, shot, pixels, MASK_SIZE) or glance
            confidences[instance].append(expit(8 * measured.share_of(usual[instance]) - 3.5))
            fit = measured.fit(instance.pose_in(shot), confidences[instance][-1])
            yield Proposal(shot, instance.subject, fit, glance.patch())
    for instance, values in confidences.items():
        if values and np.median(values) < TRUSTED:
            notes.append(
                f"Most photos do not bear out {instance.subject.name} as labelled in {instance.seeds[0].shot.name}. "
                f"Check that label{_MARKERS * instance.scene.metric} and the camera, and whether the object moved."
            )


def _usual_agreement(instance: Instance, instances: list[Instance]) -> float:
    """In the photos where a person has seen the object."""
    shots = (seed.shot for seed in instance.seeds[:JUDGED_SEEDS])
    with opengl():
        glances = (_glance(instance, instances, shot, shot.read(), JUDGED_SIZE) for shot in shots)
        return max((agreement(glance).value for glance in glances if glance), default=0)


def _glance(instance: Instance, instances: list[Instance], shot: Shot, pixels: Pixels, size: float) -> Glance | None:
    others = instance.occluders(instances, shot)
    return glance_at(instance.subject.model, pixels, shot.camera, instance.pose_in(shot), size, others)
