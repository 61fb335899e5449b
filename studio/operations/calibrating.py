"""Calibrating a project's photos, and keeping the result as one of its cameras."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.calibration.result import Calibration
from studio.operations import projects
from studio.operations.inputs import PathLike
from studio.operations.targets import Shot, Target
from studio.project.codec import encode
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import CameraRecord, LineRecord, TargetRecord

Marks = Sequence[TargetRecord | LineRecord]
"""Those of one photo."""


def shots_of(document: Document, photo_ids: Sequence[str]) -> list[Shot]:
    """What the project holds to calibrate these photos from."""
    return [
        Shot(
            document.photos[photo_id].path,
            [_target(document, record) for record in document.targets.owned_by(photo_id)],
            [line.pixels for line in document.lines.owned_by(photo_id)],
        )
        for photo_id in photo_ids
    ]


def marks_in(document: Document, photo_ids: Sequence[str]) -> list[Marks]:
    return [[*document.targets.owned_by(photo_id), *document.lines.owned_by(photo_id)] for photo_id in photo_ids]


def digest_of(document: Document, marks: Sequence[Marks]) -> str:
    """Leaves out ids and paths, which a merge or a move changes."""

    def text(mark: TargetRecord | LineRecord) -> str:
        if isinstance(mark, TargetRecord) and mark.mesh_id:
            mark = replace(mark, mesh_id=document.meshes[mark.mesh_id].digest)
        return encode(replace(mark, id="", photo_id=""), Path())

    texts = [sorted(map(text, own)) for own in marks]
    return hashlib.sha256(repr(texts).encode()).hexdigest() if any(texts) else ""


def is_current(document: Document, record: CameraRecord) -> bool:
    """Whether the marks in its photos are still those that it was calibrated from."""
    return record.marks_digest == digest_of(document, marks_in(document, record.calibrated_on))


def store_calibration(
    project: Project,
    photo_ids: Sequence[str],
    calibration: Calibration,
    marks: Sequence[Marks] = (),
    lens: str = "auto",
) -> CameraRecord:
    """Adds it as a camera, in one step. One that is not well determined goes only to photos that have no camera.

    `marks` and `lens` are what it was made from.
    """
    document = project.document
    digest = digest_of(document, marks)
    record = CameraRecord(calibration.camera, calibration.source, calibration, tuple(photo_ids), digest, lens)
    turned = {photo_id for photo_id, fit in zip(photo_ids, calibration.photos, strict=False) if fit.turned}
    takers = [each for each in photo_ids if calibration.well_determined or not _has_camera(document, each)]
    takers = [each for each in takers if each not in turned]
    used = {photo.camera_id for photo in document.photos.values() if photo.id not in takers}
    outdated = [
        old for old in document.cameras.values() if set(old.calibrated_on) == set(photo_ids) and old.id not in used
    ]
    project.apply(Edit("calibrate", put=projects.with_camera(document, takers, record), remove=outdated))
    return record


def calibration_of(document: Document, photo_id: str) -> CameraRecord | None:
    """The latest calibration that was made from this photo, and describes it."""
    made = (
        record
        for record in document.cameras.values()
        if photo_id in record.calibrated_on
        and not (record.calibration and record.calibration.photos[record.calibrated_on.index(photo_id)].turned)
    )
    return max(made, key=lambda record: record.id, default=None)


def add_calibration(project: Project | PathLike, photos: Sequence[PathLike], calibration: Calibration) -> CameraRecord:
    """Stores a calibration of these photos in a project, which also gains those of them that it lacks."""
    with projects.opened(project) as opened:
        records = projects.add_photos(opened, [Path(photo) for photo in photos])
        return store_calibration(opened, [record.id for record in records], calibration)


def _has_camera(document: Document, photo_id: str) -> bool:
    """One calibration's guess may give way to another's."""
    record = document.camera_of(document.photos[photo_id])
    return record is not None and (record.calibration is None or record.calibration.well_determined)


def _target(document: Document, record: TargetRecord) -> Target:
    target = Target(
        board=record.board,
        sides=record.sides,
        prompt=record.prompt,
        pairs=record.pairs,
        checks=record.checks,
        world_from_object=record.world_from_object,
    )
    if record.mesh_id is None:
        return target
    mesh = document.meshes[record.mesh_id]
    return replace(target, mesh=mesh.source, unit=mesh.unit, name=mesh.name)
