"""A project's landmarks."""

from collections.abc import Iterable
from pathlib import Path

from studio.operations.inputs import PathLike, PoseLike, as_pose
from studio.operations.projects import add_mesh, opened
from studio.operations.venues import unused_name, venue_of
from studio.positioning.landmarks import Landmark, Sign
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LandmarkRecord, MeshRecord
from studio.runtime.errors import StudioError


def landmarks_of(document: Document) -> list[LandmarkRecord]:
    """Oldest first."""
    venue = venue_of(document)
    return document.landmarks.owned_by(venue.id) if venue else []


def add_landmark(
    project: Project | PathLike,
    mesh: MeshRecord | PathLike,
    venue_from_object: PoseLike,
    name: str | None = None,
    signs: Iterable[Sign] = (),
    *,
    unit: str | None = None,
) -> LandmarkRecord:
    """Stands one of the project's objects in its venue. A mesh file, in `unit`, is added to the project first.

    The name is by default the object's, and gets a number if another landmark has it.
    """
    pose = as_pose(venue_from_object)
    with opened(project) as changed:
        if (venue := venue_of(changed.document)) is None:
            raise StudioError(f"{changed.path} has no venue for a landmark to stand in. Add one first.")
        if not isinstance(mesh, MeshRecord):
            path = Path(mesh).resolve()
            known = (each for each in changed.document.meshes.values() if each.path == path and unit is None)
            mesh = next(known, None) or add_mesh(changed, path, unit)
        taken = {record.landmark.name for record in landmarks_of(changed.document)}
        record = LandmarkRecord(venue.id, mesh.id, Landmark(unused_name(name or mesh.name, taken), pose, tuple(signs)))
        changed.apply(Edit("add landmark", put=[record]))
    return record
