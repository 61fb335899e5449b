"""Residuals as arrows that are long enough to see."""

import math
from collections.abc import Sequence

import numpy as np

from studio.calibration.result import Residuals
from studio.geometry.arrays import Floats

ARROW_SHARE = 0.02
"""How long a typical residual is drawn, as a share of the photo's width."""


def round_below(value: float) -> float:
    """The nearest of … 0.5, 1, 2, 5, 10 … that is no larger."""
    power = 10 ** np.floor(np.log10(value))
    return float(max(step * power for step in (1, 2, 5) if step * power <= value * 1.000001))


def magnification(residuals: Sequence[Residuals], width: int) -> float:
    lengths = [math.hypot(*error) for each in residuals for error in each.errors]
    typical = float(np.percentile(lengths, 80)) if lengths else 1
    return round_below(float(np.clip(ARROW_SHARE * width / max(typical, 1e-9), 1, 500)))


def arrows(tails: Floats, errors: Floats) -> Floats:
    """One polyline, broken by NaN, of arrows from `tails` (n, 2) along `errors` (n, 2)."""
    tips, across = tails + errors, errors[:, ::-1] * [0.13, -0.13]
    barbs = tips - 0.28 * errors
    return np.stack([tails, tips, barbs + across, tips, barbs - across, tips * np.nan], axis=1).reshape(-1, 2)
