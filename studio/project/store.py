"""The SQLite file: the current rows, and the rows that undo and redo bring back."""

import sqlite3
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from studio.project.document import Row
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

APPLICATION_ID = int.from_bytes(b"POSE")
HISTORY_STEPS = 500
MIGRATIONS = (
    """
    CREATE TABLE records (kind TEXT NOT NULL, id TEXT PRIMARY KEY, owner TEXT, body TEXT NOT NULL);
    CREATE TABLE steps (number INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, undone INTEGER NOT NULL);
    CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        kind TEXT NOT NULL, id TEXT NOT NULL, owner TEXT, body TEXT,
        PRIMARY KEY (step, id)
    );
    """,
)
"""Script n takes a file from format n to n + 1. A released script never changes."""


class HistoryStep(NamedTuple):
    number: int
    title: str


class Store:
    """Every method that writes is one transaction, and is on disk when it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        version = _format_version(path)
        with self._explained("open"):
            self._database = sqlite3.connect(path)
            self._database.execute("PRAGMA foreign_keys = ON")
            _migrate(self._database, version)

    @staticmethod
    def create(path: Path) -> None:
        """Writes an empty project, in place of any file at `path`."""
        with _new_database(path) as database:
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            _migrate(database, 0)

    def close(self) -> None:
        self._database.close()

    def rows(self) -> list[Row]:
        with self._explained("read"):
            return list(map(Row._make, self._database.execute("SELECT kind, id, owner, body FROM records")))

    def next_step(self, undone: bool) -> HistoryStep | None:
        """The step that undo would take back or, among the `undone` ones, that redo would repeat."""
        order = "ASC" if undone else "DESC"
        query = f"SELECT number, title FROM steps WHERE undone = ? ORDER BY number {order} LIMIT 1"
        with self._explained("read"):
            found = self._database.execute(query, (undone,)).fetchone()
        return HistoryStep(*found) if found else None

    def commit(self, title: str, rows: Sequence[Row], step: int | None) -> int:
        """Writes `rows` as part of `step`, or else of a new step, and returns the step's number."""
        with self._explained("save"), self._database as database:
            database.execute("DELETE FROM steps WHERE undone")
            if step is None:
                step = database.execute("INSERT INTO steps VALUES (NULL, ?, 0)", (title,)).lastrowid or 0
                oldest = "SELECT number FROM steps ORDER BY number DESC LIMIT -1 OFFSET ?"
                database.execute(f"DELETE FROM steps WHERE number IN ({oldest})", (HISTORY_STEPS,))
            self._exchange(step, rows)
        return step

    def reverse(self, step: int) -> list[Row]:
        """Undoes a step, or redoes it if it was undone. Returns the rows that are now current."""
        with self._explained("save"), self._database as database:
            kept = database.execute("SELECT kind, id, owner, body FROM changes WHERE step = ?", (step,))
            rows = list(map(Row._make, kept))
            database.execute("DELETE FROM changes WHERE step = ?", (step,))
            database.execute("UPDATE steps SET undone = NOT undone WHERE number = ?", (step,))
            self._exchange(step, rows)
        return rows

    def copy_to(self, path: Path, rewrite: Callable[[str, str], str]) -> None:
        """Copies everything. Bodies that hold a path pass through `rewrite(table, body)`."""
        with _new_database(path) as copy:
            self._database.backup(copy)
            copy.create_function("rewrite", 2, rewrite)
            with copy:
                for table in ("records", "changes"):
                    copy.execute(f"""UPDATE {table} SET body = rewrite(kind, body) WHERE instr(body, '"path":')""")

    def _exchange(self, step: int, rows: Sequence[Row]) -> None:
        """Makes `rows` current. `step` keeps the rows that they replace, unless it already has earlier ones."""
        self._database.executemany(
            "INSERT OR IGNORE INTO changes SELECT ?, ?, wanted, owner, body "
            "FROM (SELECT ? AS wanted) LEFT JOIN records ON id = wanted",
            [(step, row.table, row.id) for row in rows],
        )
        self._database.executemany("DELETE FROM records WHERE id = ?", [(row.id,) for row in rows])
        self._database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", [row for row in rows if row.body])

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise StudioError(f"Cannot {verb} the project {self.path}: {error}.") from error


def _format_version(path: Path) -> int:
    # Read from the header's bytes, since SQLite may write to a database that it merely opens.
    try:
        with path.open("rb") as file:
            magic, version, application = struct.unpack(">16s44xI4xI", file.read(72).ljust(72, b"\0"))
    except OSError as error:
        raise StudioError(f"Cannot open the project {path}: {error.strerror}.") from error
    if magic != b"SQLite format 3\0" or application != APPLICATION_ID:
        raise StudioError(f"{path} is not a Pose Studio project.")
    if version > len(MIGRATIONS):
        raise StudioError(f"{path} was saved by a newer Pose Studio (format {version}). Upgrade to open it.")
    return version


def _migrate(database: sqlite3.Connection, version: int) -> None:
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        database.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")


@contextmanager
def _new_database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise StudioError(f"Cannot write {path}: {error}.") from error
