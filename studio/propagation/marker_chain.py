"""Cameras that are joined one at a time by the markers that they share, and then adjusted together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from studio.alignment.optimiser import minimise
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, step_at
from studio.markers.candidates import Candidate
from studio.propagation.marker_cues import ORIGIN, Arrangement, Resection, Sightings, turning, whitening_of
from studio.propagation.shots import Shot

GATE = 40.0
"""The squared error, in standard deviations, beyond which a marker is taken to have moved."""
ELSEWHERE, AS_GOOD = 4.0, 5.0
"""A camera has a rival if another, so many standard deviations away, costs less than so much more."""
MOST_TURN = np.radians(2)
"""A camera is settled if its turn against the first one's is known this well."""
MOST_SPOTS = 3
"""Of one marker. More would come of misreadings."""

View = Mapping[int, Sequence[Candidate]]
"""By id, the poses that a photo allows each marker."""


@dataclass(eq=False)
class Spot:
    """A place where a marker lay. One that was moved has several."""

    id: int
    surest: list[tuple[Pose, Floats]]
    """`world_from_marker` and its covariance in the world's axes, for each twin of the surest sighting."""
    likeliest: Pose
    shots: list[Shot] = field(default_factory=list)


class Chain:
    """The world's frame is the first photo's. No marker among `moved` places a camera on its own."""

    def __init__(self, views: Mapping[Shot, View], first: Shot, moved: frozenset[int] = frozenset()) -> None:
        self._views, self._moved, self._spots = views, moved, list[Spot]()
        self.camera_from_world: dict[Shot, Pose] = {}
        self._enter(first, Placement(Pose.from_rotation(np.eye(3)[None]), ORIGIN), np.zeros((6, 6)), {})

    @property
    def moved(self) -> frozenset[int]:
        """The ids that were seen in more than one place."""
        ids = [spot.id for spot in self._spots]
        return frozenset(key for key in ids if ids.count(key) > 1)

    def shared(self, shot: Shot) -> int:
        return len({spot.id for spot in self._spots} & self._views[shot].keys())

    def join(self, shot: Shot) -> bool:
        """Whether the markers known so far leave the shot one camera."""
        pairs = [
            (spot, pose, covariance, candidate)
            for spot in self._spots
            for pose, covariance in spot.surest
            for candidate in self._views[shot].get(spot.id, ())
        ]
        if not pairs:
            return False
        spots, poses, covariances, candidates = zip(*pairs, strict=True)
        world, seen = Pose.stack(poses), Pose.stack([each.camera_from_marker for each in candidates])
        cameras = Placement(seen @ world.inverse(), world.translation.mean(0))
        for gate in (None, None, GATE):
            # The world's doubts turn with the camera, so guesses that meet must be weighed afresh to agree.
            turn = turning(cameras.camera_from_object.rotation)[:, None]
            both = turn @ np.array(covariances) @ turn.swapaxes(2, 3) + [each.covariance for each in candidates]
            cue = Resection(world, seen, np.array([spot.id for spot in spots]), whitening_of(both), gate)
            cameras, left = minimise([cue], cameras, steps=6, enough=0.02)
        best = int(left.cost.argmin())
        camera = replace(cameras, camera_from_object=cameras.camera_from_object[best : best + 1])
        agreeing = {spots[pair]: poses[pair] for pair in np.flatnonzero(cue.agreeing(cameras)[best])}
        steps = cameras.step_from(camera)
        elsewhere = (steps @ left.hessian[best] * steps).sum(1) > ELSEWHERE**2
        vouched = len(agreeing) > 1 or any(spot.id not in self._moved for spot in agreeing)
        if not vouched or (left.cost[elsewhere] < left.cost[best] + AS_GOOD).any():
            return False
        self._enter(shot, camera, np.linalg.inv(left.hessian[best]), agreeing)
        return True

    def adjusted(self) -> dict[Shot, Pose]:
        """`camera_from_world` of the shots that are settled once all cameras and markers are fitted together."""
        shots, spots = list(self.camera_from_world), [spot for spot in self._spots if len(spot.shots) > 1]
        if not spots:
            return self.camera_from_world
        rows = [
            ((shots.index(shot), len(shots) + place), each.camera_from_marker, each.covariance)
            for place, spot in enumerate(spots)
            for shot in spot.shots
            for each in self._views[shot][spot.id]
        ]
        start = Placement(Pose.stack([*self.camera_from_world.values(), *(spot.likeliest for spot in spots)]), ORIGIN)
        found, left = minimise([Sightings.of(*zip(*rows, strict=True))], Arrangement(start), steps=30, enough=0.01)
        spread = np.linalg.inv(left.hessian[0])
        return {
            shot: found.poses.camera_from_object[place]
            for place, shot in enumerate(shots)
            if np.linalg.eigvalsh(spread[6 * place :, 6 * place :][:3, :3])[-1] < MOST_TURN**2
        }

    def _enter(self, shot: Shot, camera: Placement, covariance: Floats, agreeing: Mapping[Spot, Pose]) -> None:
        self.camera_from_world[shot] = camera.camera_from_object[0]
        known = {spot.id: spot for spot in agreeing}
        for key, candidates in self._views[shot].items():
            own = [_in_world(each, camera, covariance) for each in candidates]
            if spot := known.get(key):
                spot.shots.append(shot)
                spot.likeliest = agreeing[spot]
                spot.surest = min(spot.surest, own, key=lambda twins: (len(twins), np.trace(twins[0][1][:3, :3])))
            elif sum(spot.id == key for spot in self._spots) < MOST_SPOTS:
                self._spots.append(Spot(key, own, own[0][0], [shot]))


def _in_world(candidate: Candidate, camera: Placement, covariance: Floats) -> tuple[Pose, Floats]:
    """With the camera's own doubt, whose `covariance` is that of a step."""
    world_from_camera, pose = camera.camera_from_object[0].inverse(), candidate.camera_from_marker
    lever, turn = step_at(pose.translation - camera.pivots_in_camera[0]), turning(world_from_camera.rotation)
    return world_from_camera @ pose, turn @ (candidate.covariance + lever @ covariance @ lever.T) @ turn.T
