"""What the worker runs for this workspace, under the rules of `studio.gui.jobs`."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from studio.coverage.goals import Goals
from studio.coverage.layout import Layout, PlacedCamera
from studio.coverage.venue import Venue
from studio.geometry.arrays import Pixels
from studio.geometry.pose import Pose
from studio.gui.shapes import Shape
from studio.gui.venue.display import Address, Display, Facts, Model, Paper, Picture
from studio.operations.standing import mounted
from studio.positioning.result import Location
from studio.positioning.scanned import ScannedObject
from studio.project.records import LandmarkRecord, LayoutRecord, MeshRecord, Record, Thing, VenueRecord
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.coverage.coverage import Coverage
    from studio.coverage.sightlines import Sightlines
    from studio.gui.venue.painting import Painter

OFF_WALL = 0.002
"""In metres, so that the wall is not drawn over a marker."""
Version = tuple[object, ...] | None
"""Of the venue's file. It only makes a question a new one once the file has changed."""


class Phones(NamedTuple):
    landmarks: tuple[tuple[str, Thing, Pose], ...]
    """Each one's name, thing and `venue_from_object`."""
    exif: bool


class Scene(NamedTuple):
    venue: Venue
    version: Version
    cameras: tuple[PlacedCamera, ...]
    goals: Goals
    phones: Phones | None = None
    """Only for the report, and while a measure of theirs is on show."""


def paper(path: Path, page: int, scale: float | None, version: Version, *, progress: Progress) -> Paper:
    progress.report(f"Reading {path.name}")
    from studio.formats.plan import read_drawing
    from studio.gui.venue.scenery import paper_of

    return paper_of(read_drawing(path, page), scale)


def model(venue: Venue, version: Version, *, progress: Progress) -> Model:
    progress.report("Building the voxels")
    from studio.gui.venue.scenery import model_of
    from studio.operations.coverage import preview_of, space_of

    space = space_of(venue, progress)
    return model_of(space, preview_of(venue, progress))


def picture(scene: Scene, display: Display, *, progress: Progress) -> Picture:
    return _painter(scene, progress).picture(display)


def facts(scene: Scene, address: Address, *, progress: Progress) -> Facts | None:
    return _painter(scene, progress).facts(address)


def camera_view(venue: Venue, placed: PlacedCamera, width: int, *, progress: Progress) -> Pixels:
    from studio.operations import coverage

    return coverage.camera_view(venue, placed, width, progress=progress)


def read_layout(path: Path, venue: Venue, *, progress: Progress) -> Layout:
    progress.report(f"Reading {path.name}")
    from studio.operations.coverage import load_layout

    return load_layout(path, venue)


def export(scene: Scene, out: Path, *, progress: Progress) -> None:
    progress.report(f"Writing {out.name}")
    from studio.operations.coverage import export_coverage

    export_coverage(_coverage(scene, progress), out, progress)


def report(scene: Scene, name: str, others: Sequence[Layout], title: str, out: Path, *, progress: Progress) -> None:
    """`name` is that of the scene's layout."""
    progress.report(f"Writing {out.name}")
    from studio.operations.venue_report import coverage_report

    layout, landmarks = Layout(name, scene.cameras), scene.phones.landmarks if scene.phones else ()
    coverage_report(
        scene.venue, layout, out, goals=scene.goals, others=others, title=title, landmarks=landmarks, progress=progress
    )


def onto_wall(venue: Venue, venue_from_marker: Pose, *, progress: Progress) -> Pose:
    """Flat on the wall that it is near, if any, and facing the room."""
    from studio.coverage.wall_face import wall_face
    from studio.operations.coverage import sightlines_of

    if (face := wall_face(sightlines_of(venue, progress), venue_from_marker.translation)) is None:
        return venue_from_marker
    point, (x, y, _) = face
    return mounted(point + OFF_WALL * face[1], "wall", math.atan2(x, -y))


def make_sample(folder: Path, *, progress: Progress) -> list[Record]:
    progress.report("Making the sample")
    from studio.operations.inputs import load_mesh
    from studio.operations.projects import OBJECT_COLOURS
    from studio.operations.sample import make_sample_venue

    sample = make_sample_venue(folder)
    venue = VenueRecord(sample.name, sample.venue, sample.goals)
    records: list[Record] = [venue, LayoutRecord(venue.id, sample.layout)]
    for (path, landmark), colour in zip(sample.landmarks, OBJECT_COLOURS, strict=False):
        mesh = MeshRecord(path.stem, path, None, load_mesh(path).digest, colour)
        records += [mesh, LandmarkRecord(venue.id, mesh.id, landmark)]
    return records


def scanned_shape(scanned: ScannedObject | Path, *, progress: Progress) -> tuple[ScannedObject, Shape]:
    """Of a landmark's map, or of a file as it is now."""
    progress.report(f"Reading {scanned.name}")
    from studio.operations.map_files import checked_map, scanned_object

    scanned = scanned_object(scanned) if isinstance(scanned, Path) else scanned
    return scanned, Shape.of(checked_map(scanned).mesh)


def locate(project: Path, photo: Path, *, progress: Progress) -> Location:
    progress.report(f"Locating {photo.name}")
    from studio.operations import locating

    return locating.locate(project, photo, progress=progress)


def _coverage(scene: Scene, progress: Progress) -> "Coverage":
    from studio.operations.coverage import coverage

    return coverage(scene.venue, scene.cameras, goals=scene.goals, progress=progress)


def _painter(scene: Scene, progress: Progress) -> "Painter":
    from studio.operations.coverage import sightlines_of

    painter = _painter_of(sightlines_of(scene.venue, progress))
    painter.follow(scene.cameras, scene.goals, progress)
    painter.follow_phones(scene.phones, progress)
    return painter


@lru_cache(maxsize=1)
def _painter_of(sightlines: "Sightlines") -> "Painter":
    from studio.gui.venue.painting import Painter

    return Painter(sightlines)
