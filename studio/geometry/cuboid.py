"""Plain boxes as meshes."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh, Part, triangles_of
from studio.runtime.errors import StudioError

_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def corners_between(bounds: Floats) -> Floats:
    """(8, 3), from − − − to + + + as signs of x, y and z, of the box with this lowest and highest corner (2, 3)."""
    return np.array(list(product(*bounds.T)))


def cuboid(sides: Sequence[float]) -> Mesh:
    """With these sides along x, y and z, in metres, and the origin in the middle of its bottom."""
    if len(sides) != 3 or not all(0 < side < np.inf for side in sides):
        raise StudioError("A box needs three sides, each above zero.")
    corners = corners_between(np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]])) * sides
    return Mesh((Part(corners, triangles_of(_QUADS)),))
