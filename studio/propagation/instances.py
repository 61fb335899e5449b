"""The copies of objects in a static scene, each known from the seeds that show it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studio.alignment.joint import ScaledPlacement
from studio.alignment.placement import Placement
from studio.geometry.pose import Pose, rotation_angle
from studio.propagation.cameras import Scene
from studio.propagation.glance import Occluders, may_show
from studio.propagation.shots import Seed, Shot, Subject

SAME_PLACE = 0.5
"""In mesh radii."""
DEPTH_SLACK = 3
"""One photo tells an object's distance this much less well than its direction."""
SAME_TURN = np.radians(15)


@dataclass(eq=False)
class Instance:
    scene: Scene
    seeds: list[Seed]
    """At most one per shot. The first one's camera is the reference."""
    fit: ScaledPlacement

    @property
    def subject(self) -> Subject:
        return self.seeds[0].subject

    def motion_to(self, shot: Shot) -> Pose:
        """`camera_from_reference`, not yet scaled."""
        return self.scene.motion(shot, self.seeds[0].shot)

    def pose_in(self, shot: Shot) -> Pose:
        """`camera_from_object`"""
        return self.fit.seen_from(self.motion_to(shot)).camera_from_object[0]

    def offset(self, seed: Seed) -> float:
        """How far the seed's centre is from this copy's, in mesh radii, with distance counting for less."""
        mesh = self.subject.model.mesh
        own, seeded = (pose.apply(mesh.centre) for pose in (self.pose_in(seed.shot), seed.camera_from_object))
        ray = seeded / np.linalg.norm(seeded)
        gap = own - seeded
        return float(np.linalg.norm(gap - (1 - 1 / DEPTH_SLACK) * (gap @ ray) * ray) / mesh.radius)

    def twin(self, seed: Seed) -> Pose | None:
        """Of the poses that look like the seed's, the one turned as this copy is; None if none is."""
        own = self.pose_in(seed.shot)
        twin = self.subject.symmetries.nearest(seed.camera_from_object, own)
        return twin if rotation_angle(twin.rotation, own.rotation) < SAME_TURN else None

    def occluders(self, instances: Sequence["Instance"], shot: Shot) -> Occluders:
        """Those of the other instances that the shot may show."""
        others = ((other.subject.model, other.pose_in(shot)) for other in instances if other is not self)
        return [(model, pose) for model, pose in others if may_show(model, shot.camera, pose)]


def gather_instances(scene: Scene, seeds: Sequence[Seed], scale: float) -> list[Instance]:
    """Seeds in different shots that put the same subject in the same place are one instance."""
    instances: list[Instance] = []
    for seed in seeds:
        offsets = {
            instance: instance.offset(seed)
            for instance in instances
            if instance.subject is seed.subject and all(other.shot is not seed.shot for other in instance.seeds)
        }
        if offsets and offsets[nearest := min(offsets, key=offsets.__getitem__)] < SAME_PLACE:
            nearest.seeds.append(seed)
        else:
            placement = Placement(Pose.stack([seed.camera_from_object]), seed.subject.model.mesh.centre)
            instances.append(Instance(scene, [seed], ScaledPlacement(placement, np.array([scale]))))
    return instances
