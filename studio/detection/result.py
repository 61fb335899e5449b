"""What finding objects returns."""

from dataclasses import dataclass

from studio.geometry.arrays import Mask
from studio.pose.result import Fit


@dataclass(frozen=True, eq=False)
class Found(Fit):
    """One copy of a mesh."""

    index: int
    """Of the mesh, among those that were looked for."""
    score: float
    """The detector's own, from 0 to 1. `confidence` comes from comparing the pose with the photo."""
    mask: Mask
    alternatives: tuple[Fit, ...] = ()

    @property
    def rank(self) -> float:
        """From 0 to 1, for ordering. Among doubtful poses the detector's score has the greater say."""
        return self.score * (0.2 + 0.8 * self.confidence)
