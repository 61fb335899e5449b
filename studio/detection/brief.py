"""A search for callers that are in a hurry, and that measure the object's edges themselves afterwards."""

from dataclasses import replace

import numpy as np

from studio.geometry.arrays import Mask
from studio.geometry.box import Box
from studio.geometry.pose import Pose
from studio.pose.result import Fit
from studio.pose.search import COARSE, FINALIST_GAP, FINALISTS, FINE, MIDDLE, Search
from studio.rendering.context import opengl

RIVAL_GAP = 5.0
"""How far behind the leader's coarse score a pose may be and still be refined beside it."""
SMALL = 120
"""In pixels across. A smaller object has few edges that can be measured apart, and its fine level costs little."""


class BriefSearch(Search):
    """Refines few poses, and offers a runner-up only if it is about as good."""

    def from_guesses(self, camera_from_object: Pose, templates: int | None) -> list[Fit]:
        guesses, middle = self._sighting.view_from_camera @ camera_from_object, replace(MIDDLE, settling=1)
        with opengl():
            rivals = self._templates().starts(self._sighting, templates or 1, self._symmetries)
            poses, scores = self._ranked(Pose.stack([guesses, rivals]), COARSE)
            close = min(int(np.count_nonzero(scores >= scores[0] - RIVAL_GAP)), FINALISTS)
            if close == 1:
                poses, lead = self._refined(poses[:1], middle)[0], np.inf
            else:
                poses, scores = self._ranked(poses[:close], middle)
                lead = (scores[0] - scores[1:]).min(initial=np.inf)
            best = poses[:1]
            if size_of(self._sighting.mask) < SMALL:
                best = self._refined(best, replace(FINE, settling=0))[0]
            return self._judged(Pose.stack([best, poses[1:2]]) if lead < FINALIST_GAP else best, lead)


def size_of(mask: Mask) -> float:
    """The side of a square with the area of its bounding box, in pixels."""
    _, _, width, height = Box.around(mask)
    return float(np.sqrt(width * height))
