"""What pose estimation returns, and what it shows on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from studio.geometry.pose import Pose

TRUSTED = 0.5
"""Front ends present a pose with a lower confidence as doubtful."""


@dataclass(frozen=True)
class Fit:
    """A pose and how well it explains the photo."""

    camera_from_object: "Pose"
    confidence: float
    """From 0 to 1."""
    dice: float | None
    """Overlap of the rendered silhouette and the mask, from 0 to 1. None if the mask was drawn from the pose."""
    colour_mse: float
    """Mean squared difference between the photo and the render under fitted light, with colours from 0 to 1."""


def in_order(fits: Iterable[Fit]) -> list[Fit]:
    """With each runner-up less confident than the fit before it: the order comes from more evidence than theirs."""
    ordered = list[Fit]()
    for fit in fits:
        ordered.append(replace(fit, confidence=min(fit.confidence, 0.99 * ordered[-1].confidence)) if ordered else fit)
    return ordered


@dataclass(frozen=True)
class Step:
    """The leading pose at one moment of refinement: a point of a convergence plot."""

    camera_from_object: "Pose"
    dice: float
    colour_mse: float
