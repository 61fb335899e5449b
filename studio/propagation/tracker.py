"""One object from one frame to the next.

Optical flow predicts the pose. What keeps it from drifting is the look of the surface, from the mesh's colours or from
earlier frames, and the edge and colour cues. Only points that look right are flowed on, so a hand cannot drag the pose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from studio.alignment.placement import Placement
from studio.alignment.refine import Level, refine_level
from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre
from studio.pose.result import TRUSTED, Fit
from studio.propagation.agreement import agreement, scored, share_of_usual
from studio.propagation.glance import MARGIN, Glance, glance_at
from studio.propagation.matches import (
    FEWEST,
    GATES,
    Look,
    corners_of,
    match_frames,
    match_look,
    painted_look,
    photographed_look,
    remembered_look,
)
from studio.propagation.shots import small_grey
from studio.rendering.model import Model

FINE = Level(size=112, margin=MARGIN, tolerances=(1,), depth_change=0.02, silhouette=0, edges=0.5, colour=0.05)
COARSE = Level(size=48, margin=MARGIN, tolerances=(1,) * 3, depth_change=0.01, silhouette=0, edges=1, colour=0.2)
"""For when flow has nothing to hold on to."""
FLOW_SIDE = 960
LOOK_SIGMA, FLOW_SIGMA = 0.6, 1.5
"""In pixels."""
PLENTY = 15
"""So many matches pin a pose down."""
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


class Tracker:
    """Starts from a glance whose pose is known to be right."""

    def __init__(self, anchor: Glance, pixels: Pixels) -> None:
        self._model: Model = anchor.model
        self._memory = [anchor]
        self._usual = agreement(anchor.evidence())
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
        placement, flowed = flowed.consensus(Placement(Pose.stack([pose]), mesh.centre), mesh.radius)
        pose = placement.camera_from_object[0]
        if len(flowed) < PLENTY and (rough := glance_at(self._model, pixels, camera, pose, COARSE.size)):
            cue = flowed.turned(rough.view.view_from_camera).cue(FLOW_SIGMA)
            *_, placement = refine_level(rough.comparison, rough.placement, COARSE, cue)
            pose = rough.view.view_from_camera.inverse() @ placement.camera_from_object[0]
        glance = glance_at(self._model, pixels, camera, pose, FINE.size)
        if glance is None:
            return None

        matches, sought = match_look(glance, self._look(glance))
        placement, matches = matches.consensus(glance.placement, mesh.radius)
        cues = matches.cue(LOOK_SIGMA), flowed.turned(glance.view.view_from_camera).cue(FLOW_SIGMA)
        *_, placement = refine_level(glance.comparison, placement, FINE, *cues)
        glance = glance.moved(placement.camera_from_object[0])
        if not glance.visible.any():
            return None

        matches, evidence = matches.near(glance.view_from_object, GATES[-1]), glance.evidence()
        confidence = self._confidence(len(matches), sought, share_of_usual(evidence, self._usual))
        if confidence >= TRUSTED and not self._painted and self._nearest(glance)[1] > NEW_VIEW:
            self._memory.append(glance)
        fit = scored(glance.camera_from_object, confidence, evidence)
        return Track(glance, fit, frame, matches.points_in_object if len(matches) >= PLENTY else _fresh_points(glance))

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
        return float(expit(from_matches + 7 * agreed - 3.5))


def _fresh_points(glance: Glance) -> Floats:
    return glance.points_in_object(corners_of(photographed_look(glance)))
