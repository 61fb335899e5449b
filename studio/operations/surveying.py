"""What a venue's file is, before the user has said anything about it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from studio.coverage.venue import Shape, Venue, VenueKind
from studio.formats.plan import Drawing
from studio.formats.suffixes import CLOUD_SUFFIXES, MESH_SUFFIXES, PLAN_SUFFIXES
from studio.operations.inputs import PathLike
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.coverage.survey import Survey

VENUE_SUFFIXES = tuple(dict.fromkeys((*MESH_SUFFIXES, *CLOUD_SUFFIXES, *PLAN_SUFFIXES)))
GLTF_SUFFIXES = (".glb", ".gltf")


def venue_kind(path: Path) -> VenueKind:
    from studio.formats.cloud import is_cloud

    if not path.is_file():
        raise StudioError(f"There is no file {path}.")
    if path.suffix.lower() not in VENUE_SUFFIXES:
        raise StudioError(f"{path} is not a venue, whose name ends in one of {', '.join(VENUE_SUFFIXES)}.")
    return "plan" if path.suffix.lower() in PLAN_SUFFIXES else "cloud" if is_cloud(path) else "mesh"


def walls_from(drawing: Drawing | None, layers: Iterable[str], venue: Venue) -> tuple[Shape, ...]:
    """A wall from the floor to the ceiling along each line of these layers of the plan."""
    lines, floor = drawing.lines if drawing else {}, venue.floor_level or 0.0
    if missing := [name for name in layers if name not in lines]:
        raise StudioError(f"{venue.path} has no layer '{missing[0]}'. It has: {', '.join(lines) or 'none'}.")
    return tuple(
        Shape(
            "wall", tuple(map(tuple, (line * venue.plan_scale).tolist())), floor, floor + venue.plan_height, name=name
        )
        for name in layers
        for line in lines[name]
        if line.std(0).any()
    )


def inspect_venue(path: PathLike, page: int = 0, *, progress: Progress = SILENT) -> "Survey | Drawing":
    """A plan's drawing, or what a mesh or a cloud suggests of its unit, its up axis and its floors."""
    from studio.coverage.survey import survey

    progress.report(f"Reading {Path(path).name}")
    return survey(path)


def settled(venue: Venue, *, up_given: bool, progress: Progress) -> tuple[Venue, tuple[str, ...]]:
    return venue, ()
