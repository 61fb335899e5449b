"""Making and changing projects. Each change is one saved step that `Project.undo` takes back."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from studio.formats.mesh_source import MeshSource
from studio.formats.photo import PhotoHeader, read_photo_header
from studio.geometry.camera import Camera
from studio.geometry.symmetry import Symmetries
from studio.operations.inputs import PathLike, choose_camera, load_mesh
from studio.operations.instances import Bulk, same_instance
from studio.project.document import Document
from studio.project.lock import ProjectInUse as ProjectInUse
from studio.project.masks import PackedMask
from studio.project.project import Edit, Project, write_project
from studio.project.project import read_document as read_document
from studio.project.records import CameraRecord, Label, LandmarkRecord, MeshRecord, PhotoRecord, PhotoStatus, Record
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt

if TYPE_CHECKING:
    from studio.operations.estimate import Estimate

OBJECT_COLOURS = ("#2fd3c6", "#ffb547", "#c792ff", "#7ddb6f", "#ff7eb0", "#62b3ff", "#f2e55c", "#ff8c5a")


def create_project(path: PathLike, *, overwrite: bool = False) -> Project:
    path = Path(path)
    if path.exists() and not overwrite:
        raise StudioError(f"{path} already exists.")
    write_project(path, ())
    return Project(path)


def open_project(path: PathLike) -> Project:
    """Raises `ProjectInUse` if it is open elsewhere; `read_document` works even then."""
    return Project(Path(path))


def opened(project: Project | PathLike) -> AbstractContextManager[Project]:
    """A project that is open already stays so; a path is open for the block."""
    return nullcontext(project) if isinstance(project, Project) else open_project(project)


def save_copy(project: Project, path: Path) -> None:
    """Writes the project, with its history, in place of any file at `path`. Photos and meshes stay where they are."""
    project.copy_to(path)


def add_mesh(project: Project, file: PathLike, unit: str | None = None, *, digest: str | None = None) -> MeshRecord:
    """Reads the file unless its `digest` is given.

    A file that the project already has is not added again. If its unit, content or choice of parts differs, that is
    taken over, and its labels become proposed. Only a `MeshSource` makes a choice of parts.
    """
    source = source_in(project.document, file)
    digest = digest if source == MeshSource.of(file) else None
    path, digest = source.path, digest or load_mesh(source, unit).digest
    meshes = project.document.meshes.values()
    for mesh in meshes:
        if mesh.path == path.resolve():
            if mesh.digest != digest:
                change_mesh(project, replace(mesh, unit=unit, without=source.without), digest, "change object")
            return project.document.meshes[mesh.id]
    mesh = MeshRecord(path.stem, path.resolve(), unit, digest, next_colour(meshes), without=source.without)
    project.apply(Edit("add object", put=[mesh]))
    return mesh


def source_in(document: Document, file: PathLike) -> MeshSource:
    """A plain path gets the choice of parts that the project has for that file."""
    path = Path(file).resolve()
    stored = next((mesh.without for mesh in document.meshes.values() if mesh.path == path), ())
    return file if isinstance(file, MeshSource) else MeshSource.of(file, stored)


def change_mesh(project: Project, mesh: MeshRecord, digest: str, title: str) -> None:
    """Stores the record. If `digest` is not its own, its labels become proposed and its symmetries unknown."""
    changed: list[Record] = [mesh]
    if digest != mesh.digest:
        labels = [label.in_doubt() for label in project.document.labels_of(mesh.id)]
        changed = [replace(mesh, digest=digest, symmetries=None), *labels]
    project.apply(Edit(title, put=changed))


def next_colour(meshes: Iterable[MeshRecord]) -> str:
    """The colour that these meshes use least."""
    return min(OBJECT_COLOURS, key=[mesh.colour for mesh in meshes].count)


def add_photos(
    project: Project, paths: Sequence[Path], *, headers: Sequence[PhotoHeader] | None = None
) -> list[PhotoRecord]:
    """The record of each path; a new one gets its camera from EXIF. Reads the files unless `headers` are given."""
    photos = {photo.path: photo for photo in project.document.photos.values()}
    cameras = {(record.camera, record.source): record for record in project.document.cameras.values()}
    paths = [path.resolve() for path in paths]
    added: list[Record] = []
    for path, header in zip(paths, headers or map(read_photo_header, paths), strict=True):
        if path in photos:
            continue
        exif = exif_camera(header)
        if exif and exif not in cameras:
            cameras[exif] = CameraRecord(*exif)
            added.append(cameras[exif])
        photos[path] = PhotoRecord(path, header.width, header.height, cameras[exif].id if exif else None)
        added.append(photos[path])
    if added:
        project.apply(Edit("add photos", put=added))
    return [photos[path] for path in paths]


def exif_camera(header: PhotoHeader) -> tuple[Camera, str] | None:
    """The camera that a photo's EXIF gives, if any, and the phrase for that source."""
    return choose_camera(header.width, header.height, header.focal_px, None) if header.focal_px else None


def set_camera(project: Project, photo_ids: Iterable[str], camera: Camera, source: str) -> int:
    """Returns the step's number."""
    document = project.document
    known = (record for record in document.cameras.values() if (record.camera, record.source) == (camera, source))
    record = next(known, CameraRecord(camera, source))
    return project.apply(Edit("set camera", put=with_camera(document, photo_ids, record)))


