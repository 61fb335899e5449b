"""A search for callers that are in a hurry, and that measure the pose themselves afterwards."""

from dataclasses import replace

import numpy as np

from studio.geometry.pose import Pose
from studio.pose.result import Fit
from studio.pose.search import COARSE, FINALISTS, MIDDLE, Search
from studio.rendering.context import opengl

RIVAL_GAP = 5.0
"""How far behind the leader's coarse score a pose may be and still be refined beside it."""
BRIEF = replace(MIDDLE, settling=1)


class BriefSearch(Search):
    """Has no fine level and offers no runners-up. Close rivals still lower the confidence."""

    def from_guesses(self, camera_from_object: Pose, templates: int | None) -> list[Fit]:
        guesses = self._sighting.view_from_camera @ camera_from_object
        with opengl():
            rivals = self._templates().starts(self._sighting, templates or 1, self._symmetries)
            poses, scores = self._ranked(Pose.stack([guesses, rivals]), COARSE)
            close = min(int(np.count_nonzero(scores >= scores[0] - RIVAL_GAP)), FINALISTS)
            if close == 1:
                return self._judged(self._refined(poses[:1], BRIEF)[0])
            poses, scores = self._ranked(poses[:close], BRIEF)
            return self._judged(poses[:1], (scores[0] - scores[1:]).min(initial=np.inf))
