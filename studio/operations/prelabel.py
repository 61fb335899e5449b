"""Proposing labels for a project's photos with its detector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.geometry.box import Box
from studio.operations import projects
from studio.operations.detector_files import with_detector
from studio.operations.files import checked_mesh
from studio.operations.find import find_objects
from studio.operations.inputs import PathLike
from studio.operations.instances import Bulk
from studio.operations.loaded import segmenter_from
from studio.operations.naming import photo_named
from studio.project.masks import PackedMask
from studio.project.project import Edit, Project
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress, Share
from studio.segmentation.prompt import Prompt

TITLE = "find all objects"


@dataclass(frozen=True)
class Searched:
    """One photo's result, with the records that it was made from."""

    photo: PhotoRecord
    meshes: tuple[MeshRecord, ...]
    labels: tuple[Label, ...]
    camera: CameraRecord | None
    """Calibrated from an object, for a photo that had none."""
    bulks: dict[str, Bulk]


@dataclass
class PrelabelReport:
    photos: int
    """That were searched."""
    found: int
    proposed: int
    """The others have a label that is accepted or made by hand."""
    untrained: list[str]
    """The objects that have no detector, and were not looked for."""
    failures: list[str]

    def add(self, searched: Searched, stored: int) -> None:
        self.photos += 1
        self.found += len(searched.labels)
        self.proposed += stored


def search_photo(
    photo: PhotoRecord,
    camera: CameraRecord | None,
    meshes: Sequence[MeshRecord],
    *,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    segmenter: bool = True,
    progress: Progress = SILENT,
) -> Searched:
    findings = find_objects(
        photo.path,
        [checked_mesh(mesh) for mesh in meshes],
        camera=camera.camera if camera else None,
        symmetries=[mesh.symmetries for mesh in meshes],
        networks=networks,
        weights=weights,
        segmenter=segmenter,
        progress=progress,
    )
    made, labels = camera and camera.calibration, []
    doubt = made.chance_within() if made and not made.well_determined else 1
    for each in findings.objects:
        if mask := PackedMask.pack(each.mask):
            label = Label(photo.id, meshes[each.index].id, Prompt(Box.around(each.mask)), mask)
            labels.append(label.with_fit(replace(each, confidence=each.confidence * doubt), each.alternatives))
    new = None
    if labels and camera is None and findings.camera:
        new = CameraRecord(findings.camera, findings.camera_source, findings.calibration, (photo.id,))
    return Searched(photo, tuple(meshes), tuple(labels), new, {mesh.id: Bulk.of(mesh) for mesh in meshes})


def store_searched(project: Project, searched: Searched, continues: int | None = None) -> tuple[int, int | None]:
    """How many labels became proposals, and the step that a next photo `continues` to be undone with this one.

    Nothing is stored that was found with a camera or a mesh that has changed since.
    """
    document = project.document
    if document.photos.get(searched.photo.id) != searched.photo:
        return 0, continues
    now = {(mesh.id, mesh.digest) for mesh in document.meshes.values()}
    same = {mesh.id for mesh in searched.meshes if (mesh.id, mesh.digest) in now}
    labels = [label for label in searched.labels if label.mesh_id in same]
    put, replaced = projects.as_proposals(document, labels, searched.bulks)
    if not put:
        return 0, continues
    camera = projects.with_camera(document, [searched.photo.id], searched.camera) if searched.camera else []
    return len(put), project.apply(Edit(TITLE, put=[*camera, *put], remove=replaced, continues=continues))


def prelabel(
    project: PathLike,
    photos: Sequence[str] = (),
    *,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    segmenter: bool = True,
    progress: Progress = SILENT,
) -> PrelabelReport:
    """Proposes every object that the detector finds in the named `photos`, or else in all open ones.

    Each photo is saved as it is finished, and all undo as one step. Accepted and hand-made labels stay.
    """
    with Project(Path(project)) as opened:
        document, step = opened.document, None
        every = list(document.meshes.values())
        if not (meshes := with_detector(every, networks)):
            raise StudioError(
                f"No object of {project} has a detector. Make one with 'studio train {project} --kind detector'."
            )
        listed = sorted(document.photos.values(), key=lambda photo: photo.order)
        wanted = [photo_named(document, name) for name in photos] or listed
        if not (wanted := [photo for photo in wanted if photo.status == "open"]):
            raise StudioError(f"{project} has no {'such ' * bool(photos)}open photo. Only open photos take proposals.")
        if segmenter:
            segmenter_from(weights, progress)
        report = PrelabelReport(0, 0, 0, [mesh.name for mesh in every if mesh not in meshes], [])
        search = partial(search_photo, meshes=meshes, networks=networks, weights=weights, segmenter=segmenter)
        for index, photo in enumerate(wanted):
            share = Share(progress, f"Photo {index + 1} of {len(wanted)}", index, len(wanted))
            try:
                searched = search(photo, document.camera_of(photo), progress=share)
            except StudioError as error:
                report.failures.append(f"{photo.path.name}: {error}")
                continue
            stored, step = store_searched(opened, searched, step)
            report.add(searched, stored)
    if not report.photos:
        raise StudioError(f"No photo could be searched. The first failure: {report.failures[0]}")
    return report