def with_camera(document: Document, photo_ids: Iterable[str], record: CameraRecord) -> list[Record]:
    """The records that change when these photos get this camera.

    Poses that were found with a different camera are removed, and their masks stay. One that was accepted or made by
    hand is kept as a proposal, without its scores.
    """
    changed: list[Record] = [record]
    for photo in (document.photos[photo_id] for photo_id in photo_ids):
        checked = choose_camera(photo.width, photo.height, None, record.camera)[0]
        changed.append(replace(photo, camera_id=record.id))
        if (earlier := document.camera_of(photo)) and earlier.camera != checked:
            changed += [
                label.in_doubt() if label.protected else label.without_pose()
                for label in document.labels.owned_by(photo.id)
            ]
    return changed


def with_estimate(label: Label, estimate: "Estimate") -> Label:
    """The label with the estimate's pose, scores, alternatives and mask."""
    return replace(label, mask=PackedMask.pack(estimate.mask)).with_fit(estimate, estimate.alternatives)


def store_estimate(project: Project, photo_id: str, mesh_id: str, prompt: Prompt, estimate: "Estimate") -> Label:
    """Adds a label, beside any that the photo already has for this mesh."""
    label = with_estimate(Label(photo_id, mesh_id, prompt), estimate)
    project.apply(Edit("add pose", put=[label]))
    return label


def store_proposals(
    project: Project, labels: Iterable[Label], title: str, bulks: Mapping[str, Bulk] | None = None
) -> int:
    """Stores automatic results as proposals, and returns how many.

    Only open photos take them. One is dropped if its instance has a label that is accepted or made by hand, and
    otherwise replaces that instance's earlier proposals. A mesh is read unless `bulks` has its id.
    """
    put, replaced = as_proposals(project.document, labels, bulks)
    if put:
        project.apply(Edit(title, put=put, remove=replaced))
    return len(put)


def as_proposals(
    document: Document, labels: Iterable[Label], bulks: Mapping[str, Bulk] | None
) -> tuple[list[Label], list[Label]]:
    """The labels that `store_proposals` puts, and those that it removes."""
    put: list[Label] = []
    replaced: dict[str, Label] = {}
    for label in labels:
        photo = document.photos.get(label.photo_id)
        if photo is None or photo.status != "open" or label.mesh_id not in document.meshes:
            continue
        earlier = document.labels.owned_by(photo.id)
        bulk = bulks.get(label.mesh_id) if bulks else None
        rivals = [other for other in earlier if other.id == label.id or same_instance(document, label, other, bulk)]
        if not any(rival.protected for rival in rivals):
            put.append(replace(label, accepted=False, by_hand=False))
            replaced |= {rival.id: rival for rival in rivals}
    kept = {label.id for label in put}
    return put, [label for label in replaced.values() if label.id not in kept]


def accept_labels(project: Project, labels: Iterable[Label], accepted: bool = True) -> None:
    """With `accepted` false, makes them proposed again."""
    if changed := _with_acceptance(project, labels, accepted):
        project.apply(Edit("accept" if accepted else "withdraw acceptance", put=changed))


def set_photo_status(project: Project, photo_ids: Iterable[str], status: PhotoStatus) -> None:
    """Completing a photo accepts its labels, and is refused while one of them has no pose."""
    document = project.document
    photos = [document.photos[photo_id] for photo_id in photo_ids]
    changed: list[Record] = [replace(photo, status=status) for photo in photos if photo.status != status]
    if status == "complete":
        labels = (label for photo in photos for label in document.labels.owned_by(photo.id))
        changed += _with_acceptance(project, labels, True)
    if changed:
        verb = {"open": "reopen", "complete": "complete", "skipped": "skip"}[status]
        project.apply(Edit(f"{verb} photo{'s' * (len(photos) > 1)}", put=changed))


def set_symmetries(project: Project, mesh: MeshRecord, symmetries: Symmetries | None) -> None:
    project.apply(Edit("set symmetries", put=[replace(project.document.meshes[mesh.id], symmetries=symmetries)]))


def choose_candidate(project: Project, label: Label, index: int) -> None:
    """Makes one of `label.candidates` the pose, and the others its alternatives."""
    others = label.candidates
    chosen = others.pop(index)
    project.apply(Edit("choose alternative", put=[label.with_fit(chosen, tuple(others))]))


def remove_photo(project: Project, photo: PhotoRecord) -> None:
    """Removes the photo and all that is marked in it from the project. The file stays."""
    project.apply(Edit("remove photo", remove=[photo, *project.document.dependants(photo)]))


def remove_mesh(project: Project, mesh: MeshRecord) -> list[str]:
    """Removes the mesh with its labels and its landmarks, whose names it returns. The file stays."""
    dependants = list(project.document.dependants(mesh))
    project.apply(Edit("remove object", remove=[mesh, *dependants]))
    return [each.landmark.name for each in dependants if isinstance(each, LandmarkRecord)]


def project_from_estimate(
    path: Path,
    photo_path: Path,
    mesh_path: Path,
    unit: str | None,
    camera: Camera,
    camera_source: str,
    prompt: Prompt,
    estimate: "Estimate",
) -> None:
    """Writes a project with one photo, one mesh and one label, in place of any file at `path`."""
    with create_project(path, overwrite=True) as project:
        mesh = add_mesh(project, mesh_path, unit)
        (photo,) = add_photos(project, [photo_path])
        set_camera(project, [photo.id], camera, camera_source)
        store_estimate(project, photo.id, mesh.id, prompt, estimate)


def _with_acceptance(project: Project, labels: Iterable[Label], accepted: bool) -> list[Label]:
    """Those of `labels` that change."""
    document, changed = project.document, []
    for label in labels:
        if accepted and label.camera_from_object is None:
            name, photo = document.meshes[label.mesh_id].name, document.photos[label.photo_id].path.name
            raise StudioError(f"A label of {name} in {photo} has no pose yet. Give it one, or remove the label.")
        if (wanted := replace(label, accepted=accepted)) != document.labels.get(label.id):
            changed.append(wanted)
    return changed
