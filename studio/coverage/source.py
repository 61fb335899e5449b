"""A venue's file, read into the venue's frame."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from studio.coverage.venue import Venue
from studio.formats.cloud import Cloud, read_cloud
from studio.formats.units import UnitNeeded, metres_per
from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError

# For each of the venue's axes, the file's axis that becomes it, counted from 1. All are rotations.
_AXES = {"z": (1, 2, 3), "-z": (1, -2, -3), "y": (1, -3, 2), "-y": (1, 3, -2), "x": (-3, 2, 1), "-x": (3, 2, -1)}


def venue_from_file(up: str) -> Floats:
    """The rotation (3, 3) that turns the file's `up` axis to z."""
    if up not in _AXES:
        raise StudioError(f"'{up}' is not an axis. Use one of {', '.join(sorted(_AXES, key=len))}.")
    return np.eye(3)[np.abs(_AXES[up]) - 1] * np.sign(_AXES[up])[:, None]


def upright(source: Mesh | Cloud, metres: float, up: str) -> Mesh | Cloud:
    """A source in its file's numbers and axes, in the venue's frame."""
    matrix = venue_from_file(up).T * metres
    if isinstance(source, Mesh):
        return Mesh(tuple(replace(part, vertices=part.vertices @ matrix) for part in source.parts))
    points = source.points if (metres, up) == (1, "z") else source.points @ matrix.astype(np.float32)
    return Cloud(points, source.offset @ matrix, source.colours, "m")


def load_source(venue: Venue) -> Mesh | Cloud | None:
    """In the venue's frame. A plan has none. The last one is kept for as long as its file stays the same."""
    if venue.kind == "plan":
        return None
    if venue.path is None:
        raise StudioError(f"A venue that is a {venue.kind} needs a file.")
    status = venue.path.stat() if venue.path.is_file() else None
    return _loaded(venue.kind, venue.path, venue.unit, venue.up, status and (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _loaded(kind: str, path: Path, unit: str | None, up: str, _version: object) -> Mesh | Cloud:
    if kind == "mesh":
        from studio.formats.mesh import read_mesh

        return upright(read_mesh(path, unit), 1, up)
    cloud = read_cloud(path)
    if (unit := unit or cloud.unit) is None:
        raise UnitNeeded(path, tuple(np.ptp(cloud.bounds, axis=0).tolist()))
    return upright(cloud, metres_per(unit), up)
