"""From evidence to a rank and a confidence.

The weights are rounded from logistic fits over many objects; docs/method.md says on what.
"""

import numpy as np
from scipy.special import expit

from studio.alignment.evidence import Evidence
from studio.geometry.arrays import Floats, Mask
from studio.geometry.pose import rotation_angle

AGREEMENT = np.radians(25)


def score(evidence: Evidence) -> Floats:
    """Higher for the better of two poses on one view; a difference is roughly the logarithm of their odds."""
    outline = 1.5 * evidence.covered + 9 * evidence.border + 6 * evidence.contour + 4 * evidence.edges
    pattern = 8 * evidence.pattern + 8 * _pattern_share(evidence) + 2.5 * evidence.mesh_pattern
    return outline + pattern - 4.5 * np.log(evidence.colour_mse + 1e-3)


def confidence(evidence: Evidence, lead: float = np.inf) -> Floats:
    """Roughly the chance that a pose is right, if its score is `lead` above that of the best other pose."""
    # The tint's say is limited, as a CAD file's colours often have nothing to do with the part's.
    match = 5.5 * evidence.border + 11.5 * _pattern_share(evidence) - 7 * np.minimum(evidence.tint, 0.35)
    bare = np.maximum(0.88 - evidence.covered, 0)
    return expit(match - 15 * bare - 1.2 * evidence.slack - 4.1) * expit(1.5 * lead - 0.7)


def distinct(rotations: Floats, angle: float, count: int, symmetries: Floats | None = None) -> list[int]:
    """The indices of the first `count` rotations that are more than `angle` from every earlier choice.

    A choice also stands for its twins under the object's `symmetries`, which are rotations (k, 3, 3).
    """
    free, chosen = np.ones(len(rotations), bool), list[int]()
    while free.any() and len(chosen) < count:
        chosen.append(int(free.argmax()))
        twins = rotations[chosen[-1:]] if symmetries is None else rotations[chosen[-1]] @ symmetries
        free &= (rotations.reshape(-1, 9) @ twins.reshape(-1, 9).T).max(1) < 1 + 2 * np.cos(angle)
    return chosen


def agreeing(rotations: Floats) -> list[Mask]:
    """Groups (n,) of the rotations (n, 3, 3) that are close to one of them, largest first."""
    agree, groups = rotation_angle(rotations[:, None], rotations) < AGREEMENT, []
    while agree.any():
        groups.append(agree[agree.sum(1).argmax()].copy())
        agree[groups[-1]] = agree[:, groups[-1]] = False
    return groups


def _pattern_share(evidence: Evidence) -> Floats:
    return evidence.pattern / (evidence.photo_pattern + 0.05)
