"""Bringing another annotator's copy of a project into this one.

Each record carries the revisions that led to it. If one side's latest revision is among the other's, only the other
has changed the record. Otherwise both have, and they either agree or are in conflict.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.geometry.symmetry import Symmetries
from studio.operations.counterparts import Counterparts
from studio.operations.inputs import PathLike, load_mesh
from studio.operations.instances import same_instance
from studio.operations.projects import opened
from studio.project.document import Document
from studio.project.project import Edit, Project, read_revisions
from studio.project.records import Label, MeshRecord, PhotoRecord, Record
from studio.project.store import new_revision
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

AGREEMENT = 0.1
"""Of the mesh's radius: two poses agree if no vertex is farther apart."""
BLANKS: dict[str, dict[str, object]] = {
    "photos": {"camera_id": None, "status": "open", "scene_id": None, "image_id": None},
    "meshes": {"digest": None, "symmetries": None, "object_id": None},
}
"""The fields that two copies can disagree on, each with the value that gives way to any other."""


@dataclass(frozen=True)
class Conflict:
    """`ours` is in the project and `theirs` is not. None stands for a record that this side removed."""

    photo_id: str | None
    """None if the conflict is about a mesh."""
    description: str
    ours: Record | None
    theirs: Record | None
    needs: tuple[Record, ...] = ()
    """The photo and mesh of their label, which come back with it if they are gone."""
    lineage: tuple[str, ...] = ()
    """The revisions of both sides."""


@dataclass(frozen=True)
class MergeReport:
    added: int
    updated: int
    """Records that were changed or removed."""
    conflicts: list[Conflict]


def merge(project: Project | PathLike, other: PathLike, *, progress: Progress = SILENT) -> MergeReport:
    """Takes over, in one step, what the project file `other` has and this one lacks. `other` is only read."""
    with opened(project) as ours:
        edit, report = plan_merge(ours.path, other, progress=progress)
        if edit.put or edit.remove:
            ours.apply(edit)
    return report


def plan_merge(project: PathLike, other: PathLike, *, progress: Progress = SILENT) -> tuple[Edit, MergeReport]:
    """What `merge` would do to the project as it is now. It only reads, so it can run in another process."""
    if Path(other).resolve() == Path(project).resolve():
        raise StudioError(f"{other} is the project itself. Choose the other copy.")
    progress.report("Comparing the projects")
    plan = _Plan(Path(project), Path(other))
    edit = Edit("merge", list(plan.put.values()), list(plan.removed.values()), lineages=plan.lineages)
    earlier = [(_counterpart(plan.before, record), record) for record in plan.put.values()]
    added, changed = sum(old is None for old, _ in earlier), sum(old not in (None, new) for old, new in earlier)
    return edit, MergeReport(added, changed + len(plan.removed), plan.conflicts)


def take_theirs(project: Project, conflict: Conflict) -> None:
    """Settles a conflict the other way, in one step."""
    document, ours, theirs = project.document, conflict.ours, conflict.theirs
    put = [record for record in conflict.needs if _counterpart(document, record) is None]
    remove = [ours] if ours and (theirs is None or theirs.id != ours.id) else []
    if theirs is None and ours:
        remove += _labels_on(document, ours)
    if isinstance(theirs, Label) and _rests_on_other(conflict.needs, partial(_counterpart, document)):
        theirs = theirs.in_doubt()
    if theirs:
        put.append(theirs)
        if _rests_on_other([theirs], partial(_counterpart, document)):
            put += [label.in_doubt() for label in _labels_on(document, theirs)]
    # A photo that comes back lacks some of its labels, so it cannot be complete.
    put = [
        replace(each, status="open") if isinstance(each, PhotoRecord) and each.id not in document.photos else each
        for each in put
    ]
    lineages = {record.id: (*conflict.lineage, new_revision()) for record in (ours, theirs) if record}
    project.apply(Edit("take their version", put, remove, lineages=lineages))


