"""Looking up one voxel of a coverage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studio.coverage.coverage import Coverage
from studio.coverage.space import Cell
from studio.runtime.errors import StudioError

FARTHEST = 1e12


@dataclass(frozen=True)
class Sighting:
    camera: str
    density: float
    """In pixels per metre."""
    distance: float
    verified: bool


@dataclass(frozen=True)
class Voxel:
    address: tuple[int, ...]
    centre: tuple[float, ...]
    """In the venue's frame."""
    state: str
    """free, occupied or unknown."""
    seen_by: tuple[Sighting, ...] = ()
    """The sharpest first."""
    angle: float | None = None
    """The best between two cameras' rays, in radians."""
    error: float | None = None
    """Of triangulation, in metres."""


def query_voxel(
    found: Coverage, *, address: Sequence[float] | None = None, point: Sequence[float] | None = None
) -> Voxel:
    """The voxel with this address, or the one that holds this point. All beyond the grid are unknown."""
    space, given = found.space, np.asarray(point if address is None else address, float)
    if (address is None) == (point is None) or given.shape != (3,) or not (np.abs(given) < FARTHEST).all():
        raise StudioError("Give a voxel's address or a point in it, as three numbers.")
    if address is not None and (given % 1).any():
        raise StudioError(f"A voxel's address is three whole numbers, not {', '.join(f'{each:g}' for each in given)}.")
    where = space.address(given) if address is None else given.astype(np.int64)
    place = tuple(where.tolist()), tuple(space.centre(where).tolist())
    if not space.holds(where):
        return Voxel(*place, "unknown")
    index = where - space.first
    seen = tuple(Sighting(found.cameras[each.camera].name, *each[1:]) for each in found.seen_by(where))
    values = (float(found.measure(metric, index[None])[0]) for metric in ("angle", "error"))
    return Voxel(*place, Cell(space.cells[*index]).name.lower(), seen, *(v if np.isfinite(v) else None for v in values))
