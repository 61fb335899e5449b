"""What training shows on the way. Front ends import this without torch."""

from dataclasses import dataclass
from math import degrees


@dataclass(frozen=True)
class TrainingReport:
    step: int
    steps: int
    loss: float
    """The mean since the last report."""
    metrics: dict[str, float]
    """On samples that are not trained on. Angles are in radians and distances in metres."""

    @property
    def summary(self) -> str:
        if "found" in self.metrics:
            return f"finds {self.metrics['found']:.0%} of the objects in unseen scenes"
        if "warp_error" in self.metrics:
            return f"places the bent grid within {self.metrics['warp_error']:.1%} of a marker's side, on average"
        return (
            f"mean error {degrees(self.metrics['mean_angle']):.1f}° and {1000 * self.metrics['mean_distance']:.0f} mm"
        )
