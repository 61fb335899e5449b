"""Making and changing projects. Each change is one saved step that `Project.undo` takes back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from studio.formats.photo import PhotoHeader, read_photo_header
from studio.geometry.camera import Camera
from studio.operations.estimate import Estimate
from studio.operations.inputs import choose_camera, load_mesh
from studio.pose.result import Fit
from studio.project.masks import PackedMask
from studio.project.project import Edit, Project
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord, Record
from studio.project.store import Store
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt

OBJECT_COLOURS = ("#2fd3c6", "#ffb547", "#c792ff", "#7ddb6f", "#ff7eb0", "#62b3ff", "#f2e55c", "#ff8c5a")


def create_project(path: Path, *, overwrite: bool = False) -> Project:
    if path.exists() and not overwrite:
        raise StudioError(f"{path} already exists.")
    Store.create(path)
    return Project(path)


def open_project(path: Path) -> Project:
    return Project(path)


def save_copy(project: Project, path: Path) -> None:
    """Writes the project, with its history, in place of any file at `path`. Photos and meshes stay where they are."""
    project.copy_to(path)


def add_mesh(project: Project, path: Path, unit: str | None = None, *, digest: str | None = None) -> MeshRecord:
    """Reads the file unless its `digest` is given. A mesh that the project already has is returned, not added."""
    digest = digest or load_mesh(path, unit).digest
    meshes = project.document.meshes.values()
    for mesh in meshes:
        if (mesh.path, mesh.digest) == (path.resolve(), digest):
            return mesh
    colours_in_use = [mesh.colour for mesh in meshes]
    mesh = MeshRecord(path.stem, path.resolve(), unit, digest, min(OBJECT_COLOURS, key=colours_in_use.count))
    project.apply(Edit("add object", put=[mesh]))
    return mesh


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
    """Poses that were found with a different camera are removed; their masks stay. Returns the step's number."""
    document = project.document
    known = (record for record in document.cameras.values() if (record.camera, record.source) == (camera, source))
    record = next(known, CameraRecord(camera, source))
    changed: list[Record] = [record]
    for photo in (document.photos[photo_id] for photo_id in photo_ids):
        checked = choose_camera(photo.width, photo.height, None, camera)[0]
        changed.append(replace(photo, camera_id=record.id))
        if (earlier := document.camera_of(photo)) and earlier.camera != checked:
            changed += [label.without_pose() for label in document.labels.owned_by(photo.id)]
    return project.apply(Edit("set camera", put=changed))


def store_estimate(project: Project, photo_id: str, mesh_id: str, prompt: Prompt, estimate: Estimate) -> Label:
    """Adds a label, beside any that the photo already has for this mesh."""
    fit = Fit(estimate.camera_from_object, estimate.confidence, estimate.dice, estimate.colour_mse)
    label = Label(photo_id, mesh_id, prompt, PackedMask.pack(estimate.mask)).with_fit(fit, estimate.alternatives)
    project.apply(Edit("add pose", put=[label]))
    return label


def choose_candidate(project: Project, label: Label, index: int) -> None:
    """Makes one of `label.candidates` the pose, and the others its alternatives."""
    others = label.candidates
    chosen = others.pop(index)
    project.apply(Edit("choose alternative", put=[label.with_fit(chosen, tuple(others))]))


def remove_photo(project: Project, photo: PhotoRecord) -> None:
    """Removes the photo and its labels from the project. The file stays."""
    project.apply(Edit("remove photo", remove=[photo, *project.document.labels.owned_by(photo.id)]))


def remove_mesh(project: Project, mesh: MeshRecord) -> None:
    """Removes the mesh and its labels from the project. The file stays."""
    labels = [label for label in project.document.labels.values() if label.mesh_id == mesh.id]
    project.apply(Edit("remove object", remove=[mesh, *labels]))


def project_from_estimate(
    path: Path,
    photo_path: Path,
    mesh_path: Path,
    unit: str | None,
    camera: Camera,
    camera_source: str,
    prompt: Prompt,
    estimate: Estimate,
) -> None:
    """Writes a project with one photo, one mesh and one label, in place of any file at `path`."""
    with create_project(path, overwrite=True) as project:
        mesh = add_mesh(project, mesh_path, unit)
        (photo,) = add_photos(project, [photo_path])
        set_camera(project, [photo.id], camera, camera_source)
        store_estimate(project, photo.id, mesh.id, prompt, estimate)
