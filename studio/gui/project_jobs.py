"""What the workers run on a whole project, under the same rules as `jobs`."""

from dataclasses import dataclass
from pathlib import Path

from studio.formats.photo import PhotoHeader
from studio.geometry.symmetry import Symmetries
from studio.gui.jobs import read_headers, wait_passively
from studio.operations import files
from studio.operations.inputs import load_mesh
from studio.operations.instances import Bulk
from studio.operations.map_files import scanned_object
from studio.operations.prelabel import Searched, search_photo
from studio.operations.projects import read_document
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord
from studio.runtime.progress import Progress, Share


@dataclass(frozen=True)
class FileProblems:
    missing: frozenset[Path] = frozenset()
    changed: frozenset[tuple[Path, str]] = frozenset()
    """Mesh and map files, each with the digest that it no longer has."""


@dataclass(frozen=True)
class Proposed:
    labels: list[Label]
    notes: list[str]
    bulks: dict[str, Bulk]
    """By mesh id, so that the window can store the labels without reading a mesh."""


def check_files(project: Path, *, progress: Progress) -> FileProblems:
    document = read_document(project)
    changed: list[MeshRecord | ScannedObject] = [
        *files.changed_meshes(document.meshes.values(), progress),
        *files.changed_maps(document),
    ]
    return FileProblems(
        frozenset(map(files.file_of, files.lost_records(document))),
        frozenset((each.path, each.digest) for each in changed),
    )


def find_moved(project: Path, folder: Path, *, progress: Progress) -> dict[str, Path]:
    return {each.id: files.file_of(each) for each in files.find_moved(read_document(project), folder, progress)}


def read_scanned(path: Path, *, progress: Progress) -> ScannedObject:
    progress.report(f"Reading {path.name}")
    return scanned_object(path)


def mesh_digest(path: Path, unit: str | None, without: tuple[str, ...], *, progress: Progress) -> str:
    progress.report(f"Reading {path.name}")
    return load_mesh(path, unit, without=without).digest


def find_symmetries(mesh: MeshRecord, *, progress: Progress) -> Symmetries:
    from studio.operations.symmetries import detect_symmetries

    return detect_symmetries(mesh.source, mesh.unit, progress=progress)


def propagate(
    project: Path, photo_ids: list[str], markers: str | None, side: float | None, *, progress: Progress
) -> Proposed:
    progress.report("Starting to propagate")
    from studio.operations import propagate as operation

    document = read_document(project)
    found = operation.propagate(project, photo_ids=photo_ids, markers=markers, side=side, progress=progress)
    return _proposed(document, found.labels, found.notes)


def follow(project: Path, label_id: str, *, progress: Progress) -> Proposed:
    progress.report("Starting to follow")
    from studio.operations import propagate as operation

    document = read_document(project)
    found = operation.follow(project, label_id, progress=progress)
    return _proposed(document, found.labels, found.notes)


def find_all(
    photo: PhotoRecord,
    camera: CameraRecord | None,
    meshes: list[MeshRecord],
    weights: Path | None,
    segmenter: bool,
    index: int,
    count: int,
    *,
    progress: Progress,
) -> tuple[Searched, bool]:
    """In the photo that is number `index` of `count`. Also gives whether the segmenter was wanted and could be had."""
    share = Share(progress, f"Photo {index + 1} of {count}", index, count) if count > 1 else progress
    share.report("Starting to search")
    segmenter = segmenter and _has_segmenter(weights, share)
    return search_photo(photo, camera, meshes, weights=weights, segmenter=segmenter, progress=share), segmenter


def train_detector(project: Path, backgrounds: Path | None, steps: int | None, *, progress: Progress) -> Path:
    progress.report("Starting to train")
    wait_passively()
    from studio.operations.detectors import train_project

    return train_project(project, backgrounds=[backgrounds] if backgrounds else (), steps=steps, progress=progress)


def serve(
    project: Path, network: bool, port: int, certificate: Path | None, key: Path | None, *, progress: Progress
) -> None:
    progress.report("Starting the server")
    from studio.web import server

    host = "0.0.0.0" if network else "127.0.0.1"
    server.serve(project, port=port, host=host, certificate=certificate, key=key, progress=progress)


def read_video(
    project: Path, video: Path, every: int, *, progress: Progress
) -> tuple[dict[Path, PhotoHeader], list[str]]:
    progress.report(f"Reading {video.name}")
    from studio.operations.adding import frames_beside

    return read_headers(frames_beside(project, video, every, progress), progress=progress)


def import_dataset(dataset: Path, project: Path, *, progress: Progress) -> Path:
    from studio.operations import importing

    return importing.import_dataset(dataset, project, overwrite=True, progress=progress)


def export(
    project: Path, out: Path, file_format: str, include_open: bool, overwrite: bool, *, progress: Progress
) -> tuple[int, int]:
    """The numbers of photos and of labels written."""
    progress.report("Starting to export")
    from studio.operations import exporting

    report = exporting.export(
        project, out, format=file_format, include_open=include_open, overwrite=overwrite, progress=progress
    )
    return report.photos, report.labels


def evaluate(dataset: Path, results: Path, *, progress: Progress) -> dict[str, dict[str, float | None]]:
    """The scores of all objects together, then of each."""
    from studio.operations import evaluate as operation

    found = operation.evaluate(dataset, results, progress=progress)
    return {"All": found.overall} | {str(object_id): scores for object_id, scores in found.objects.items()}


def _has_segmenter(weights: Path | None, progress: Progress) -> bool:
    from studio.learning.pretrained import ModelUnavailable
    from studio.operations.loaded import segmenter_from

    try:
        segmenter_from(weights, progress)
    except ModelUnavailable:
        return False
    return True


def _proposed(document: Document, labels: list[Label], notes: list[str]) -> Proposed:
    used, meshes = {label.mesh_id for label in labels}, document.meshes.values()
    return Proposed(labels, notes, {mesh.id: Bulk.of(mesh) for mesh in meshes if mesh.id in used})
