"""From evidence to a rank and a confidence."""

import numpy as np

from studio.alignment.evidence import Evidence
from studio.geometry.arrays import Floats


def score(evidence: Evidence) -> Floats:
    """Higher for the better of two poses on the same view."""
    e = evidence
    return 4 * e.covered + e.visible - 3 * e.unboxed + 2 * e.border + e.edges + 4 * e.pattern + e.explained


def confidence(evidence: Evidence) -> Floats:
    return np.clip(evidence.border * evidence.covered, 0, 1)
