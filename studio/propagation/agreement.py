"""How well a photo bears out a pose when there is no mask to compare it with."""

from studio.alignment.evidence import Evidence
from studio.geometry.pose import Pose
from studio.pose.result import Fit

CHANCE = 0.2
"""The agreement of a wrong pose in a cluttered photo."""
LEAST_USUAL = 0.5
"""A seed that agrees with its photo less than this does not lower the bar any further."""


def agreement(evidence: Evidence) -> float:
    """Of one pose: the share of its contour on edges, plus twice the share of the photo's pattern that it explains."""
    return float(evidence.edges[0] + 2 * evidence.pattern[0] / (evidence.photo_pattern[0] + 0.05))


def share_of_usual(evidence: Evidence, usual: float) -> float:
    """From 0 for no more than chance, to 1 for the `usual` agreement, which is that of a pose known to be right.

    How much a right pose agrees depends on the mesh and the material, far more than on the view.
    """
    return min(max((agreement(evidence) - CHANCE) / (max(usual, LEAST_USUAL) - CHANCE), 0), 1)


def scored(camera_from_object: Pose, confidence: float, evidence: Evidence) -> Fit:
    return Fit(camera_from_object, float(confidence), float(evidence.dice[0]), float(evidence.colour_mse[0]))
