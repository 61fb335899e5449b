"""Labelling once, and having the object proposed in the other photos."""

from collections.abc import Callable
from functools import partial

from studio.gui import project_jobs
from studio.gui.state.session import Notice, Session
from studio.gui.state.tasks import Tasks
from studio.gui.wording import counted
from studio.operations.projects import store_proposals
from studio.project.document import Document
from studio.project.records import Label


class Proposing:
    """All ways work on the photos in the selected one's folder."""

    def __init__(self, session: Session, tasks: Tasks) -> None:
        self._session, self._tasks = session, tasks
        self.markers: tuple[str, float] | None = None
        """The dictionary and the side in metres that were last used."""

    def propagate(self) -> None:
        self._propagate(None, None)

    def propagate_by_markers(self, dictionary: str, side: float) -> None:
        self.markers = dictionary, side
        self._propagate(dictionary, side)

    def _propagate(self, dictionary: str | None, side: float | None) -> None:
        session = self._session
        if session.photo:
            folder = session.photo.path.parent
            photo_ids = [photo.id for photo in session.photos if photo.path.parent == folder]
            self._start("propagate", partial(project_jobs.propagate, session.project.path, photo_ids, dictionary, side))

    def follow(self) -> None:
        if label := self._session.label:
            self._start("follow", partial(project_jobs.follow, self._session.project.path, label.id))

    def _start(self, title: str, function: Callable[..., project_jobs.Proposed]) -> None:
        session, before = self._session, self._session.document

        def store(result: project_jobs.Proposed) -> None:
            labels, notes = result.labels, result.notes
            current = [label for label in labels if _basis(session.document, label) == _basis(before, label)]
            stored = store_proposals(session.project, current, title, result.bulks)
            if stored < len(labels):
                reason = "their photos are finished, have your own labels or changed meanwhile"
                notes = [*notes, f"Left out {counted(len(labels) - stored, 'pose')}: {reason}."]
            text = " ".join([f"Proposed {counted(stored, 'pose')}.", *(notes[:1] or ["J goes to the least certain."])])
            remedy = "details" if len(notes) > 1 else None
            session.tell(Notice(text, remedy, "\n\n".join(notes), good=stored > 0 and not notes))

        self._tasks.start(function, store)


def _basis(document: Document, label: Label) -> object:
    """What the label's pose depends on."""
    photo, mesh = document.photos.get(label.photo_id), document.meshes.get(label.mesh_id)
    return photo and photo.camera_id, mesh and mesh.digest