class _Plan:
    """What merging changes, and what it cannot decide."""

    def __init__(self, project: Path, other: Path) -> None:
        self.put: dict[str, Record] = {}
        self.removed: dict[str, Record] = {}
        self.lineages: dict[str, list[str]] = {}
        self.conflicts: list[Conflict] = []
        self._ours, self._our_lineages = read_revisions(project)
        self.before = self._ours
        self._theirs, self._their_lineages = read_revisions(other)
        self._same = Counterparts(self._ours, project.resolve().parent, self._theirs, other.resolve().parent)
        self._paired: set[str] = set()
        self._merge_removals()
        for table in (self._theirs.cameras, self._theirs.meshes, self._theirs.photos, self._theirs.labels):
            for their_id in table:
                if self._is_news(their_id):
                    self._merge_record(their_id, self._same.translated(table[their_id]))
        self._keep_consistent()

    def _is_news(self, their_id: str) -> bool:
        return self._their_lineages[their_id][-1] not in self._our_lineages.get(self._same.our_id(their_id), ())

    def _only_they_changed(self, their_id: str) -> bool:
        ours = self._our_lineages.get(self._same.our_id(their_id))
        return ours is None or ours[-1] in self._their_lineages[their_id]

    def _merge_removals(self) -> None:
        gone: list[Record] = [
            table[key]
            for name, table in vars(self._ours).items()
            for key in table
            if key in self._their_lineages and key not in getattr(self._theirs, name) and self._is_news(key)
        ]
        unopposed = {record.id for record in gone if self._only_they_changed(record.id)}
        spared: set[str] = set()
        # Meshes and photos come before their labels.
        for record in gone:
            labels = {label.id for label in _labels_on(self._ours, record)}
            if record.id in spared:
                continue
            if record.id in unopposed and labels <= unopposed:
                self.removed[record.id] = record
            else:
                spared |= labels
                self._conflict(record.id, "was removed in their copy, but worked on in this one", record, None)

    def _merge_record(self, their_id: str, theirs: Record) -> None:
        ours = _counterpart(self._ours, theirs)
        if isinstance(theirs, Label):
            photo, mesh = self._same.needs(theirs)
            if self._current(photo) is None:
                return self._conflict(their_id, "is in a photo that this copy has removed", None, theirs)
            if self._current(mesh) is None:
                return self._conflict(their_id, "is of an object that this copy has removed", None, theirs)
            ours = ours or self._twin(theirs)
        if self._only_they_changed(their_id) and (ours is None or ours.id == theirs.id):
            self.put[theirs.id], self.lineages[theirs.id] = theirs, self._their_lineages[their_id]
        elif ours is None:
            self._conflict(their_id, "was removed in this copy, but changed in theirs", None, theirs)
        elif isinstance(agreed := self._agreed(ours, theirs), str):
            self._conflict(their_id, agreed, ours, theirs)
        elif agreed != ours:
            self.put[ours.id], self.lineages[ours.id] = agreed, [*self._both_lineages(their_id, ours), new_revision()]
        return None

    def _twin(self, theirs: Label) -> Label | None:
        """Our own label of the same instance, which they have never had or have replaced."""
        rivals = [
            label
            for label in self._ours.labels.owned_by(theirs.photo_id)
            if not (label.id in self._theirs.labels or label.id in self.removed or label.id in self._paired)
            and same_instance(self._ours, label, theirs)
        ]
        twin = max(rivals, key=lambda label: self._poses_agree(label, theirs), default=None)
        if twin:
            self._paired.add(twin.id)
        return twin

    def _agreed(self, ours: Record, theirs: Record) -> Record | str:
        """The record that serves both sides, or else the end of a sentence that says why there is none."""
        if isinstance(ours, Label) and isinstance(theirs, Label):
            if not self._poses_agree(ours, theirs):
                return "has a different pose in their copy"
            best = max(ours, theirs, key=lambda label: (label.accepted, bool(label.camera_from_object), label.by_hand))
            return replace(best, id=ours.id)
        for name, blank in BLANKS.get(ours.table, {}).items():
            if getattr(ours, name) == blank:
                ours = replace(ours, **{name: getattr(theirs, name)})
            elif getattr(theirs, name) not in (blank, getattr(ours, name)):
                what = {"digest": "shape", "camera_id": "camera"}.get(name, name.replace("_", " "))
                return f"differs in its {what} between the two copies"
        return ours

    def _poses_agree(self, ours: Label, theirs: Label) -> bool:
        if ours.camera_from_object is None or theirs.camera_from_object is None:
            return True
        # Not at the top: the window imports this module, and SciPy would slow its start.
        from studio.geometry.errors import surface_distance

        record = self._ours.meshes[ours.mesh_id]
        mesh, symmetries = load_mesh(record.path, record.unit), record.symmetries or Symmetries()
        apart = surface_distance(ours.camera_from_object, theirs.camera_from_object, mesh, symmetries)
        return ours.mesh_id == theirs.mesh_id and apart < AGREEMENT * mesh.radius

    def _keep_consistent(self) -> None:
        """A pose that was found with another camera or mesh than the merged one becomes a proposal."""
        for record in list(self.put.values()):
            if isinstance(record, Label):
                if _rests_on_other(self._same.needs(record), self._current):
                    self.put[record.id] = record.in_doubt()
            elif _rests_on_other([record], partial(_counterpart, self._ours)):
                for label in _labels_on(self._ours, record):
                    if label.id not in self.put and label.id not in self.removed:
                        self.put[label.id] = label.in_doubt()
        # They vouched for the photo with their labels, not with ours.
        for photo_id in {conflict.photo_id for conflict in self.conflicts if conflict.photo_id}:
            photo = self.put.get(photo_id)
            if isinstance(photo, PhotoRecord) and photo.status == "complete" and photo_id in self._ours.photos:
                self.put[photo_id] = replace(photo, status=self._ours.photos[photo_id].status)

    def _current(self, record: Record) -> Record | None:
        """This record as the merge leaves it."""
        if record.id in self.removed:
            return None
        return self.put.get(record.id) or _counterpart(self._ours, record)

    def _both_lineages(self, their_id: str, ours: Record | None) -> tuple[str, ...]:
        own = self._our_lineages.get(ours.id if ours else their_id, [])
        return tuple(dict.fromkeys([*own, *self._their_lineages[their_id]]))

    def _conflict(self, their_id: str, problem: str, ours: Record | None, theirs: Record | None) -> None:
        needs = self._same.needs(theirs) if isinstance(theirs, Label) else ()
        subject, photo_id = "A camera", None
        match ours or theirs:
            case Label() as label:
                photo, mesh = needs or (self._ours.photos[label.photo_id], self._ours.meshes[label.mesh_id])
                subject, photo_id = f"A label of {mesh.name} in {photo.path.name}", photo.id
            case PhotoRecord() as photo:
                subject, photo_id = f"The photo {photo.path.name}", photo.id
            case MeshRecord() as mesh:
                subject = f"The object {mesh.name}"
        lineage = self._both_lineages(their_id, ours)
        self.conflicts.append(Conflict(photo_id, f"{subject} {problem}.", ours, theirs, needs, lineage))


def _counterpart(document: Document, record: Record) -> Record | None:
    return getattr(document, record.table).get(record.id)


def _labels_on(document: Document, record: Record) -> list[Label]:
    return document.labels_of(record.id) if isinstance(record, MeshRecord) else document.labels.owned_by(record.id)


def _rests_on_other(records: Iterable[Record], current: Callable[[Record], Record | None]) -> bool:
    """Whether one of these photos and meshes has another camera or shape than its `current` version."""
    return any(_basis(record) != _basis(current(record) or record) for record in records)


def _basis(record: Record) -> str | None:
    """What the poses in a photo, or of a mesh, depend on."""
    if isinstance(record, PhotoRecord):
        return record.camera_id
    return record.digest if isinstance(record, MeshRecord) else None
