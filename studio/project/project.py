"""An open project: the one place where the document changes."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from studio.project.codec import decode, encode, row_of
from studio.project.document import Document, Row
from studio.project.lock import sole_writer
from studio.project.records import PhotoRecord, Record
from studio.project.store import Store
from studio.runtime.errors import StudioError

PROJECT_SUFFIX = ".studio"


@dataclass(frozen=True)
class Edit:
    """Records to add or replace, and records to remove. The title completes "Undo …"."""

    title: str
    put: Sequence[Record] = ()
    remove: Sequence[Record] = ()
    continues: int | None = None
    """The step that this edit finishes, as a pose finishes a box. While it is the latest, the two undo as one."""
    lineages: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By id, the revisions of records that are taken over from another copy of the project."""


class Project:
    """A project file and its document, which always agree. Use it from one thread.

    Raises `ProjectInUse` while another `Project`, in any process, has the file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.listeners: list[Callable[[], None]] = []
        """Called after every change of `document`."""
        self.changed_rows: Sequence[Row] = ()
        """The rows of the latest change, so that a listener need not compare whole tables."""
        with ExitStack() as held:
            self._store = held.enter_context(closing(Store(self.path)))
            held.enter_context(sole_writer(self.path))
            self._document = _document_in(self._store)
            self._read_history()
            self._held = held.pop_all()

    @property
    def document(self) -> Document:
        return self._document

    def apply(self, edit: Edit) -> int:
        """Saves the edit, and returns the number of its step in the history. If saving fails, nothing changes.

        A complete photo that would be left with a proposed or poseless label becomes open in the same step. So does one
        that loses a label, unless the edit itself puts the photo.
        """
        rows = [Row(record.table, record.id) for record in edit.remove]
        rows += [row_of(record, self.path.parent) for record in edit.put]
        rows += [row_of(photo, self.path.parent) for photo in _reopened(self._document, rows)]
        joins = self.undoable is not None and self.undoable.number == edit.continues
        step = self._store.commit(edit.title, rows, edit.continues if joins else None, edit.lineages)
        self._advance(rows)
        return step

    def fill_in(self, record: Record) -> None:
        """Saves an existing record with a value that was worked out unasked. Undo and redo are left as they are."""
        row = row_of(record, self.path.parent)
        self._store.amend(row)
        self._advance([row])

    def undo(self) -> None:
        if self.undoable:
            self._advance(self._store.reverse(self.undoable.number))

    def redo(self) -> None:
        if self.redoable:
            self._advance(self._store.reverse(self.redoable.number))

    def copy_to(self, path: Path) -> None:
        """Writes the project and its history to another file, whose paths lead to the same photos and meshes."""
        target = path.resolve()
        if target != self.path:
            self._store.copy_to(
                target, lambda table, body: encode(decode(table, body, self.path.parent), target.parent)
            )

    def close(self) -> None:
        self._held.close()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _advance(self, rows: Sequence[Row]) -> None:
        self._document, self.changed_rows = self._document.with_rows(rows), rows
        self._read_history()
        for listener in self.listeners:
            listener()

    def _read_history(self) -> None:
        self.undoable = self._store.next_step(undone=False)
        self.redoable = self._store.next_step(undone=True)


def write_project(path: Path, records: Iterable[Record]) -> None:
    """Writes a project with no history, whole or not at all, in place of any file at `path`."""
    target = path.resolve()
    Store.create(target, (row_of(record, target.parent) for record in records))


def read_document(path: str | os.PathLike[str]) -> Document:
    """A snapshot of the project, even while another program has it open."""
    with closing(Store(Path(path).resolve())) as store:
        return _document_in(store)


def read_revisions(path: Path) -> tuple[Document, dict[str, list[str]]]:
    """A snapshot, and `Store.lineages` at the same moment."""
    with closing(Store(path.resolve())) as store:
        store.freeze()
        return _document_in(store), store.lineages()


def _document_in(store: Store) -> Document:
    return Document.empty(partial(_decode, store.path)).with_rows(store.rows())


def _decode(path: Path, row: Row) -> Record:
    try:
        return decode(row.table, row.body or "", path.parent)
    except (ValueError, TypeError, IndexError) as error:
        raise StudioError(f"{path} is damaged: entry {row.id} of its {row.table} cannot be read.") from error


def _reopened(before: Document, rows: Sequence[Row]) -> Iterable[PhotoRecord]:
    after = before.with_rows(rows)
    put = {row.id for row in rows if row.table == PhotoRecord.table}
    bereft = {before.labels.rows[row.id].owner for row in rows if not row.body and row.id in before.labels} - put
    for photo_id in put | bereft | {row.owner for row in rows}:
        if photo_id is None or photo_id not in after.photos:
            continue
        unfinished = photo_id in bereft or not all(row.settled for row in after.labels.rows_of(photo_id))
        if unfinished and after.photos[photo_id].status == "complete":
            yield replace(after.photos[photo_id], status="open")
