"""One object from one frame to the next.

Optical flow predicts the pose. What keeps it from drifting is the look of the surface, from the mesh's colours or from
earlier frames, and the edge and colour cues. Only points that look right are flowed on, so a hand cannot drag the pose.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from studio.alignment.placement import Placement
from studio.alignment.refine import Level, refine_level
from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre
from studio.pose.result import Fit
from studio.propagation.agreement import agreement, chance_of_edges
from studio.propagation.glance import MARGIN, Glance, glance_at
from studio.propagation.matches import (
    FEWEST,
    GATES,
    Look,
    Matches,
    corners_of,
    match_frames,
    match_look,
    painted_look,
    photographed_look,
    remembered_look,
)
from studio.propagation.regions import pose_from_regions
from studio.propagation.shots import small_grey
from studio.rendering.model import Model

FINE = Level(size=112, margin=MARGIN, tolerances=(1,), depth_change=0.02, silhouette=0, edges=0.5, colour=0.05)
SETTLING = replace(FINE, settling=2)
"""For an object with too few matches to bring it close beforehand."""
FLOW_SIDE = 960
PAINTED_SIGMA, REMEMBERED_SIGMA, FLOW_SIGMA = 0.6, 1.5, 2.0
"""In pixels. A remembered look carries the error of the pose that it was taken with."""
POOR, CLEARLY = 0.6, 0.1
"""Shares of the usual agreement."""
PLENTY = 15
"""So many matches pin a pose down."""
SURE = 0.9
"""With this confidence, no other prediction is tried."""
CHANCE_EVERY = 6
"""In frames. The clutter around the object changes slowly, and measuring it costs a render."""
NEW_VIEW = np.radians(20)
"""A frame is remembered if it sees the object from this far beside all that are."""


@dataclass(frozen=True, eq=False)
class Track:
    """The object in one frame."""

    glance: Glance
    fit: Fit
    frame: tuple[Pixels, Camera]
    """Small and grey."""
    points_in_object: Floats
    """(n, 3): those to follow into the next frame."""


class _Found(NamedTuple):
    glance: Glance
    fit: Fit
    matches: Matches
    agreed: float


class Tracker:
    """Starts from a glance whose pose is known to be right."""

    def __init__(self, anchor: Glance, pixels: Pixels) -> None:
        self._model: Model = anchor.model
        self._memory, self._latest = [anchor], anchor
        self._chance, self._steps = chance_of_edges(anchor), 0
        self._usual = agreement(anchor, self._chance).value
        matches, sought = match_look(anchor, painted_look(anchor))
        # A CAD file's colours often have nothing to do with the part's.
        self._painted = len(matches.consensus(anchor.placement, self._model.mesh.radius)[1]) >= max(PLENTY, sought / 4)
        frame = small_grey(pixels, anchor.camera, FLOW_SIDE)
        self.start = Track(anchor, Fit(anchor.camera_from_object, 1, 1, 0), frame, _fresh_points(anchor))

    def step(self, last: Track, pixels: Pixels, camera: Camera) -> Track | None:
        """The object in a frame that comes soon after `last`, or None if it has left the picture."""
        mesh, pose = self._model.mesh, last.fit.camera_from_object
        frame = small_grey(pixels, camera, FLOW_SIDE)
        flowed = match_frames(last.points_in_object, pose, last.frame, frame)
        # Matches are judged in a plane, where a fisheye's pixels grow without bound unless it faces the object.
        aim = last.glance.view.view_from_camera if camera.fisheye else Pose.from_rotation(np.eye(3))
        placement, flowed = flowed.turned(aim).consensus(Placement(Pose.stack([aim @ pose]), mesh.centre), mesh.radius)
        pose, flowed = aim.inverse() @ placement.camera_from_object[0], flowed.turned(aim.inverse())
        found = None
        for predicted in self._predictions(pose, len(flowed), pixels, camera):
            rival = self._settled(pixels, camera, predicted, flowed)
            if rival and (found is None or rival.fit.confidence > found.fit.confidence):
                found = rival
            if found and found.fit.confidence > SURE:
                break
        if found is None:
            return None
        # A flat face looks almost the same when tilted the other way; only the rest of the object tells which it is.
        if found.agreed < POOR and (mirror := found.matches.mirrored(found.glance.view_from_object)):
            rival = self._settled(pixels, camera, found.glance.in_camera(mirror), flowed)
            if rival and rival.agreed > found.agreed + CLEARLY and len(rival.matches) > 0.8 * len(found.matches):
                found = rival
        glance, matches = found.glance, found.matches
        self._steps += 1
        if self._steps % CHANCE_EVERY == 0:
            self._chance = (self._chance + chance_of_edges(glance)) / 2
        if found.fit.confidence > SURE:
            self._latest = glance
            if not self._painted and self._nearest(glance)[1] > NEW_VIEW:
                self._memory.append(glance)
        points = matches.points_in_object if len(matches) >= PLENTY else _fresh_points(glance)
        return Track(glance, found.fit, frame, points)

    def _predictions(self, pose: Pose, flowed: int, pixels: Pixels, camera: Camera) -> Iterator[Pose]:
        """The pose that flow gives, and the one that the object's colours give; the likelier first."""
        if flowed >= PLENTY:
            yield pose
        yield (by_colours := pose_from_regions(self._latest, pixels, camera, pose))
        if flowed < PLENTY:
            # One fit to the colours may stop short of a quick turn.
            yield pose_from_regions(self._latest, pixels, camera, by_colours)
            yield pose

    def _settled(self, pixels: Pixels, camera: Camera, pose: Pose, flowed: Matches) -> _Found | None:
        """The pose near a predicted one that suits the frame."""
        glance = glance_at(self._model, pixels, camera, pose, FINE.size)
        if glance is None:
            return None
        matches, sought = match_look(glance, self._look(glance))
        placement, matches = matches.consensus(glance.placement, self._model.mesh.radius)
        sigma = PAINTED_SIGMA if self._painted else REMEMBERED_SIGMA
        cues = matches.cue(sigma), flowed.turned(glance.view.view_from_camera).cue(FLOW_SIGMA)
        *_, placement = refine_level(glance.comparison, placement, FINE if len(matches) >= PLENTY else SETTLING, *cues)
        glance = glance.moved(placement.camera_from_object[0])
        if not glance.visible.any():
            return None
        matches, measured = matches.near(glance.view_from_object, GATES[-1]), agreement(glance, self._chance)
        agreed = measured.share_of(self._usual)
        fit = measured.fit(glance.camera_from_object, self._confidence(len(matches), sought, agreed))
        return _Found(glance, fit, matches, agreed)

    def _look(self, glance: Glance) -> Look:
        return painted_look(glance) if self._painted else remembered_look(glance, self._nearest(glance)[0])

    def _nearest(self, glance: Glance) -> tuple[Glance, float]:
        """The remembered glance that sees the object from most nearly the same side, and the angle between them."""
        poses = Pose.stack([each.view_from_object for each in (glance, *self._memory)])
        sides = normalised(camera_centre(poses) - self._model.mesh.centre)
        cosines = sides[1:] @ sides[0]
        return self._memory[int(cosines.argmax())], float(np.arccos(min(cosines.max(), 1)))

    def _confidence(self, matched: int, sought: int, agreed: float) -> float:
        """Matches that agree on a pose hardly come by chance, even if a hand hides most of the others."""
        from_matches = 4 * min(max(matched - FEWEST, 0) / PLENTY, 1) + 2 * matched / max(sought, PLENTY)
        # Matches with an earlier frame show that the object is there, but not that the pose has not drifted.
        return float(expit(from_matches * (1 if self._painted else 0.55) + 8 * agreed - 4))


def _fresh_points(glance: Glance) -> Floats:
    return glance.points_in_object(corners_of(photographed_look(glance)))
