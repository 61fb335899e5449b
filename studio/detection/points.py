"""An object's nine control points."""

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.cuboid import corners_between


def control_points(bounds: Floats) -> Floats:
    """(9, 3): the centre of the box with these bounds (2, 3), then its corners from − − − to + + +."""
    return np.array([bounds.mean(0), *corners_between(bounds)])
