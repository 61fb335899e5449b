"""The pictures and shapes of whatever is selected, fetched without making the window wait."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from studio.formats.photo import read_photo
from studio.geometry.arrays import Pixels
from studio.gui import jobs
from studio.gui.shapes import Shape, shrunk
from studio.gui.state.labelling import Labelling
from studio.gui.state.session import Session
from studio.pose.layers import Layers
from studio.project.records import PhotoRecord
from studio.runtime.worker import Job, Post, Worker

T = TypeVar("T")
OVERVIEW_SIDE = 1600
THUMBNAIL_SIDE = 512


@dataclass(frozen=True, eq=False)
class Picture:
    """One photo at three sizes."""

    full: Pixels
    overview: Pixels
    thumbnail: Pixels

    @staticmethod
    def read(path: Path) -> "Picture":
        full = read_photo(path).pixels
        overview = shrunk(full, OVERVIEW_SIDE)
        return Picture(full, overview, shrunk(overview, THUMBNAIL_SIDE))


class _Wanted(Generic[T]):
    """The result of one call in the worker. Wanting another call drops the result, or cancels the job."""

    def __init__(self, session: Session, worker: Worker) -> None:
        self._session, self._worker = session, worker
        self._call: tuple[object, ...] | None = None
        self._job: Job[T] | None = None
        self._answered = False
        self.value: T | None = None

    def want(self, function: Callable[..., T] | None, *arguments: object) -> None:
        if (function, *arguments) != self._call:
            self._worker.cancel(self._job)
            self._call, self.value, self._answered = (function, *arguments), None, False
            if function:
                self._job = self._worker.submit(Job(partial(function, *arguments), self._answer, self._session.report))

    def retry(self) -> None:
        """After a failure or a cancel, lets the same call be wanted again."""
        if not self._answered and self._job not in self._worker.jobs:
            self._call = None

    def _answer(self, value: T) -> None:
        self.value, self._answered = value, True


class Loading:
    def __init__(self, session: Session, worker: Worker, labelling: Labelling, post: Post) -> None:
        self._session, self._labelling, self._post = session, labelling, post
        self.picture: Picture | None = None
        self.picture_failed = False
        self._reader = ThreadPoolExecutor(1, "photo")
        self._reading: Future[Picture] | None = None
        self._pictured: Path | None = None
        self._worker = worker
        self._shape_job: Job[Shape] | None = None
        self._asked: set[tuple[Path, str]] = set()
        self._warmth = _Wanted[None](session, worker)
        self._rendered = _Wanted[Layers](session, worker)
        self._shapes: dict[str, Shape] = {}
        self._document = session.document

    @property
    def shape(self) -> Shape | None:
        return self.shape_of(self._session.mesh.id) if self._session.mesh else None

    def shape_of(self, mesh_id: str) -> Shape | None:
        """None until it has been read. The selected mesh is read first, then those labelled in the selected photo."""
        mesh = self._session.document.meshes.get(mesh_id)
        return self._shapes.get(mesh.digest) if mesh else None

    @property
    def rendered(self) -> Layers | None:
        return self._rendered.value

    def keep(self, shape: Shape) -> None:
        self._shapes[shape.digest] = shape

    def update(self) -> None:
        session = self._session
        photo, mesh, camera, label = session.photo, session.mesh, session.camera, session.label
        if self._document is not session.document:
            self._document = session.document
            self._asked.clear()
            self._rendered.retry()
        self._want_picture(photo)
        self._want_shapes()
        pose = label.camera_from_object if label and not self._labelling.is_working_on(label) else None
        if photo and camera and label and pose and self.shape:
            self._rendered.want(jobs.render, photo, mesh, camera.camera, pose, label.mask)
        else:
            self._rendered.want(None)
        self._warmth.want(jobs.warm_up if self.shape else None, mesh, session.settings.weights_folder)

    def close(self) -> None:
        self._reader.shutdown(cancel_futures=True)

    def _want_shapes(self) -> None:
        """One at a time, so that the user's own job never waits behind many."""
        session = self._session
        if self._shape_job in self._worker.jobs:
            return
        for mesh in (session.mesh, *(session.document.meshes[label.mesh_id] for label in session.labels)):
            if mesh and mesh.digest not in self._shapes and (mesh.path, mesh.digest) not in self._asked:
                self._asked.add((mesh.path, mesh.digest))
                read, keep = (
                    partial(jobs.read_shape, mesh.path, mesh.unit),
                    partial(self._shapes.__setitem__, mesh.digest),
                )
                self._shape_job = self._worker.submit(Job(read, keep, session.report))
                return

    def _want_picture(self, photo: PhotoRecord | None) -> None:
        path = photo.path if photo else None
        if path == self._pictured:
            return
        if self._reading:
            self._reading.cancel()
        self._pictured, self.picture, self.picture_failed, self._reading = path, None, False, None
        if path:
            self._reading = self._reader.submit(Picture.read, path)
            self._reading.add_done_callback(lambda reading: self._post(partial(self._take_picture, reading)))

    def _take_picture(self, reading: Future[Picture]) -> None:
        if reading is not self._reading or reading.cancelled():
            return
        if error := reading.exception():
            self.picture_failed = True
            self._session.report(error, repr(error))
        else:
            self.picture = reading.result()
            self._session.changed()
