"""Training one detector for several meshes."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from studio.detection.files import detector_path
from studio.formats.folders import photos_among
from studio.geometry.arrays import Pixels
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.learning.weights import read_facts
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike, PhotoLike, load_photo
from studio.operations.loaded import estimator_for, networks_folder, symmetries_of
from studio.project.document import Document
from studio.project.project import read_document
from studio.project.records import Label
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.alignment.view import Sighting
    from studio.synthesis.views import RandomViews

FIRST_STEPS, FURTHER_STEPS = 5000, 300
"""For one object, and for each more."""
MOST_OBJECTS = 32
MOST_BACKGROUNDS, BACKGROUND_SIDE = 300, 480
MOST_LABELS = 1000
"""Of each object."""


@dataclass(frozen=True)
class DetectorOptions:
    """As the arguments of `train`."""

    out: PathLike | None = None
    backgrounds: Sequence[PhotoLike] = ()
    backbone: PathLike | None = None
    steps: int | None = None
    seed: int = 0


def train_project(
    project: PathLike,
    *,
    out: PathLike | None = None,
    backgrounds: Sequence[PhotoLike] = (),
    backbone: PathLike | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Path:
    """Train one detector for all of a project's meshes, also on its accepted labels.

    Photos that are complete and have no label serve as further backgrounds.
    """
    from studio.detection.cutouts import cut_out
    from studio.detection.training import VIEW_SIDE

    check_schedule(steps, seed)
    document = read_document(Path(project))
    records = list(document.meshes.values())
    meshes, real = [checked_mesh(record) for record in records], {}
    for record, mesh in zip(records, meshes, strict=True):
        labels = [label for label in document.labels_of(record.id) if label.accepted]
        sightings = _sightings(document, mesh, labels[:: len(labels) // MOST_LABELS + 1], progress)
        if views := cut_out(mesh, sightings, VIEW_SIDE):
            real[mesh] = views
    empty = [
        photo.path
        for photo in document.photos.values()
        if photo.status == "complete" and not document.labels.rows_of(photo.id)
    ]
    options = DetectorOptions(out, [*backgrounds, *filter(Path.is_file, empty)], backbone, steps, seed)
    return make_detector(meshes, [record.symmetries for record in records], real, options, progress)


def check_schedule(steps: int | None, seed: int) -> None:
    if (steps is not None and steps < 1) or seed < 0:
        raise StudioError("Training needs at least one step, and a seed that is not negative.")


def make_detector(
    meshes: Sequence[Mesh],
    symmetries: Sequence[Symmetries | None],
    real: Mapping[Mesh, "RandomViews"],
    options: DetectorOptions,
    progress: Progress,
) -> Path:
    """A detector that is there already stays, if it saw the same photos and symmetries for at least as many steps."""
    # Files with the same content are one object, and the first that has labels stands for it.
    given = sorted(zip(meshes, symmetries, strict=True), key=lambda pair: (pair[0].digest, pair[0] not in real))
    distinct = dict(next(same) for _, same in groupby(given, key=lambda pair: pair[0].digest))
    if not 0 < len(distinct) <= MOST_OBJECTS:
        raise StudioError(f"A detector learns from 1 to {MOST_OBJECTS} objects, not {len(distinct)}.")
    path = detector_path(networks_folder(options.out), [mesh.digest for mesh in distinct])
    check_writable(path)
    steps = options.steps or FIRST_STEPS + FURTHER_STEPS * (len(distinct) - 1)
    backgrounds, seen = _backgrounds(options.backgrounds, progress), hashlib.sha256()
    for values in (*backgrounds, *(part for views in real.values() for part in (views.pictures, views.rotations))):
        seen.update(values.tobytes())
    used = {mesh: own or symmetries_of(mesh) for mesh, own in distinct.items()}
    twins = b"".join((own.transforms(3).matrix.round(3) + 0).tobytes() for own in used.values())
    facts = {"photos": seen.hexdigest()[:20], "symmetries": hashlib.sha256(twins).hexdigest()[:20]}
    if path.is_file():
        old = read_facts(path)
        if all(old.get(name, value) == value for name, value in facts.items()) and int(old.get("steps", 0)) >= steps:
            return path
    from studio.detection.training import Lesson, train_detector
    from studio.learning.trainer import Schedule

    lessons = [Lesson(mesh, own, real.get(mesh)) for mesh, own in used.items()]
    backbone = None if options.backbone is None else Path(options.backbone)
    train_detector(lessons, backgrounds, path, Schedule(steps, options.seed, str(facts)), facts, backbone, progress)
    return path


def _backgrounds(given: Sequence[PhotoLike], progress: Progress) -> list[Pixels]:
    photos: list[PhotoLike] = []
    for each in given:
        photos += photos_among([Path(each)]) if isinstance(each, str | Path) else [each]
    photos, reduced = photos[:: (len(photos) - 1) // MOST_BACKGROUNDS + 1 or 1], []
    for index, photo in enumerate(photos):
        progress.report("Reading backgrounds", index / len(photos))
        pixels = load_photo(photo).pixels
        scale = BACKGROUND_SIDE / max(pixels.shape)
        size = [max(round(side * scale), 2) for side in pixels.shape[1::-1]]
        reduced.append(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
    return reduced


def _sightings(
    document: Document, mesh: Mesh, labels: Sequence[Label], progress: Progress
) -> Iterator[tuple["Sighting", Pose]]:
    """A label that was made by hand may have no mask, and then its pose draws one."""
    from studio.alignment.view import Sighting
    from studio.rendering.depth import depth_map

    for index, label in enumerate(labels):
        progress.report("Reading labelled photos", index / len(labels))
        photo, pose = document.photos[label.photo_id], label.camera_from_object
        if pose and (record := document.camera_of(photo)) and photo.path.is_file():
            if label.mask:
                mask = label.mask.unpack(photo.width, photo.height)
            else:
                mask = depth_map(estimator_for(mesh).model, record.camera, pose) < float("inf")
            yield Sighting(load_photo(photo.path).pixels, record.camera, mask), pose
