"""The face of the wall that a rough place means."""

import numpy as np

from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell
from studio.geometry.arrays import Floats, normalised

REACH = 0.5
"""In metres: a place farther than this from every wall is meant as it is."""
STEEPEST = 0.5
"""The largest z of a wall's unit normal."""


def wall_face(sightlines: Sightlines, place: Floats) -> tuple[Floats, Floats] | None:
    """The point (3,) of the nearest wall that is level with a place (3,), and the level unit vector out of it.

    Level rays go through the place from the free space around it, so it may be inside the wall, and a face that looks
    out of the building does not count.
    """
    space = sightlines.space
    steps = np.linspace(-1, 1, 16) * (REACH + 2 * space.size)
    offsets = np.stack(np.meshgrid(steps, steps, [0.0]), -1).reshape(-1, 3)
    offsets = offsets[space.cell_at(place + offsets) == Cell.FREE]
    if not len(offsets):
        return None
    distances, normals = sightlines.first_hit(place + offsets, -offsets)
    misses = np.abs(distances - np.linalg.norm(offsets, axis=1))
    misses[np.abs(normals[:, 2]) > STEEPEST] = np.inf
    if misses[best := misses.argmin()] > REACH:
        return None
    hit, outward = offsets[best] - distances[best] * normalised(offsets[best]), normalised(normals[best] * (1, 1, 0))
    return place + (hit @ outward) * outward, outward
