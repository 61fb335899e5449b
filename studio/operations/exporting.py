"""A project's accepted labels as a dataset."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from studio.formats.bop_writer import write_bop
from studio.formats.coco import write_coco
from studio.formats.dataset import Dataset, Frame, Instance, Shape
from studio.formats.folders import MANIFEST, is_vacant, write_json
from studio.formats.photo import read_photo_header
from studio.formats.singleshotpose import write_singleshotpose
from studio.formats.tables import write_labels_csv, write_labels_json
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike
from studio.operations.silhouettes import Silhouettes
from studio.operations.symmetries import detect_symmetries
from studio.project.document import Document
from studio.project.project import read_document
from studio.project.records import PhotoRecord
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing_folder
from studio.runtime.progress import SILENT, Progress

WRITERS: dict[str, Callable[[Path, Dataset], None]] = {
    "bop": write_bop,
    "coco": write_coco,
    "singleshotpose": write_singleshotpose,
    "json": write_labels_json,
    "csv": write_labels_csv,
}


@dataclass(frozen=True)
class ExportReport:
    photos: int
    labels: int
    left_out: int
    """The number of the project's photos that were not exported."""


def export(
    project: PathLike,
    out: PathLike,
    *,
    format: str = "bop",
    include_open: bool = False,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> ExportReport:
    """Writes the accepted labels of complete photos to the folder `out`, whole or not at all.

    `include_open` adds the open photos that have an accepted label. Proposed labels are never written. `overwrite`
    replaces an earlier export, and nothing else. The project may be open elsewhere.
    """
    project, out = Path(project), Path(out)
    if format not in WRITERS:
        raise StudioError(f"'{format}' is not an export format. Use one of {', '.join(WRITERS)}.")
    document = read_document(project)
    _check_target(out, project, document, overwrite)
    photos = [photo for photo in document.photos.values() if _is_wanted(document, photo, include_open)]
    rows = [row for photo in photos for row in document.labels.rows_of(photo.id) if row.settled]
    if not rows:
        remedy = "Accept some labels" if include_open else "Mark photos as complete, or include the open ones"
        raise StudioError(
            f"{project} has no accepted labels {'' if include_open else 'in complete photos '}to export. {remedy}."
        )
    shapes = _shapes(document, {row.mesh_id for row in rows}, progress)
    ids = _image_ids(document)
    frames = [
        _frame(document, photo, ids[photo.id], shapes) for photo in sorted(photos, key=lambda photo: ids[photo.id])
    ]

    def reported() -> Iterator[Frame]:
        for index, frame in enumerate(frames):
            progress.report(f"Writing photo {index + 1} of {len(frames)}", index / len(frames))
            yield frame

    # BOP's tools expect one suffix throughout a dataset.
    suffix = ".jpg" if all(frame.path.suffix.lower() in (".jpg", ".jpeg") for frame in frames) else ".png"
    with replacing_folder(out) as scratch:
        WRITERS[format](scratch, Dataset(list(shapes.values()), reported(), suffix, Silhouettes()))
        manifest = {
            "format": format,
            "entries": sorted(path.name for path in scratch.iterdir()),
            "objects": {shape.object_id: shape.name for shape in shapes.values()},
            "photos": {frame.stem: frame.path.name for frame in frames},
        }
        write_json(scratch / MANIFEST, manifest)
        # The export may have taken long enough for something to be put there.
        _check_target(out, project, document, overwrite)
    return ExportReport(len(frames), len(rows), len(document.photos) - len(frames))


def _check_target(out: Path, project: Path, document: Document, overwrite: bool) -> None:
    if is_vacant(out):
        return
    folder = out.resolve()
    own = (record.path for table in (document.photos, document.meshes) for record in table.values())
    if any(path.is_relative_to(folder) for path in (project.resolve(), *own)):
        raise StudioError(f"{out} holds the project's own files. Export to another folder.")
    try:
        written = {MANIFEST, ".DS_Store", *json.loads((out / MANIFEST).read_bytes())["entries"]}
    except (OSError, ValueError, LookupError, TypeError):
        raise StudioError(f"{out} already exists and is not an earlier export. Choose a new or empty folder.") from None
    if strangers := sorted({path.name for path in out.iterdir()} - written):
        raise StudioError(f"{out} holds {strangers[0]}, which no export wrote. Move it, or choose another folder.")
    if not overwrite:
        raise StudioError(f"{out} already holds an export. Choose another folder, or ask to overwrite it.")


def _is_wanted(document: Document, photo: PhotoRecord, include_open: bool) -> bool:
    if photo.status == "open":
        return include_open and any(row.settled for row in document.labels.rows_of(photo.id))
    return photo.status == "complete"


def _shapes(document: Document, wanted: set[str | None], progress: Progress) -> dict[str, Shape]:
    """By record id. Objects keep their BOP ids; the others count on from the highest, oldest first."""
    records = [document.meshes[mesh_id] for mesh_id in sorted(document.meshes)]
    free = count(max(record.object_id or 0 for record in records) + 1)
    shapes, taken = {}, set()
    for record in records:
        object_id = next(free) if record.object_id is None or record.object_id in taken else record.object_id
        taken.add(object_id)
        if record.id in wanted:
            progress.report(f"Reading {record.name}")
            mesh = checked_mesh(record)
            symmetries = record.symmetries or detect_symmetries(mesh, progress=progress)
            shapes[record.id] = Shape(object_id, record.name, record.path, mesh, symmetries)
    return shapes


def _image_ids(document: Document) -> dict[str, tuple[int, int]]:
    """Scene and image by photo id. Photos keep their BOP ids; the others make a new scene for each folder.

    All photos are numbered, so that completing more of them changes no number.
    """
    photos = [document.photos[photo_id] for photo_id in sorted(document.photos)]
    first_free = max(photo.scene_id or 0 for photo in photos) + 1
    owners: dict[tuple[int, int], str] = {}
    scenes: dict[Path, int] = {}
    sizes: Counter[int] = Counter()
    for photo in photos:
        if photo.scene_id is None or photo.image_id is None or (photo.scene_id, photo.image_id) in owners:
            scene = scenes.setdefault(photo.path.parent, first_free + len(scenes))
            owners[scene, sizes[scene]] = photo.id
            sizes[scene] += 1
        else:
            owners[photo.scene_id, photo.image_id] = photo.id
    return {photo_id: key for key, photo_id in owners.items()}


def _frame(document: Document, photo: PhotoRecord, ids: tuple[int, int], shapes: dict[str, Shape]) -> Frame:
    if not photo.path.is_file():
        raise StudioError(f"{photo.path} is missing. Relink it, or skip that photo.")
    header, record = read_photo_header(photo.path), document.camera_of(photo)
    if (header.width, header.height) != (photo.width, photo.height):
        raise StudioError(
            f"{photo.path} is now {header.width}×{header.height}, but was labelled at {photo.width}×{photo.height}."
        )
    if record is None:
        raise StudioError(f"{photo.path} has no camera. Give it one, or skip that photo.")
    instances = [
        Instance(shapes[label.mesh_id], label.camera_from_object, label.confidence)
        for label in document.labels.owned_by(photo.id)
        if label.accepted and label.camera_from_object
    ]
    return Frame(*ids, photo.path, record.camera, instances)
