"""An object's nine control points."""

from itertools import product

import numpy as np

from studio.geometry.arrays import Floats


def control_points(bounds: Floats) -> Floats:
    """(9, 3): the centre of the box with these bounds (2, 3), then its corners from − − − to + + +."""
    return np.array([bounds.mean(0), *product(*bounds.T)])
