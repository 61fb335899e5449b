"""What training shows on the way. Front ends import this without torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainingReport:
    step: int
    steps: int
    loss: float
    """The mean since the last report."""
    metrics: dict[str, float]
    """On samples that are not trained on. Angles are in radians and distances in metres."""
