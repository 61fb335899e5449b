"""The immutable content of a project."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Generic, NamedTuple, TypeVar, cast, get_args, get_type_hints

from studio.project.records import (
    CameraRecord,
    Label,
    LandmarkRecord,
    LayoutRecord,
    LineRecord,
    MeshRecord,
    PhotoRecord,
    Record,
    TargetRecord,
    Thing,
    VenueRecord,
)

R = TypeVar("R", bound=Record)


class Row(NamedTuple):
    """A record in its stored form. A row with no body stands for the record's absence.

    The fields after `body` repeat what lists need to know of a label, so that they need not decode it.
    """

    table: str
    id: str
    owner: str | None = None
    body: str | None = None
    mesh_id: str | None = None
    accepted: bool | None = None
    confidence: float | None = None
    viewpoint: bytes | None = None
    """The camera's position in the object's frame, in metres, as three little-endian doubles. None without a pose."""

    @property
    def settled(self) -> bool:
        """Whether it is an accepted label with a pose."""
        return bool(self.accepted and self.viewpoint)


Decoder = Callable[[Row], Record]


@dataclass(frozen=True, eq=False)
class Table(Mapping[str, R], Generic[R]):
    """Records by id. Each is decoded when it is first read, so that a large project opens quickly."""

    _decode: Decoder
    _rows: dict[str, Row] = field(default_factory=dict)
    _owned: dict[str | None, tuple[str, ...]] = field(default_factory=dict)
    _decoded: dict[Row, Record] = field(default_factory=dict)

    def __getitem__(self, record_id: str) -> R:
        row = self._rows[record_id]
        if row not in self._decoded:
            self._decoded[row] = self._decode(row)
        return cast(R, self._decoded[row])

    def __contains__(self, record_id: object) -> bool:
        return record_id in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def owned_by(self, owner: str) -> list[R]:
        """Oldest first."""
        return [self[record_id] for record_id in sorted(self._owned.get(owner, ()))]

    @property
    def rows(self) -> Mapping[str, Row]:
        return self._rows

    def rows_of(self, owner: str) -> list[Row]:
        return [self._rows[record_id] for record_id in self._owned.get(owner, ())]

    def with_rows(self, changes: Iterable[Row]) -> "Table[R]":
        rows, owned, decoded = self._rows.copy(), self._owned.copy(), self._decoded.copy()
        for row in changes:
            if old := rows.get(row.id):
                decoded.pop(old, None)
                if old.owner:
                    owned[old.owner] = tuple(other for other in owned[old.owner] if other != row.id)
            if row.body:
                rows[row.id] = row
                if row.owner:
                    owned[row.owner] = (*owned.get(row.owner, ()), row.id)
            elif old:
                del rows[row.id]
        return Table(self._decode, rows, owned, decoded)


@dataclass(frozen=True)
class Document:
    """A table or record that an edit leaves alone stays the same object, so `is` tells a view what has changed.

    A table comes after those that its records need.
    """

    meshes: Table[MeshRecord]
    cameras: Table[CameraRecord]
    photos: Table[PhotoRecord]
    labels: Table[Label]
    targets: Table[TargetRecord]
    lines: Table[LineRecord]
    venues: Table[VenueRecord]
    layouts: Table[LayoutRecord]
    landmarks: Table[LandmarkRecord]

    @staticmethod
    def empty(decode: Decoder) -> "Document":
        return Document(**{table.name: Table(decode) for table in fields(Document)})

    def with_rows(self, rows: Iterable[Row]) -> "Document":
        by_table: dict[str, list[Row]] = {}
        for row in rows:
            by_table.setdefault(row.table, []).append(row)
        return replace(self, **{name: getattr(self, name).with_rows(changes) for name, changes in by_table.items()})

    def camera_of(self, photo: PhotoRecord) -> CameraRecord | None:
        return self.cameras[photo.camera_id] if photo.camera_id else None

    def thing_of(self, record: LandmarkRecord) -> Thing:
        return record.marker or record.scanned or self.meshes[record.mesh_id or ""]

    def find(self, table: str, record_id: str) -> Record | None:
        return getattr(self, table).get(record_id)

    def dependants(self, record: Record) -> list[Record]:
        """What cannot stay in the project without this record: those that have it among their `parents`, and theirs."""
        found: dict[str, Record] = {}
        for kind in RECORD_TYPES.values():
            for link in (link for link, parent in kind.parents.items() if parent == record.table):
                for child in self._children(kind, link, record.id):
                    found |= {each.id: each for each in (child, *self.dependants(child))}
        return list(found.values())

    def labels_of(self, mesh_id: str) -> list[Label]:
        return [self.labels[row.id] for row in self.labels.rows.values() if row.mesh_id == mesh_id]

    def _children(self, kind: type[Record], link: str, parent_id: str) -> Sequence[Record]:
        """Labels may be too many to decode, so they are found by their rows."""
        if kind is Label:
            return self.labels_of(parent_id) if link == "mesh_id" else self.labels.owned_by(parent_id)
        return [each for each in getattr(self, kind.table).values() if getattr(each, link) == parent_id]


RECORD_TYPES = {name: get_args(hint)[0] for name, hint in get_type_hints(Document).items()}
