"""Placing and changing landmarks with no window. They and their objects are named as a user would."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from studio.coverage.source import venue_from_file
from studio.coverage.venue import Venue
from studio.operations.coverage import preview_of, space_of
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike, load_mesh
from studio.operations.landmarks import add_landmark, landmarks_of, map_at
from studio.operations.naming import object_named
from studio.operations.projects import source_in
from studio.operations.sites import open_site
from studio.operations.standing import WITHIN_REACH, level_below, mounted, stood
from studio.operations.surveying import standard_up
from studio.positioning.landmarks import Sign
from studio.positioning.printed import PrintedMarker
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LandmarkRecord, MeshRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress


def stand_landmark(
    project: PathLike,
    mesh: PathLike,
    at: Sequence[float],
    *,
    turn: float = 0.0,
    up: str | None = None,
    unit: str | None = None,
    name: str | None = None,
    progress: Progress = SILENT,
) -> LandmarkRecord:
    """Adds a mesh or map file, or the project's object of that name, with the middle of its box's bottom `at` a place.

    Given only x and y, it stands on what is below. Its axis `up` is by default z, or y for glTF. `turn` is about the
    vertical, in radians.
    """
    if len(at) not in (2, 3) or not np.isfinite([*at, turn]).all():
        raise StudioError("A landmark's place is two or three numbers, and its turn is one.")
    venue, path = open_site(project, progress=progress).venue, Path(mesh).resolve()
    with Project(Path(project)) as opened:
        meshes = opened.document.meshes.values()
        source: MeshRecord | ScannedObject | Path = map_at(path, unit) or path
        if isinstance(source, ScannedObject):
            bounds = np.array(source.box)
        elif not path.is_file() or (unit is None and any(each.path == path for each in meshes)):
            source = object_named(opened.document, str(mesh))
            bounds = checked_mesh(source).bounds
        else:
            bounds = load_mesh(source_in(opened.document, path), unit).bounds
        rotation = venue_from_file(up or standard_up(source if isinstance(source, Path) else source.path))
        foot = np.array(at if len(at) == 3 else (*at, _level_at(venue, at[0], at[1], progress)), float)
        return add_landmark(opened, source, stood(bounds, rotation, foot, turn), name, unit=unit)


def mount_marker(
    project: PathLike,
    marker: PrintedMarker,
    at: Sequence[float],
    *,
    on: str = "wall",
    turn: float = 0.0,
    name: str | None = None,
) -> LandmarkRecord:
    """Makes a marker a landmark, with its middle `at` a place on a wall, the floor or the ceiling.

    With no `turn`, in radians about the vertical, the print's right is the venue's x. On a wall it then faces −y.
    """
    if len(at) != 3 or not np.isfinite([*at, turn]).all():
        raise StudioError("A marker's place is three numbers, and its turn is one.")
    return add_landmark(project, marker, mounted(at, on, turn), name)


def remove_landmark(project: PathLike, name: str) -> None:
    """Its object stays in the project."""
    with Project(Path(project)) as opened:
        opened.apply(Edit("remove landmark", remove=[landmark_named(opened.document, name)]))


def set_signs(project: PathLike, name: str, signs: Iterable[Sign]) -> None:
    """In place of all that the landmark has."""
    signs = tuple(signs)
    for sign in signs:
        if not sign.text.strip() or sign.corner not in range(8) or not np.isfinite(sign.towards or 0).all():
            raise StudioError("A sign needs a text, a corner from 0 to 7 and, if it points, a place.")
    with Project(Path(project)) as opened:
        record = landmark_named(opened.document, name)
        opened.apply(Edit("change signs", put=[replace(record, landmark=replace(record.landmark, signs=signs))]))


def landmark_named(document: Document, name: str) -> LandmarkRecord:
    records = {record.landmark.name: record for record in landmarks_of(document)}
    if name not in records:
        raise StudioError(f"The project has no landmark '{name}'. It has {', '.join(records) or 'none'}.")
    return records[name]


def _level_at(venue: Venue, x: float, y: float, progress: Progress) -> float:
    space, preview = space_of(venue, progress), preview_of(venue, progress)
    floor = space.floor_near(x, y)
    if floor is None or not space.holds(np.append(space.address(np.array([x, y, floor]))[:2], space.first[2])):
        raise StudioError(f"The venue has no floor at {x:g}, {y:g}. Check the place, or give its z too.")
    vertices, faces, _ = preview.triangles
    level = level_below(np.array([x, y, floor + WITHIN_REACH]) - preview.origin, vertices[faces], preview.points)
    return floor if level is None else level + float(preview.origin[2])
