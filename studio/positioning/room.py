"""Whether the venue allows a phone to be somewhere.

Ruling out the true place would hand the answer to a false one, so every doubt counts for the place.
"""

from itertools import product

import numpy as np

from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell, Space
from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import sphere_points

REACH = 3.0
"""In standard deviations: how far from its estimate the phone may be."""
LATTICE = np.array(list(product(np.linspace(-1, 1, 3), np.linspace(-1, 1, 5), np.linspace(-1, 1, 9))))
"""Finest along the last axis, which is the least certain."""
AROUND = sphere_points(48)
CASE = 1.0
"""In metres. A landmark with walls this close on all sides is in a showcase, which must be glass."""


def free_places(space: Space, place: Floats, covariance: Floats) -> Floats:
    """Points (n, 3) about the place (3,) that are not in a wall, under the floor or outside. There may be none."""
    variances, axes = np.linalg.eigh(covariance)
    # A voxel is occupied if a surface so much as touches it.
    points = place + LATTICE * (REACH * np.sqrt(variances.clip(0)) + space.size + space.clearance) @ axes.T
    cells = space.cell_at(points)
    free = cells == Cell.FREE
    if space.unscanned is not None:
        free |= (cells == Cell.UNKNOWN) & space.holds(space.address(points))
    return points[free]


def in_sight(sightlines: Sightlines, eyes: Floats, centre: Floats, radius: float) -> bool:
    """Whether any part of a landmark's bounding sphere shows from any of the eyes (n, 3)."""
    # The venue's own file may hold the landmark, so lines of sight end outside it.
    radius = 1.1 * radius + sightlines.space.clearance
    rim = centre + radius * AROUND
    if not (sightlines.first_hit(rim, AROUND)[0] > CASE)[AROUND[:, 2] > -0.3].any():
        return True
    starts, ends = np.nonzero(normalised(eyes - centre) @ AROUND.T > 0.5)
    steps = rim[ends] - eyes[starts]
    return bool((sightlines.first_hit(eyes[starts], steps)[0] >= np.linalg.norm(steps, axis=1)).any())
