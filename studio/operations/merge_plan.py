"""What merging two copies of a project changes, and what it cannot decide.

Each record carries the revisions that led to it. If one side's latest revision is among the other's, only the other
has changed the record. Otherwise both have, and they either agree or are in conflict.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.geometry.symmetry import Symmetries
from studio.operations.counterparts import Counterparts, same_thing
from studio.operations.inputs import load_mesh
from studio.project.document import RECORD_TYPES, Document
from studio.project.project import read_revisions
from studio.project.records import Label, LandmarkRecord, LayoutRecord, MeshRecord, PhotoRecord, Record
from studio.project.store import new_revision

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
    """None if the conflict is not about one photo."""
    description: str
    ours: Record | None
    theirs: Record | None
    needs: tuple[Record, ...] = ()
    """What their record cannot be without, such as its photo, which comes back with it if it is gone."""
    lineage: tuple[str, ...] = ()
    """The revisions of both sides."""


class Plan:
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
        for table in vars(self._theirs).values():
            for their_id in table:
                if self._is_news(their_id):
                    self._merge_record(their_id, self._same.translated(table[their_id]))
        self._keep_used()
        self._keep_consistent()

    def _is_news(self, their_id: str) -> bool:
        latest = self._their_lineages[their_id][-1]
        return all(latest not in self._our_lineages.get(key, ()) for key in (their_id, self._same.our_id(their_id)))

    def _only_they_changed(self, their_id: str) -> bool:
        ours = self._our_lineages.get(self._same.our_id(their_id))
        return ours is None or ours[-1] in self._their_lineages[their_id]

    def _merge_removals(self) -> None:
        gone: list[Record] = [
            table[key]
            for name, table in vars(self._ours).items()
            for key in table
            if key in self._their_lineages and key not in getattr(self._theirs, name) and self._is_news(key)
            if name != "venues" or not self._theirs.venues
        ]
        unopposed = {record.id for record in gone if self._only_they_changed(record.id)}
        spared: set[str] = set()
        # Records come before their dependants.
        for record in gone:
            dependants = {each.id for each in self._ours.dependants(record)}
            if record.id in spared:
                continue
            if record.id in unopposed and dependants <= unopposed:
                self.removed[record.id] = record
            else:
                spared |= dependants
                self._conflict(record.id, "was removed in their copy, but worked on in this one", record, None)

    def _merge_record(self, their_id: str, theirs: Record) -> None:
        ours = counterpart(self._ours, theirs)
        for table, key in theirs.links(theirs.parents):
            if self._at(table, key) is None:
                noun = RECORD_TYPES[table].noun
                where = "is in a photo" if noun == "photo" else f"is of {_one(noun)}"
                return self._conflict(their_id, f"{where} that this copy has removed", None, theirs)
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

    def _twin(self, theirs: Record) -> Record | None:
        """Our own record of the same thing, which they have never had or have replaced."""
        rivals = [
            each
            for each in (getattr(self._ours, theirs.table).owned_by(theirs.owner) if theirs.owner else ())
            if not (counterpart(self._theirs, each) or each.id in self.removed or each.id in self._paired)
            and same_thing(self._ours, each, theirs)
        ]
        twin = max(rivals, key=lambda each: not isinstance(self._agreed(each, theirs), str), default=None)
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
        if ours.table not in BLANKS:
            return ours if ours == replace(theirs, id=ours.id) else "differs between the two copies"
        for name, blank in BLANKS[ours.table].items():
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
        mesh, symmetries = load_mesh(record.source, record.unit), record.symmetries or Symmetries()
        apart = surface_distance(ours.camera_from_object, theirs.camera_from_object, mesh, symmetries)
        return ours.mesh_id == theirs.mesh_id and apart < AGREEMENT * mesh.radius

    def _keep_used(self) -> None:
        """What one side removed as unused, such as an old camera, stays or comes back if the merged project uses it."""
        kept = (each for name, kind in RECORD_TYPES.items() if kind.uses for each in getattr(self._ours, name).values())
        for record in [*filter(None, map(self._current, kept)), *self.put.values()]:
            for table, key in record.links(record.uses):
                self.removed.pop(key, None)
                if self._at(table, key) is None and (theirs := self._same.theirs_for(table, key)):
                    self.put[key] = theirs

    def _keep_consistent(self) -> None:
        """A pose that was found with another camera or mesh than the merged one becomes a proposal."""
        for record in list(self.put.values()):
            if isinstance(record, Label):
                if rests_on_other(self._same.needs(record), self._current):
                    self.put[record.id] = record.in_doubt()
            elif rests_on_other([record], partial(counterpart, self._ours)):
                for label in labels_on(self._ours, record):
                    if label.id not in self.put and label.id not in self.removed:
                        self.put[label.id] = label.in_doubt()
        # They vouched for the photo with their labels, not with ours.
        for photo_id in {conflict.photo_id for conflict in self.conflicts if conflict.photo_id}:
            photo = self.put.get(photo_id)
            if isinstance(photo, PhotoRecord) and photo.status == "complete" and photo_id in self._ours.photos:
                self.put[photo_id] = replace(photo, status=self._ours.photos[photo_id].status)

    def _current(self, record: Record) -> Record | None:
        """This record as the merge leaves it."""
        return self._at(record.table, record.id)

    def _at(self, table: str, key: str) -> Record | None:
        return None if key in self.removed else self.put.get(key) or self._ours.find(table, key)

    def _both_lineages(self, their_id: str, ours: Record | None) -> tuple[str, ...]:
        own = self._our_lineages.get(ours.id if ours else their_id, [])
        return tuple(dict.fromkeys([*own, *self._their_lineages[their_id]]))

    def _conflict(self, their_id: str, problem: str, ours: Record | None, theirs: Record | None) -> None:
        needs, record = self._same.needs(theirs) if theirs else (), ours or theirs
        assert record
        links = record.links(record.parents)
        subject, photo_id = _subject(record, [self._ours.find(*link) or self._same.theirs_for(*link) for link in links])
        lineage = self._both_lineages(their_id, ours)
        self.conflicts.append(Conflict(photo_id, f"{subject} {problem}.", ours, theirs, needs, lineage))


def _subject(record: Record, parents: Iterable[Record | None]) -> tuple[str, str | None]:
    """The start of a sentence about a record, and the id of the photo that it is about."""
    if isinstance(record, PhotoRecord):
        return f"The photo {record.path.name}", record.id
    name = record.layout.name if isinstance(record, LayoutRecord) else getattr(record, "name", "")
    name = record.landmark.name if isinstance(record, LandmarkRecord) else name
    subject, place, photo_id = f"The {record.noun} {name}" if name else _one(record.noun).capitalize(), "", None
    for parent in parents:
        if isinstance(parent, PhotoRecord):
            place, photo_id = f" in {parent.path.name}", parent.id
        elif name := getattr(parent, "name", ""):
            subject += f" of {name}"
    return subject + place, photo_id


def _one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def counterpart(document: Document, record: Record) -> Record | None:
    return document.find(record.table, record.id)


def labels_on(document: Document, record: Record) -> list[Label]:
    return document.labels_of(record.id) if isinstance(record, MeshRecord) else document.labels.owned_by(record.id)


def rests_on_other(records: Iterable[Record], current: Callable[[Record], Record | None]) -> bool:
    """Whether one of these photos and meshes has another camera or shape than its `current` version."""
    return any(_basis(record) != _basis(current(record) or record) for record in records)


def _basis(record: Record) -> str | None:
    """What the poses in a photo, or of a mesh, depend on."""
    if isinstance(record, PhotoRecord):
        return record.camera_id
    return record.digest if isinstance(record, MeshRecord) else None
