"""The pictures and shapes of whatever is selected, fetched without making the window wait."""

from functools import partial
from pathlib import Path

from studio.gui import jobs
from studio.gui.shapes import Shape
from studio.gui.state.labelling import Labelling
from studio.gui.state.links import Links
from studio.gui.state.pictures import Picture, Reader, read_icon
from studio.gui.state.session import Notice, Session
from studio.gui.state.wanted import Wanted
from studio.pose.layers import Layers
from studio.project.records import MeshRecord, PhotoRecord
from studio.runtime.worker import Job, Post, Worker

KEPT_PICTURES = 4
KEPT_ICONS = 400


class Loading:
    def __init__(self, session: Session, worker: Worker, labelling: Labelling, links: Links, post: Post) -> None:
        self._links = links
        self._session, self._worker, self._labelling = session, worker, labelling
        self.picture: Picture | None = None
        self.picture_failed = False
        self._painted: Picture | None = None
        self.icons = Reader(read_icon, lambda: post(self._icon_read), threads=1, kept=KEPT_ICONS)
        self.icons_read = 0
        # With a second thread, a photo that is jumped to does not wait behind one that is being read ahead.
        self._pictures = Reader(Picture.read, lambda: post(session.changed), threads=2, kept=KEPT_PICTURES)
        self._complaint: tuple[Path, Notice] | None = None
        self._shapes: dict[tuple[Path, str], Shape] = {}
        self._shape_job: Job[Shape] | None = None
        self._asked: set[tuple[Path, str]] = set()
        self._unreadable: set[tuple[Path, str]] = set()
        self._warmth = Wanted[None](session, worker)
        self._rendered = Wanted[Layers](session, worker)
        self._document = session.document
        self._further_meshes: list[str] = []

    @property
    def shape(self) -> Shape | None:
        return self.shape_of(self._session.mesh.id) if self._session.mesh else None

    def shape_of(self, mesh_id: str) -> Shape | None:
        """None until it has been read. The selected mesh is read first, then those labelled in the selected photo."""
        mesh = self._session.document.meshes.get(mesh_id)
        return self._shapes.get((mesh.path, mesh.digest)) if mesh else None

    @property
    def rendered(self) -> Layers | None:
        return self._rendered.value

    @property
    def next_is_ready(self) -> bool:
        following = self._session.expected or self._session.neighbour(1)
        return following is None or self._pictures.value(following.path) is not None

    def keep(self, path: Path, shape: Shape) -> None:
        self._shapes[path.resolve(), shape.digest] = shape

    def also_want(self, mesh_ids: list[str]) -> None:
        """The shapes that the workspace on show needs, besides those of the selection."""
        if mesh_ids != self._further_meshes:
            self._further_meshes = mesh_ids
            self._session.changed()

    def forget_files(self) -> None:
        """For when they may have changed or been put back. The photo on show stays, or it would flicker."""
        shown = self._session.photo.path if self._session.photo and self.picture else None
        self._pictures.forget(lambda path: path != shown)
        self.icons.forget(self.icons.error)
        self._asked.clear()
        self._unreadable.clear()
        self._shapes = {key: shape for key, shape in self._shapes.items() if shape.digest == key[1]}

    def update(self) -> None:
        session = self._session
        photo, mesh, camera, label = session.photo, session.mesh, session.camera, session.label
        if self._document is not session.document:
            self._document = session.document
            self._asked.clear()
            self._rendered.retry()
        self._want_pictures(photo)
        self._want_shapes()
        pose = label.camera_from_object if label and not self._labelling.is_working_on(label) else None
        if photo and camera and label and pose and self.shape and self.picture:
            self._rendered.want(jobs.render, photo, mesh, camera.camera, pose, label.mask)
        else:
            self._rendered.want(None)
        # Going through finished labels of many objects must not prepare each of them for a search.
        unlabelled = not (label and label.camera_from_object) and not (photo and photo.status != "open")
        if mesh and self.shape and not session.planning and (unlabelled or len(session.document.meshes) == 1):
            self._warmth.want(jobs.warm_up, mesh.source, mesh.unit, session.settings.weights_folder)
        else:
            self._warmth.want(None)

    def painted(self) -> None:
        """Call it after each repaint of the window."""
        if self._painted is not self.picture:
            self._painted = self.picture
            self._want_pictures(self._session.photo)

    def close(self) -> None:
        self._pictures.close()
        self.icons.close()

    def _want_shapes(self) -> None:
        """One at a time, so that the user's own job never waits behind many."""
        session = self._session
        if self._shape_job not in self._worker.jobs:
            mesh_ids = [*(label.mesh_id for label in session.labels), *self._further_meshes]
            for mesh in (session.mesh, *map(session.document.meshes.get, mesh_ids)):
                if (
                    mesh
                    and not self.shape_of(mesh.id)
                    and (mesh.path, mesh.digest) not in self._asked | self._unreadable
                ):
                    self._read_shape(mesh)
                    return

    def _read_shape(self, mesh: MeshRecord) -> None:
        def failed(error: Exception) -> None:
            self._unreadable.add(key)
            if self._links.is_there(mesh.path):
                self._session.report(error)
            else:
                self._session.tell(Notice(f"The mesh {mesh.path} cannot be found.", "mend_files"))

        key = mesh.path, mesh.digest
        self._asked.add(key)
        read = partial(jobs.read_shape, mesh.source, mesh.unit)
        self._shape_job = self._worker.submit(Job(read, partial(self._shapes.__setitem__, key), failed))

    def _want_pictures(self, photo: PhotoRecord | None) -> None:
        session = self._session
        self.picture = self._pictures.value(photo.path) if photo else None
        # The neighbours wait until the selected photo is on screen, since they would take the cores from its repaint.
        shown = self.picture is not None and self.picture is self._painted
        near = [photo, session.expected, session.neighbour(1), session.neighbour(-1)] if shown else [photo]
        self._pictures.want([each.path for each in near if each])
        error = self._pictures.error(photo.path) if photo else None
        self.picture_failed = error is not None
        if self._complaint and not (photo and photo.path == self._complaint[0] and not self.picture):
            if session.notice is self._complaint[1]:
                session.tell(None)
            self._complaint = None
        if photo and error and not self._complaint:
            there = self._links.is_there(photo.path)
            notice = Notice(str(error)) if there else Notice(f"The photo {photo.path} cannot be found.", "mend_files")
            self._complaint = photo.path, notice
            session.tell(notice)

    def _icon_read(self) -> None:
        self.icons_read += 1
        self._session.changed()
