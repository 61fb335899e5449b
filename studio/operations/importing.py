"""A project from a BOP dataset."""

from pathlib import Path

from studio.formats import bop, bop_truth
from studio.geometry.camera import Camera
from studio.operations.inputs import PathLike, load_mesh
from studio.operations.projects import next_colour
from studio.project.project import PROJECT_SUFFIX, write_project
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord, PhotoStatus, Record
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress


def import_dataset(
    dataset: PathLike, out: PathLike, *, split: str = "test", overwrite: bool = False, progress: Progress = SILENT
) -> Path:
    """Writes a project that refers to the dataset's photos and meshes, and returns its path.

    Ground truth becomes the accepted labels of complete photos. A photo with none stays open.
    """
    dataset, out = Path(dataset).resolve(), Path(out)
    check_writable(out)
    if out.exists() and not overwrite:
        raise StudioError(f"{out} already exists. Choose another name, or ask to overwrite it.")
    if out.exists() and out.suffix != PROJECT_SUFFIX:
        raise StudioError(f"{out} is not a project, so it is not overwritten. Choose another name.")
    progress.report("Reading the dataset")
    images, truths = bop.read_test_images(dataset, split), bop_truth.read_truths(dataset, split)
    infos, names = bop_truth.read_model_infos(dataset), bop_truth.read_object_names(dataset)
    object_ids = {truth.object_id for image in images for truth in truths.get((image.scene_id, image.image_id), ())}
    object_ids.update(bop.object_ids(dataset))

    meshes: dict[int, MeshRecord] = {}
    for object_id in sorted(object_ids):
        path = bop.mesh_path(dataset, object_id)
        progress.report(f"Reading {path.name}", len(meshes) / len(object_ids))
        symmetries = infos[object_id].symmetries if object_id in infos else None
        digest, colour = load_mesh(path, "mm").digest, next_colour(meshes.values())
        name = names.get(object_id) or path.stem
        meshes[object_id] = MeshRecord(name, path, "mm", digest, colour, symmetries, object_id)

    cameras: dict[Camera, CameraRecord] = {}
    records: list[Record] = []
    for image in images:
        key, camera = (image.scene_id, image.image_id), image.camera
        camera_id = cameras.setdefault(camera, CameraRecord(camera, "scene_camera.json")).id
        status: PhotoStatus = "complete" if key in truths else "open"
        photo = PhotoRecord(image.path, camera.width, camera.height, camera_id, status, *key)
        records.append(photo)
        records += [
            Label(photo.id, meshes[truth.object_id].id, camera_from_object=truth.camera_from_object, accepted=True)
            for truth in truths.get(key, ())
        ]
    progress.report("Writing the project")
    write_project(out, [*meshes.values(), *cameras.values(), *records])
    return out
