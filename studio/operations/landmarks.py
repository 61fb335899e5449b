"""A project's landmarks."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from studio.markers.dictionaries import standard_dictionary
from studio.operations.inputs import PathLike, PoseLike, as_pose
from studio.operations.map_files import scanned_object
from studio.operations.markers import check_side
from studio.operations.projects import add_mesh, opened
from studio.operations.venues import unused_name, venue_of
from studio.positioning.landmarks import Landmark, Sign
from studio.positioning.printed import PrintedMarker, check_distinct
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LandmarkRecord, MeshRecord, Thing
from studio.runtime.errors import StudioError
from studio.scanning.files import SUFFIX


def landmarks_of(document: Document) -> list[LandmarkRecord]:
    """Oldest first."""
    venue = venue_of(document)
    return document.landmarks.owned_by(venue.id) if venue else []


def add_landmark(
    project: Project | PathLike,
    mesh: Thing | PathLike,
    venue_from_object: PoseLike,
    name: str | None = None,
    signs: Iterable[Sign] = (),
    *,
    unit: str | None = None,
) -> LandmarkRecord:
    """Stands one of the project's objects, a marker or a map file in its venue. A mesh file, in `unit`, is added first.

    The name is by default the object's, and gets a number if another landmark has it.
    """
    pose = as_pose(venue_from_object)
    with opened(project) as changed:
        if (venue := venue_of(changed.document)) is None:
            raise StudioError(f"{changed.path} has no venue for a landmark to stand in. Add one first.")
        others = landmarks_of(changed.document)
        if isinstance(mesh, PrintedMarker):
            mesh = checked_marker(mesh)
            check_distinct([*markers_among(others), (mesh.name, mesh)])
        elif not isinstance(mesh, MeshRecord | ScannedObject):
            path = Path(mesh).resolve()
            known = (each for each in changed.document.meshes.values() if each.path == path and unit is None)
            mesh = map_at(path, unit) or next(known, None) or add_mesh(changed, path, unit)
        landmark = Landmark(unused_name(name or mesh.name, {each.landmark.name for each in others}), pose, tuple(signs))
        if isinstance(mesh, PrintedMarker):
            record = LandmarkRecord(venue.id, None, landmark, mesh)
        elif isinstance(mesh, ScannedObject):
            record = LandmarkRecord(venue.id, None, landmark, scanned=mesh)
        else:
            record = LandmarkRecord(venue.id, mesh.id, landmark)
        changed.apply(Edit("add landmark", put=[record]))
    return record


def map_at(path: Path, unit: str | None) -> ScannedObject | None:
    """None if the name is not a map file's."""
    if path.suffix.lower() != SUFFIX:
        return None
    if unit is not None:
        raise StudioError(f"{path} is a map, which has its own size and takes no unit.")
    return scanned_object(path)


def markers_among(records: Iterable[LandmarkRecord]) -> list[tuple[str, PrintedMarker]]:
    """Each with its landmark's name."""
    return [(each.landmark.name, each.marker) for each in records if each.marker]


def checked_marker(marker: PrintedMarker) -> PrintedMarker:
    """With its dictionary's own spelling."""
    dictionary = standard_dictionary(marker.dictionary)
    dictionary.pattern(marker.id)
    check_side(marker.side)
    return replace(marker, dictionary=dictionary.name)
