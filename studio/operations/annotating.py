"""Labelling with no window: verbs on a project's path, which name photos and objects as a user would."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from studio.geometry.box import Box
from studio.geometry.symmetry import Symmetries
from studio.operations import files, projects
from studio.operations.inputs import PathLike
from studio.operations.instances import same_instance
from studio.operations.naming import object_named, photo_named
from studio.operations.symmetries import detect_symmetries
from studio.pose.result import TRUSTED
from studio.project.document import Document
from studio.project.project import Edit, Project, read_document
from studio.project.records import CameraRecord, Label, MeshRecord, Record
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.prompt import Prompt

if TYPE_CHECKING:
    from studio.operations.estimate import Estimate


@dataclass(frozen=True)
class AcceptReport:
    accepted: int
    completed: int
    """Photos that became complete."""
    waiting: int
    """Labels of the chosen photos that are still proposed."""


def label_object(
    project: PathLike,
    photo: str,
    name: str,
    box: Sequence[float],
    *,
    accept: bool = False,
    overwrite: bool = False,
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> "Estimate":
    """Finds and stores the pose of the object `name` in a box (x, y, width, height) in pixels.

    `accept` applies unless the pose is doubtful. It replaces a proposal for the same instance, and with `overwrite` an
    accepted label too. A photo with no camera is calibrated from the object, and keeps that camera.
    """
    from studio.operations.estimate import estimate

    with Project(Path(project)) as opened:
        document = opened.document
        record, mesh = photo_named(document, photo), object_named(document, name)
        camera = document.camera_of(record)
        shape = files.checked_mesh(mesh)
        boxed = Label(record.id, mesh.id, Prompt(Box(*box)), by_hand=True)
        earlier = document.labels.owned_by(record.id)
        others = [
            (files.checked_mesh(document.meshes[label.mesh_id]), label.camera_from_object)
            for label in earlier
            if label.camera_from_object and not same_instance(document, label, boxed)
        ]
        found = estimate(
            record.path,
            shape,
            camera=camera.camera if camera else None,
            box=box,
            symmetries=mesh.symmetries,
            others=others,
            weights=weights,
            progress=progress,
        )
        put: list[Record] = []
        if camera is None:
            camera = CameraRecord(found.camera, found.camera_source, found.calibration, (record.id,))
            put = projects.with_camera(document, [record.id], camera)
        elif camera.calibration and not camera.calibration.well_determined:
            confidence = found.confidence * camera.calibration.chance_within()
            found = replace(found, confidence=confidence, calibration=camera.calibration)
        made = replace(projects.with_estimate(boxed, found), accepted=accept and found.confidence >= TRUSTED)
        replaced = [label for label in earlier if any(same_instance(document, label, new) for new in (boxed, made))]
        if not overwrite and any(label.accepted for label in replaced):
            raise StudioError(f"{photo} has an accepted label of {name} there. Ask to overwrite it, if you mean to.")
        opened.apply(Edit("add pose", put=[*put, made], remove=replaced))
    return replace(found, camera_source=camera.source)


def accept_proposals(
    project: PathLike, *, photo: str | None = None, min_confidence: float = TRUSTED, complete: bool = False
) -> AcceptReport:
    """Accepts, in one step, the proposed poses of one photo or of all open photos. One with no score counts as 0.

    `complete` also completes those photos whose labels are then all accepted. One with no labels must be named.
    """
    with Project(Path(project)) as opened:
        document = opened.document
        photos = [each for each in document.photos.values() if each.status == "open"]
        if photo is not None:
            photos = [photo_named(document, photo)]
        accepted, completed, waiting = [], [], 0
        for each in photos:
            rows = document.labels.rows_of(each.id)
            proposed = [row for row in rows if not row.accepted]
            good = [row for row in proposed if row.viewpoint and (row.confidence or 0) >= min_confidence]
            accepted += [replace(document.labels[row.id], accepted=True) for row in good]
            waiting += len(proposed) - len(good)
            if complete and each.status != "complete" and good == proposed and (rows or photo is not None):
                completed.append(replace(each, status="complete"))
        if accepted or completed:
            opened.apply(Edit("accept", put=[*accepted, *completed]))
    return AcceptReport(len(accepted), len(completed), waiting)


def remove(project: PathLike, *, photo: str | None = None, name: str | None = None) -> list[str]:
    """Removes a photo or the object `name` with its labels, or with both, that object's labels in that photo.

    An object's landmarks go with it, and their names are returned.
    """
    with Project(Path(project)) as opened:
        document = opened.document
        record = None if photo is None else photo_named(document, photo)
        mesh = None if name is None else object_named(document, name)
        if record and mesh:
            if not (labels := [label for label in document.labels.owned_by(record.id) if label.mesh_id == mesh.id]):
                raise StudioError(f"{photo} has no label of {name}.")
            opened.apply(Edit("remove label", remove=labels))
        elif record:
            projects.remove_photo(opened, record)
        elif mesh:
            return projects.remove_mesh(opened, mesh)
        else:
            raise StudioError("Name a photo, an object, or both.")
    return []


def undo(project: PathLike, *, redo: bool = False) -> str:
    """Takes back the latest step, or with `redo` repeats it, and returns its title."""
    with Project(Path(project)) as opened:
        step, move = (opened.redoable, opened.redo) if redo else (opened.undoable, opened.undo)
        if step is None:
            raise StudioError(f"{project} has nothing to {'redo' if redo else 'undo'}.")
        move()
    return step.title


def object_symmetries(
    project: PathLike,
    name: str | None = None,
    *,
    detect: bool = False,
    given: Symmetries | None = None,
    progress: Progress = SILENT,
) -> list[MeshRecord]:
    """The object `name`, or all objects, after detecting their symmetries or storing the `given` ones, if asked."""
    if detect and given is not None:
        raise StudioError("Detect the symmetries or give them, not both.")

    def chosen(document: Document) -> list[MeshRecord]:
        return list(document.meshes.values()) if name is None else [object_named(document, name)]

    if not detect and given is None:
        return chosen(read_document(Path(project)))
    with Project(Path(project)) as opened:
        meshes = chosen(opened.document)
        if given is not None and len(meshes) > 1:
            raise StudioError(f"{project} has several objects. Name the one that has these symmetries.")
        meshes = [
            replace(mesh, symmetries=given or detect_symmetries(files.checked_mesh(mesh), progress=progress))
            for mesh in meshes
        ]
        if meshes:
            opened.apply(Edit("set symmetries", put=meshes))
    return meshes
