"""Whether the project's photos, meshes, maps and venue file are still where and what they were."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from studio.gui import project_jobs
from studio.gui.state.session import Notice, Session
from studio.gui.state.tasks import Tasks
from studio.gui.wording import counted
from studio.operations import files
from studio.operations.map_files import adopt_changed_map, scanned_landmarks
from studio.positioning.scanned import ScannedObject
from studio.project.project import Edit
from studio.project.records import LandmarkRecord, MeshRecord


class Links:
    """Problems are kept by path and digest, so that mending one ends it and undo brings it back."""

    def __init__(self, session: Session, tasks: Tasks) -> None:
        self._session, self._tasks = session, tasks
        self.found = project_jobs.FileProblems()
        self.round = 0
        """Counts the times that files may have changed behind the window's back."""

    def problem(self, record: files.Linked) -> str | None:
        if files.file_of(record) in self.found.missing:
            return "Missing"
        content = record.scanned if isinstance(record, LandmarkRecord) else record
        if isinstance(content, MeshRecord | ScannedObject) and (content.path, content.digest) in self.found.changed:
            return "Changed"
        return None

    def is_sound(self, scanned: ScannedObject) -> bool:
        """As far as is known."""
        return scanned.path not in self.found.missing and (scanned.path, scanned.digest) not in self.found.changed

    def broken(self) -> list[files.Linked]:
        return [record for record in self._records() if self.problem(record)]

    def is_there(self, path: Path) -> bool:
        """Looks now. A file that has newly gone is marked at once, and the others are checked again."""
        there = path.is_file()
        if not there and path not in self.found.missing:
            self.found = replace(self.found, missing=self.found.missing | {path})
            self.check_again()
        return there

    def check_again(self) -> None:
        self.round += 1
        self._session.changed()

    def reset(self) -> None:
        self.found = project_jobs.FileProblems()
        self.check_again()

    def update(self) -> None:
        session = self._session
        if session.document.photos or session.document.meshes or session.document.venues:
            check = partial(project_jobs.check_files, session.project.path)
            self._tasks.offer_chore(("files", self.round), check, self._take)

    def search(self, folder: Path) -> None:
        """Looks for the missing files in and below the folder."""
        self._tasks.start(partial(project_jobs.find_moved, self._session.project.path, folder), self._relink)

    def use_mesh_file(self, mesh: MeshRecord, path: Path) -> None:
        """Other content than before makes the mesh's labels proposed."""

        def use(digest: str) -> None:
            if mesh.id not in self._session.document.meshes:
                return
            if path == mesh.path:
                files.adopt_changed_mesh(self._session.project, mesh, digest)
            else:
                files.relink_mesh(self._session.project, mesh, path, digest)
            if digest != mesh.digest:
                self._session.tell(Notice(f"{mesh.name} has a new shape, so its labels are proposed again.", good=True))
            self.check_again()

        self._tasks.start(partial(project_jobs.mesh_digest, path, mesh.unit, mesh.without), use)

    def use_changed_map(self, path: Path) -> None:
        def use(scanned: ScannedObject) -> None:
            adopt_changed_map(self._session.project, scanned)
            self._session.tell(Notice(f"{scanned.name} has a new map. Check how its landmark stands.", good=True))
            self.check_again()

        self._tasks.start(partial(project_jobs.read_scanned, path), use)

    def _records(self) -> list[files.Linked]:
        session, document = self._session, self._session.document
        return [*session.meshes, *session.photos, *files.linked_venues(document), *scanned_landmarks(document)]

    def _take(self, found: project_jobs.FileProblems) -> None:
        before, self.found = self.found, found
        sentences = [f"{path.name} has changed since it was added." for path, _ in found.changed - before.changed]
        if found.missing - before.missing:
            others = f" and {counted(len(found.missing) - 1, 'other file')}" if len(found.missing) > 1 else ""
            sentences.append(f"{min(found.missing)}{others} cannot be found.")
        if sentences:
            self._session.tell(Notice(" ".join(sentences[-3:]), "mend_files"))

    def _relink(self, paths: dict[str, Path]) -> None:
        session = self._session
        moved = [files.with_file(record, paths[record.id]) for record in self._records() if record.id in paths]
        if moved:
            session.project.apply(Edit("relink files", put=moved))
        left = sum(files.file_of(record) in self.found.missing for record in self.broken())
        text = f"Found {counted(len(moved), 'file')}." + (f" Still missing: {left}." if left else "")
        session.tell(Notice(text, "mend_files" if left else None, good=not left))
