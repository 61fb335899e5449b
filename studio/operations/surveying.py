"""What a venue's file is, before the user has said anything about it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from studio.coverage.venue import Shape, Venue, VenueKind
from studio.formats.cloud_chunks import Cloud
from studio.formats.plan import Drawing, read_drawing
from studio.formats.suffixes import CLOUD_SUFFIXES, MESH_SUFFIXES, PLAN_SUFFIXES
from studio.formats.units import ALL_UNITS
from studio.geometry.mesh import Mesh
from studio.operations.inputs import PathLike
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.coverage.survey import Survey

VENUE_SUFFIXES = tuple(dict.fromkeys((*MESH_SUFFIXES, *CLOUD_SUFFIXES, *PLAN_SUFFIXES)))
GLTF_SUFFIXES = (".glb", ".gltf")
PLAUSIBLE_LENGTHS = 1.5, 1000
TALLEST_CORRIDOR = 4.0


class Source(NamedTuple):
    content: Mesh | Cloud
    """In its file's axes."""
    stated: str | None
    """The unit that the file states."""
    unit: str | None
    """Of `content`, if the file states one."""


def venue_kind(path: Path) -> VenueKind:
    from studio.formats.cloud import is_cloud

    if not path.is_file():
        raise StudioError(f"There is no file {path}.")
    if path.suffix.lower() not in VENUE_SUFFIXES:
        raise StudioError(f"{path} is not a venue, whose name ends in one of {', '.join(VENUE_SUFFIXES)}.")
    return "plan" if path.suffix.lower() in PLAN_SUFFIXES else "cloud" if is_cloud(path) else "mesh"


def drawing_of(venue: Venue) -> Drawing | None:
    """A plan's drawing, at the venue's scale if it has one."""
    if venue.kind != "plan" or venue.path is None:
        return None
    drawing = _drawing(venue.path, venue.plan_page, file_version(venue.path))
    return replace(drawing, scale=venue.plan_scale or drawing.scale)


@lru_cache(maxsize=1)
def _drawing(path: Path, page: int, _version: object) -> Drawing:
    return read_drawing(path, page)


def walls_from(drawing: Drawing | None, layers: Iterable[str], venue: Venue) -> tuple[Shape, ...]:
    """A wall from the floor to the ceiling along each line of these layers of the plan."""
    lines, floor = drawing.lines if drawing else {}, venue.floor_level or 0.0
    if missing := [name for name in layers if name not in lines]:
        raise StudioError(f"{venue.path} has no layer '{missing[0]}'. It has: {', '.join(lines) or 'none'}.")
    scale, top = venue.plan_scale or 1, floor + venue.plan_height
    return tuple(
        Shape("wall", tuple(map(tuple, (line * scale).tolist())), floor, top, name=name)
        for name in layers
        for line in lines[name]
        if line.std(0).any()
    )


def inspect_venue(
    path: PathLike, page: int = 0, *, unit: str | None = None, up: str | None = None, progress: Progress = SILENT
) -> "Survey | Drawing":
    """A plan's drawing, or what a mesh or a cloud suggests of its unit, its up axis and its floors."""
    path = Path(path)
    if venue_kind(path) == "plan":
        progress.report(f"Reading {path.name}")
        return read_drawing(path, page)
    return surveyed(read_source(path, progress), unit, up, progress)


def read_source(path: Path, progress: Progress) -> Source:
    from studio.coverage.source import read_file

    progress.report(f"Reading {path.name}")
    file = read_file(venue_kind(path), path, progress)
    if isinstance(file, Cloud):
        return Source(file, file.unit, file.unit)
    if file.unit is None or file.unit in ALL_UNITS:
        return Source(file.mesh, file.unit, file.unit)
    return Source(file.mesh.scaled(file.metres_per_unit or 1), file.unit, "m")


def surveyed(source: Source, unit: str | None, up: str | None, progress: Progress) -> "Survey":
    from studio.coverage.survey import survey

    progress.report("Looking for the floor")
    return survey(source.content, unit or source.unit, up)


def standard_up(path: Path) -> str:
    return "y" if path.suffix.lower() in GLTF_SUFFIXES else "z"


def settled(venue: Venue, *, up_given: bool, progress: Progress) -> tuple[Venue, tuple[str, ...]]:
    """With the unit, up axis or scale that the user left out, and a sentence for each that was assumed."""
    if (path := venue.path) is None or (venue.unit and up_given) or venue.plan_scale:
        return venue, ()
    if venue.kind == "plan":
        if (scale := _drawing(path, venue.plan_page, file_version(path)).scale) is None:
            raise StudioError(f"{path} does not state its scale. Give a scale or a ruler under plan in --settings.")
        return replace(venue, plan_scale=scale), ()
    source = read_source(path, progress)
    if source.stated and up_given:
        return venue, ()
    found, notes = surveyed(source, venue.unit, venue.up if up_given else None, progress), []
    extent = np.ptp(found.bounds, axis=0)
    size = " × ".join(f"{side:.3g}" for side in extent) + " m"
    if not (venue.unit or source.stated):
        if found.unit != "m":
            raise StudioError(
                f"{path} does not state its unit, and does not look like metres. If it measures {size}, "
                f"give --unit {found.unit}."
            )
        if not PLAUSIBLE_LENGTHS[0] <= extent[:2].max() <= PLAUSIBLE_LENGTHS[1]:
            raise StudioError(f"{path} does not state its unit, and {size} is no likely venue. Give --unit.")
        venue = replace(venue, unit="m")
        notes.append(f"{path.name} does not state its unit. It is taken in metres, and so measures {size}.")
    up = venue.up if up_given else standard_up(path)
    if found.up_sure and found.up != up:
        # Many programs write glTF with z up. A narrow corridor with y up can look the same, but is not this tall.
        if found.up != "z" or extent[1] <= max(1.5 * extent[2], TALLEST_CORRIDOR):
            raise StudioError(
                f"{path} seems to have {found.up} up, not {up}. Give --up={found.up} if so, or else --up={up}."
            )
        up = "z"
        notes.append(f"{path.name} has its floor across z, so z is taken as up, although glTF's standard is y.")
    return replace(venue, up=up), tuple(notes)
