"""Label once, and have the object proposed in the other photos. These verbs only read the project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from studio.geometry.arrays import Pixels
from studio.geometry.symmetry import Symmetries
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike, load_photo
from studio.operations.loaded import estimator_for, symmetries_of
from studio.operations.markers import DictionaryLike, check_side, load_dictionary
from studio.operations.naming import object_named, photo_named
from studio.operations.projects import read_document
from studio.pose.result import TRUSTED
from studio.project.document import Document
from studio.project.masks import PackedMask
from studio.project.records import Label, MeshRecord, PhotoRecord
from studio.propagation.shots import Proposal, Seed, Shot, Subject, listed
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.prompt import Prompt


@dataclass(frozen=True)
class Proposals:
    labels: list[Label]
    """For `store_proposals`."""
    notes: list[str]
    """Sentences for the user, on photos that got no proposal and labels that need a look."""


def propagate(
    project: PathLike,
    *,
    photo_ids: Sequence[str] | None = None,
    markers: DictionaryLike | None = None,
    side: float | None = None,
    progress: Progress = SILENT,
) -> Proposals:
    """Propose the objects of a static scene in all its photos, from accepted labels and trusted hand-made ones.

    The scene is the photos `photo_ids`, or else all of the project's. Skipped photos take no part. Given the
    dictionary of the `markers` that lie in it, and their `side` in metres, they locate the cameras in place of COLMAP.
    """
    from studio.propagation.cameras import recover_cameras
    from studio.propagation.static import propagate_seeds

    if (markers is None) != (side is None):
        raise StudioError("Propagating by markers needs both their dictionary and the side of their black square.")
    dictionary = None if markers is None else load_dictionary(markers)
    if side is not None:
        check_side(side)
    document = read_document(Path(project))
    if unknown := [key for key in photo_ids or () if key not in document.photos]:
        raise StudioError(f"The project has no photo with the id {unknown[0]}.")
    photos = [document.photos[key] for key in dict.fromkeys(document.photos if photo_ids is None else photo_ids)]
    work = _Work(document, photos)
    if len(work.shots) < 2:
        raise StudioError(" ".join(["Propagating needs two or more photos with a camera.", *work.notes]))
    labels = work.vouched_for()
    if not labels:
        raise StudioError("There is nothing to propagate: accept a pose in one of the photos first.")
    progress.report("Reading the meshes")
    # Symmetries matter only when two labels have to be compared.
    seeds = [work.seed(label, symmetric=len(labels) > 1) for label in labels]
    shots = list(work.shots.values())
    if dictionary and side:
        from studio.propagation.marker_cameras import locate_cameras

        seeded_first = list(dict.fromkeys([*(seed.shot for seed in seeds), *shots]))
        scenes = locate_cameras(seeded_first, dictionary, side, work.notes, progress)
    else:
        scenes = recover_cameras(shots, progress)
    return work.finished(propagate_seeds(shots, scenes, seeds, work.notes, progress))


def follow(project: PathLike, label_id: str, *, progress: Progress = SILENT) -> Proposals:
    """Follow a label's object forwards and backwards through the photos of its folder, in the order of their names."""
    from studio.propagation.following import follow_object

    document = read_document(Path(project))
    label = document.labels.get(label_id)
    if label is None or label.camera_from_object is None:
        raise StudioError("Following starts from a label that has a pose. Find the object's pose first.")
    first = document.photos[label.photo_id]
    work = _Work(document, [photo for photo in document.photos.values() if photo.path.parent == first.path.parent])
    if first.id not in work.shots:
        raise StudioError(f"Cannot follow from {first.path.name}: it is skipped, missing or has no camera.")
    if len(work.shots) < 2:
        raise StudioError(
            " ".join([f"The project has no other photo in {first.path.parent} to follow in.", *work.notes])
        )
    others = [work.seed(other) for other in work.vouched_for() if other.mesh_id == label.mesh_id]
    start = work.seed(label)
    others = [seed for seed in others if seed.shot is not start.shot]
    return work.finished(follow_object(list(work.shots.values()), start, others, work.notes, progress))


def find_label(project: PathLike, photo: str, mesh: str) -> Label:
    """The one label with a pose of the object named `mesh`, in the photo whose path ends in `photo`."""
    document = read_document(project)
    photo_id, mesh_id = photo_named(document, photo).id, object_named(document, mesh).id
    posed = [label for label in document.labels.owned_by(photo_id) if label.camera_from_object]
    labels = [label for label in posed if label.mesh_id == mesh_id]
    if len(labels) > 1:
        raise StudioError(f"{photo} has {len(labels)} labels of {mesh}. Choose the one to follow in the window.")
    if not labels:
        names = ", ".join(sorted({document.meshes[label.mesh_id].name for label in posed})) or "nothing"
        raise StudioError(f"{photo} has no pose of {mesh}; it has poses of {names}.")
    return labels[0]


class _Work:
    """Translates between a document's records and propagation, which knows nothing of them."""

    def __init__(self, document: Document, photos: Iterable[PhotoRecord]) -> None:
        self._document = document
        self._subjects: dict[str, Subject] = {}
        self.shots: dict[str, Shot] = {}
        missing, uncalibrated = [], []
        for photo in sorted((photo for photo in photos if photo.status != "skipped"), key=lambda photo: photo.order):
            if not photo.path.is_file():
                missing.append(photo.path)
            elif record := document.camera_of(photo):
                self.shots[photo.id] = Shot(photo.path.name, record.camera, partial(_pixels, photo))
            else:
                uncalibrated.append(photo.path)
        reasons = (missing, "the file is missing"), (uncalibrated, "no camera is set")
        self.notes = [f"Left out {listed(paths)}: {reason}." for paths, reason in reasons if paths]

    def vouched_for(self) -> list[Label]:
        labels = (label for photo_id in self.shots for label in self._document.labels.owned_by(photo_id))
        return [
            label
            for label in labels
            if label.camera_from_object and (label.accepted or (label.by_hand and (label.confidence or 0) >= TRUSTED))
        ]

    def seed(self, label: Label, *, symmetric: bool = False) -> Seed:
        assert label.camera_from_object is not None
        if label.mesh_id not in self._subjects:
            self._subjects[label.mesh_id] = _subject(self._document.meshes[label.mesh_id], symmetric)
        return Seed(self.shots[label.photo_id], self._subjects[label.mesh_id], label.camera_from_object)

    def finished(self, proposals: Iterable[Proposal]) -> Proposals:
        photo_ids = {shot: key for key, shot in self.shots.items()}
        mesh_ids = {subject: key for key, subject in self._subjects.items()}
        labels = []
        for proposal in proposals:
            if mask := PackedMask.pack(proposal.visible.mask, proposal.visible.left, proposal.visible.top):
                label = Label(photo_ids[proposal.shot], mesh_ids[proposal.subject], Prompt(mask.box), mask)
                labels.append(label.with_fit(proposal.fit, ()))
        return Proposals(labels, self.notes)


def _subject(record: MeshRecord, symmetric: bool) -> Subject:
    mesh = checked_mesh(record)
    symmetries = record.symmetries or (symmetries_of(mesh) if symmetric else Symmetries())
    return Subject(record.name, estimator_for(mesh).model, symmetries)


def _pixels(photo: PhotoRecord) -> Pixels:
    pixels = load_photo(photo.path).pixels
    if pixels.shape[:2] != (photo.height, photo.width):
        raise StudioError(f"{photo.path} no longer has the {photo.width}×{photo.height} pixels that it was added with.")
    return pixels
