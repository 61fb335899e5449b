"""A venue's file, read into the venue's frame."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from studio.coverage.venue import Venue
from studio.formats.cloud import Cloud, read_cloud
from studio.formats.units import UnitNeeded, metres_per
from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.formats.mesh import MeshFile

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
        parts = tuple(replace(part, vertices=part.vertices @ matrix) for part in source.parts)
        return Mesh(parts, notes=source.notes)
    points = source.points if (metres, up) == (1, "z") else source.points @ matrix.astype(np.float32)
    return Cloud(points, source.offset @ matrix, source.colours, "m")


def load_source(venue: Venue) -> Mesh | Cloud | None:
    """In the venue's frame. A plan has none. The last one is kept for as long as its file stays the same."""
    if venue.kind == "plan":
        return None
    if venue.path is None:
        raise StudioError(f"A venue that is a {venue.kind} needs a file.")
    return _loaded(venue.kind, venue.path, venue.unit, venue.up, file_version(venue.path))


def read_file(kind: str, path: Path, progress: Progress = SILENT) -> "MeshFile | Cloud":
    """In its own numbers and axes. It is kept until it is loaded, as a file is often surveyed first."""
    held = _held(path.resolve(), file_version(path))
    if not held and kind == "mesh":
        from studio.formats.mesh import read_mesh_file

        held.append(read_mesh_file(path))
    elif not held:
        held.append(read_cloud(path, progress))
    return held[0]


@lru_cache(maxsize=1)
def _held(_path: Path, _version: object) -> "list[MeshFile | Cloud]":
    return []


@lru_cache(maxsize=1)
def _loaded(kind: str, path: Path, unit: str | None, up: str, _version: object) -> Mesh | Cloud:
    file = read_file(kind, path)
    _held.cache_clear()
    source: Mesh | Cloud = file if isinstance(file, Cloud) else file.mesh
    stated = (metres_per(file.unit) if file.unit else None) if isinstance(file, Cloud) else file.metres_per_unit
    if (metres := metres_per(unit) if unit else stated) is None:
        raise UnitNeeded(path, tuple(np.ptp(source.bounds, axis=0).tolist()))
    return upright(source, metres, up)
