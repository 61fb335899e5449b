"""The SQLite file: the current rows, and the rows that undo and redo bring back."""

import secrets
import sqlite3
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from studio.project.document import Row
from studio.project.lock import sole_writer
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

APPLICATION_ID = int.from_bytes(b"POSE")
HISTORY_STEPS = 500
LINEAGE_REVISIONS = 100
ROW = "kind, id, owner, body, mesh_id, accepted, confidence, viewpoint"
PUT = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
MIGRATIONS = (
    """
    CREATE TABLE records (
        kind TEXT NOT NULL, id TEXT PRIMARY KEY, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT
    );
    CREATE TABLE steps (number INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, undone INTEGER NOT NULL);
    CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        kind TEXT NOT NULL, id TEXT NOT NULL, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT,
        PRIMARY KEY (step, id)
    );
    """,
    # Format 2 only adds kinds of record and fields with defaults, which a reader of format 1 would stumble on.
    "",
    # Format 3 lets a landmark be a marker or a map, with no mesh.
    "",
)
"""Script n takes a file from format n to n + 1. A released script never changes."""
CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only, or has been moved",
    sqlite3.SQLITE_CANTOPEN: "its folder is read-only, full or gone",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or disconnected",
}


class NotSaved(StudioError):
    """An edit could not be written, so it was not made. The project can still be read, and copied elsewhere."""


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
    def create(path: Path, rows: Iterable[Row]) -> None:
        """Writes a project with no history, in place of any file at `path`."""
        revision = new_revision()
        with _new_database(path) as database:
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            _migrate(database, 0)
            with database:
                database.executemany(PUT, ((*row, revision) for row in rows))

    def close(self) -> None:
        self._database.close()

    def rows(self) -> list[Row]:
        with self._explained("read"):
            return list(
                map(Row._make, self._database.execute(f"SELECT {ROW} FROM records WHERE body NOT NULL ORDER BY id"))
            )

    def lineages(self) -> dict[str, list[str]]:
        """By id, the revisions that led to each record or to its removal, oldest first."""
        with self._explained("read"):
            found = self._database.execute("SELECT id, lineage FROM records WHERE lineage NOT NULL")
            return {record_id: lineage.split() for record_id, lineage in found}

    def freeze(self) -> None:
        """From now on every read sees the same state. Writers wait until `close`."""
        self._database.execute("BEGIN")

    def next_step(self, undone: bool) -> HistoryStep | None:
        """The step that undo would take back or, among the `undone` ones, that redo would repeat."""
        order = "ASC" if undone else "DESC"
        query = f"SELECT number, title FROM steps WHERE undone = ? ORDER BY number {order} LIMIT 1"
        with self._explained("read"):
            found = self._database.execute(query, (undone,)).fetchone()
        return HistoryStep(*found) if found else None

    def commit(self, title: str, rows: Sequence[Row], step: int | None, lineages: Mapping[str, Sequence[str]]) -> int:
        """Writes `rows` as part of `step`, or else of a new step, and returns the step's number.

        A row takes its lineage from `lineages`, or else adds a revision to its own if more than its path changes.
        """
        revision = new_revision()

        def lineage_of(row: Row) -> str:
            paths = "'$.path', '$.venue.path', '$.scanned.path'"
            query = f"SELECT lineage, json_remove(body, {paths}) = json_remove(?, {paths}) FROM records WHERE id = ?"
            own, same = database.execute(query, (row.body, row.id)).fetchone() or (None, False)
            revisions = lineages.get(row.id) or (own or "").split() + [revision] * (not same)
            return " ".join(revisions[-LINEAGE_REVISIONS:])

        with self._explained("save"), self._database as database:
            database.execute("DELETE FROM steps WHERE undone")
            if step is None:
                step = database.execute("INSERT INTO steps VALUES (NULL, ?, 0)", (title,)).lastrowid or 0
                oldest = "SELECT number FROM steps ORDER BY number DESC LIMIT -1 OFFSET ?"
                database.execute(f"DELETE FROM steps WHERE number IN ({oldest})", (HISTORY_STEPS,))
            self._exchange(step, [(*row, lineage_of(row)) for row in rows])
        return step

    def amend(self, row: Row) -> None:
        """Replaces a record's body, with no step and no new revision."""
        with self._explained("save"), self._database as database:
            database.execute("UPDATE records SET body = ? WHERE id = ?", (row.body, row.id))

    def reverse(self, step: int) -> list[Row]:
        """Undoes a step, or redoes it if it was undone. Returns the rows that are now current."""
        with self._explained("save"), self._database as database:
            kept = database.execute(
                f"SELECT {ROW}, lineage FROM changes WHERE step = ? ORDER BY id", (step,)
            ).fetchall()
            database.execute("DELETE FROM changes WHERE step = ?", (step,))
            database.execute("UPDATE steps SET undone = NOT undone WHERE number = ?", (step,))
            self._exchange(step, kept)
        return [Row._make(values[:-1]) for values in kept]

    def copy_to(self, path: Path, rewrite: Callable[[str, str], str]) -> None:
        """Copies everything. Bodies that hold a path pass through `rewrite(table, body)`."""
        with _new_database(path) as copy:
            self._database.backup(copy)
            copy.create_function("rewrite", 2, rewrite)
            with copy:
                for table in ("records", "changes"):
                    copy.execute(f"""UPDATE {table} SET body = rewrite(kind, body) WHERE instr(body, '"path":')""")

    def _exchange(self, step: int, rows: Sequence[tuple[object, ...]]) -> None:
        """Makes `rows`, each with its lineage, current. `step` keeps what they replace, unless it has earlier ones."""
        self._database.executemany(
            "INSERT OR IGNORE INTO changes "
            "SELECT ?, ?, wanted, owner, body, mesh_id, accepted, confidence, viewpoint, lineage "
            "FROM (SELECT ? AS wanted) LEFT JOIN records ON id = wanted",
            [(step, *row[:2]) for row in rows],
        )
        self._database.executemany(PUT, rows)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            message = f"Cannot {verb} the project {self.path}: {_cause(error)}."
            if verb == "save":
                raise NotSaved(f"{message} The last change was not made; all before it is kept.") from error
            raise StudioError(message) from error


def new_revision() -> str:
    return secrets.token_hex(4)


def _cause(error: sqlite3.DatabaseError) -> str:
    return CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))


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
        with sole_writer(path), replacing(path) as scratch, closing(sqlite3.connect(scratch)) as database:
            # A scratch file needs no journal on disk, which a failure could leave behind.
            database.execute("PRAGMA journal_mode = MEMORY")
            yield database
            # A journal left by a crash would be played into the new file.
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    except sqlite3.DatabaseError as error:
        raise StudioError(f"Cannot write {path}: {_cause(error)}.") from error
