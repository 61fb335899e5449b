"""How well a photo bears out a pose when there is no mask to compare it with."""

from dataclasses import dataclass, replace

import numpy as np

from studio.alignment.evidence import Evidence
from studio.geometry.pose import Pose
from studio.pose.result import Fit
from studio.propagation.glance import Glance

LEAST_USUAL = 0.35
"""A seed that agrees with its photo less than this does not lower the bar any further."""


@dataclass(frozen=True)
class Agreement:
    value: float
    """The share of the contour on edges beyond chance, plus twice the share of the photo's pattern that is explained.

    It is about 0 or less for a wrong pose. For a right one it depends on the mesh and the material more than the view.
    """
    evidence: Evidence

    def share_of(self, usual: float) -> float:
        """From 0 to 1, where `usual` is the value of a pose that is known to be right."""
        return min(max(self.value / max(usual, LEAST_USUAL), 0), 1)

    def fit(self, camera_from_object: Pose, confidence: float) -> Fit:
        return Fit(camera_from_object, float(confidence), None, float(self.evidence.colour_mse[0]))


def agreement(glance: Glance, chance: float | None = None) -> Agreement:
    """Measures the `chance_of_edges` unless it is given."""
    evidence, chance = glance.evidence(), chance_of_edges(glance) if chance is None else chance
    value = evidence.edges - chance + 2 * evidence.pattern / (evidence.photo_pattern + 0.05)
    return Agreement(float(value[0]), evidence)


def chance_of_edges(glance: Glance) -> float:
    """The share of any contour that lies on an edge in this clutter, as seen by sliding the picture away under it."""
    view = glance.view
    slid = np.roll(view.colours, (int(0.37 * view.camera.height), int(0.23 * view.camera.width)), (0, 1))
    return float(replace(glance, view=replace(view, colours=slid)).evidence().edges[0])
