"""The photos, meshes, maps and venue file that a project refers to: finding lost ones and noticing changed ones."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from studio.formats.photo import read_photo_header
from studio.geometry.mesh import Mesh
from studio.operations.inputs import PathLike, file_digest, load_mesh
from studio.operations.map_files import adopt_changed_map, scanned_landmarks, scanned_object
from studio.operations.projects import change_mesh, opened
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LandmarkRecord, MeshRecord, PhotoRecord, VenueRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

Linked: TypeAlias = PhotoRecord | MeshRecord | VenueRecord | LandmarkRecord


def linked_venues(document: Document) -> list[VenueRecord]:
    """One that is drawn on blank paper has no file."""
    return [record for record in document.venues.values() if record.venue.path]


def file_of(record: Linked) -> Path:
    if isinstance(record, LandmarkRecord):
        return map_of(record).path
    path = record.venue.path if isinstance(record, VenueRecord) else record.path
    assert path
    return path


def map_of(record: LandmarkRecord) -> ScannedObject:
    """Of one of the `scanned_landmarks`."""
    assert record.scanned
    return record.scanned


def with_file(record: Linked, path: Path) -> Linked:
    if isinstance(record, VenueRecord):
        return replace(record, venue=replace(record.venue, path=path))
    if isinstance(record, LandmarkRecord):
        return replace(record, scanned=replace(map_of(record), path=path))
    return replace(record, path=path)


def linked_records(document: Document) -> list[Linked]:
    return [
        *document.photos.values(),
        *document.meshes.values(),
        *linked_venues(document),
        *scanned_landmarks(document),
    ]


def lost_records(document: Document) -> list[Linked]:
    """Those whose file is missing."""
    return [record for record in linked_records(document) if not file_of(record).is_file()]


def missing_files(document: Document) -> tuple[list[PhotoRecord], list[MeshRecord]]:
    return (
        [photo for photo in document.photos.values() if not photo.path.is_file()],
        [mesh for mesh in document.meshes.values() if not mesh.path.is_file()],
    )


def relink(project: Project | PathLike, folder: PathLike, *, progress: Progress = SILENT) -> int:
    """Points records at the files that `find_moved` finds, and returns how many."""
    with opened(project) as moved:
        if found := find_moved(moved.document, Path(folder), progress):
            moved.apply(Edit("relink files", put=found))
    return len(found)


def find_moved(document: Document, folder: Path, progress: Progress = SILENT) -> list[Linked]:
    """The records whose missing files are in or below `folder`, with their new paths.

    A file must have the same name, and a photo's size or a mesh's or map's content; a venue's has only its name to go
    by. Of several, the one whose path ends most like the old path is taken. A tie, between files or between records
    that want one file, is left missing.
    """
    if not folder.is_dir():
        raise StudioError(f"{folder} is not a folder.")
    lost = lost_records(document)
    taken = {photo.path for photo in document.photos.values()}
    by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    progress.report(f"Looking in {folder}")
    for path in folder.resolve().rglob("*"):
        for ending in () if path in taken else _endings(path):
            by_ending[ending].append(path)

    claims: dict[Path, list[tuple[int, Linked]]] = defaultdict(list)
    for index, record in enumerate(lost):
        progress.report("Checking files", index / len(lost))
        for ending in _endings(file_of(record)):
            if fitting := [path for path in by_ending.get(ending, ()) if _fits(record, path)]:
                if len(fitting) == 1:
                    claims[fitting[0]].append((len(ending), record))
                break
    found: list[Linked] = []
    for path, claimants in claims.items():
        longest = max(length for length, _ in claimants)
        best = [record for length, record in claimants if length == longest]
        if len({file_of(record) for record in best}) == 1:
            found += [with_file(record, path) for record in best]
    return found


def relink_mesh(project: Project, mesh: MeshRecord, path: Path, digest: str) -> None:
    """Points the mesh at a file whose content has this `Mesh.digest`. Other content makes its labels proposed."""
    change_mesh(project, replace(project.document.meshes[mesh.id], path=path.resolve()), digest, "relink object")


def changed_meshes(meshes: Iterable[MeshRecord], progress: Progress = SILENT) -> list[MeshRecord]:
    """Those whose file now has other content, or can no longer be read. A missing one is not among them."""
    present, changed = [mesh for mesh in meshes if mesh.path.is_file()], []
    for index, mesh in enumerate(present):
        progress.report(f"Checking {mesh.name}", index / len(present))
        if not _fits(mesh, mesh.path):
            changed.append(mesh)
    return changed


def checked_mesh(record: MeshRecord) -> Mesh:
    """The mesh, unless its file is missing or no longer what the labels were made with."""
    if not record.path.is_file():
        raise StudioError(f"The mesh {record.path} is missing. Relink it.")
    mesh = load_mesh(record.source, record.unit)
    if mesh.digest != record.digest:
        raise StudioError(
            f"The mesh {record.path} has changed since it was added. "
            "Put the old file back, or adopt the new one and review its labels."
        )
    return mesh


def adopt_changed_mesh(project: Project, mesh: MeshRecord, digest: str) -> None:
    """Takes the file's new content as the mesh. Its labels become proposed, and its symmetries unknown."""
    change_mesh(project, project.document.meshes[mesh.id], digest, "use changed mesh")


def adopt_changed_meshes(project: Project, progress: Progress = SILENT) -> list[MeshRecord]:
    """Takes the new content of every changed mesh file, and returns those meshes. Their labels become proposed."""
    changed = changed_meshes(project.document.meshes.values(), progress)
    for mesh in changed:
        adopt_changed_mesh(project, mesh, load_mesh(mesh.source, mesh.unit).digest)
    return changed


def changed_maps(document: Document) -> list[ScannedObject]:
    """As `changed_meshes`, each once."""
    present = [record for record in scanned_landmarks(document) if file_of(record).is_file()]
    return list(dict.fromkeys(map_of(record) for record in present if not _fits(record, file_of(record))))


def adopt_changed_maps(project: Project) -> list[ScannedObject]:
    """Takes the new content of every changed map file, and returns those maps."""
    changed = [scanned_object(each.path) for each in changed_maps(project.document)]
    for each in changed:
        adopt_changed_map(project, each)
    return changed


def _endings(path: Path) -> list[tuple[str, ...]]:
    """From the whole path down to the name alone."""
    return [path.parts[start:] for start in range(len(path.parts))]


def _fits(record: Linked, path: Path) -> bool:
    if isinstance(record, VenueRecord):
        return path.is_file()
    try:
        if isinstance(record, MeshRecord):
            return load_mesh(path, record.unit, without=record.without).digest == record.digest
        if isinstance(record, LandmarkRecord):
            return file_digest(path) == map_of(record).digest
        header = read_photo_header(path)
    except StudioError:
        return False
    return (header.width, header.height) == (record.width, record.height)
