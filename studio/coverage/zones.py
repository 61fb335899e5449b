"""The floor that each zone is judged on."""

from dataclasses import dataclass

import numpy as np

from studio.coverage.goals import Goals, Requirement
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Outline
from studio.geometry.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class ZoneFloor:
    name: str
    requirement: Requirement
    height: float
    indices: Indices
    """(n, 3): the free voxels at that height above the zone's floor."""
    occupied: int
    """How many more columns of its floor are occupied at that height, or are not that high."""
    unscanned: int
    """How many more are unknown there."""


def zone_floors(space: Space, goals: Goals) -> list[ZoneFloor]:
    """The goals' zones in order, then the floor that lies in none if it has a requirement."""
    x, y = space.centres(0), space.centres(1)
    floors, rest = [], np.ones(space.floor.shape, bool)
    for zone in goals.zones:
        inside = within(zone.outline, x, y)
        rest &= ~inside
        height = goals.height if zone.height is None else zone.height
        floors.append(_floor(space, inside, zone.name, zone.requirement, height))
    if goals.requirement is not None:
        name = "Other floor" if goals.zones else "Whole floor"
        floors.append(_floor(space, rest, name, goals.requirement, goals.height))
    return floors


def within(outline: Outline, x: Floats, y: Floats) -> Mask:
    """[x, y]: which points of a lattice the outline encloses. Outlines that share an edge share no point."""
    inside = np.zeros((len(x), len(y)), bool)
    for start, end in zip(outline, outline[1:] + outline[:1], strict=True):
        (x0, y0), (x1, y1) = sorted((start, end), key=lambda corner: corner[1])
        rows = (y0 <= y) & (y < y1)
        inside[:, rows] ^= x[:, None] < x0 + (y[rows] - y0) * (x1 - x0) / ((y1 - y0) or 1)
    return inside


def _floor(space: Space, inside: Mask, name: str, requirement: Requirement, height: float) -> ZoneFloor:
    level, free = space.layer(height)
    x, y = np.nonzero(inside & free)
    left_out = inside & ~free & np.isfinite(space.floor)
    # What lies above the ceiling is unknown too, but nobody failed to scan it.
    roof = np.fmin(space.ceiling, space.origin[2] + space.cells.shape[2] * space.size)
    indoors = left_out & (space.floor + height < roof)
    unscanned = int((space.cells[*np.nonzero(indoors), level[indoors]] == Cell.UNKNOWN).sum())
    indices = np.stack([x, y, level[x, y]], axis=-1)
    return ZoneFloor(name, requirement, height, indices, int(left_out.sum()) - unscanned, unscanned)
