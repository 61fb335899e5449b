"""Whether a calibration can be used, and what to do if not."""

import numpy as np

from studio.calibration.bundle import Bundle, Problem
from studio.calibration.flat import plane_normal
from studio.calibration.intrinsics import half_diagonal
from studio.calibration.posterior import QUANTILES, Posterior
from studio.calibration.result import Interval

WIDEST = 1.115
"""The most that the ends of a well-determined focal length's interval may differ, as a ratio: about ±5.5%."""
MOST_NOISE = 1 / 120
"""In half diagonals. A worse fit than this is of the wrong model, and its interval means nothing."""
USUAL_NOISE = 1.5
"""In pixels. No fit this close is called poor, however small the photo."""
FEWEST_POINTS = 5
"""Some camera fits almost any four pairs, right or wrong."""
LITTLE_TILT = np.radians(30)
SMALL = 0.45
"""Points that span less than this share of the photo's diagonal could be closer."""


def objection(problem: Problem, bundle: Bundle, posterior: Posterior, interval: Interval) -> str | None:
    """Why the photos do not determine the focal length, if they do not."""
    noise, (low, high) = max(view.sigma for view in problem.views), interval
    if noise > max(MOST_NOISE * half_diagonal(bundle.camera), USUAL_NOISE):
        return f"The best fit is still about {noise:.0f} px off. Check the points, the sizes and the lens model."
    if sum(len(np.unique(view.observations.points, axis=0)) for view in problem.views) < FEWEST_POINTS:
        return "Four points fit some camera even if one of them is wrong. Add more, to have eight or so."
    own_low, _, own_high = Posterior(posterior.slices).focal_at(*QUANTILES)
    if max(own_high / own_low, high / low) <= WIDEST:
        return None
    found = f"Anything from {own_low:.0f} to {own_high:.0f} px fits about as well."
    if posterior.prior:
        found += f" With the {posterior.prior.source} value as a prior, it is {low:.0f} to {high:.0f} px."
    return f"{found} {_advice(problem, bundle)}"


def _advice(problem: Problem, bundle: Bundle) -> str:
    tilts, spans = [], []
    for view in problem.views:
        normal, axis = plane_normal(view.observations.points), bundle.poses.rotation[view.index, 2]
        tilts.append(np.inf if normal is None else np.arccos(min(abs(axis @ normal), 1)))
        spans.append(np.linalg.norm(np.ptp(view.observations.pixels, axis=0)) / (2 * half_diagonal(bundle.camera)))
    steps = ["tilt the board or flat object by about 45°, about its diagonal"] * bool(max(tilts) < LITTLE_TILT)
    steps += ["move closer, so that the object fills the photo"] * bool(max(spans) < SMALL)
    text = ", or ".join([*steps, "add a photo from another angle"])
    return f"{text[0].upper()}{text[1:]}. For a fixed camera, add distant points or hold a tilted board close to it."
