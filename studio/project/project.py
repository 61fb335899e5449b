"""An open project: the one place where the document changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.project.codec import decode, encode
from studio.project.document import Document, Row
from studio.project.records import Record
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


class Project:
    """A project file and its document, which always agree. Use it from one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.listeners: list[Callable[[], None]] = []
        """Called after every change of `document`."""
        self._store = Store(self.path)
        try:
            self._document = Document.empty(self._decode).with_rows(self._store.rows())
            self._read_history()
        except StudioError:
            self.close()
            raise

    @property
    def document(self) -> Document:
        return self._document

    def apply(self, edit: Edit) -> int:
        """Saves the edit, and returns the number of its step in the history. If saving fails, nothing changes."""
        rows = [Row(record.table, record.id, None, None) for record in edit.remove]
        rows += [Row(record.table, record.id, record.owner, encode(record, self.path.parent)) for record in edit.put]
        joins = self.undoable is not None and self.undoable.number == edit.continues
        step = self._store.commit(edit.title, rows, edit.continues if joins else None)
        self._advance(rows)
        return step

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
        self._store.close()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _advance(self, rows: Sequence[Row]) -> None:
        self._document = self._document.with_rows(rows)
        self._read_history()
        for listener in self.listeners:
            listener()

    def _read_history(self) -> None:
        self.undoable = self._store.next_step(undone=False)
        self.redoable = self._store.next_step(undone=True)

    def _decode(self, row: Row) -> Record:
        try:
            return decode(row.table, row.body or "", self.path.parent)
        except (ValueError, TypeError, IndexError) as error:
            raise StudioError(f"{self.path} is damaged: entry {row.id} of its {row.table} cannot be read.") from error
