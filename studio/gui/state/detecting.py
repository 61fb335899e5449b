"""Training the project's detector, and having it propose every object."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from studio.gui import project_jobs
from studio.gui.remembered import Remembered
from studio.gui.state.session import Notice, Session
from studio.gui.state.tasks import Tasks
from studio.gui.state.training import record_report
from studio.gui.wording import counted
from studio.learning.report import TrainingReport
from studio.operations.detector_files import with_detector
from studio.operations.prelabel import PrelabelReport, Searched, store_searched
from studio.project.records import MeshRecord, PhotoRecord
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job


class Detecting:
    def __init__(self, session: Session, tasks: Tasks) -> None:
        self._session, self._tasks, self._known = session, tasks, Remembered()
        self._trained: set[str] = set()
        self._training: Job[Any] | None = None
        self.reports: list[TrainingReport] = []
        """Of the training that is under way or has just ended."""

    @property
    def training(self) -> Job[Any] | None:
        return self._training if self._training in self._tasks.worker.jobs else None

    def knows(self, mesh: MeshRecord) -> bool:
        """Whether it has a detector."""
        return mesh.digest in self._trained

    def update(self) -> None:
        meshes = self._session.meshes
        if self._known.changed("project", self._session.project):
            self.reports = []
        if self._known.changed("meshes", [mesh.digest for mesh in meshes]):
            self._trained = set()
            with self._session.reporting():
                self._trained = {mesh.digest for mesh in with_detector(meshes)}

    def look_again(self) -> None:
        """For when a detector may have been trained elsewhere."""
        self._known.changed("meshes")

    def train(self, backgrounds: Path | None, steps: int | None = None) -> None:
        """Stopped training resumes from where it got to."""

        def done(path: Path) -> None:
            self.look_again()
            outcome = f": it {self.reports[-1].summary}" if self.reports else ""
            self._session.tell(Notice(f"The detector is trained{outcome}.", good=True))

        self.reports = []
        train = partial(project_jobs.train_detector, self._session.project.path, backgrounds, steps)
        self._training = self._tasks.start(train, done)
        self._training.on_preview = partial(record_report, self.reports)

    def find_here(self) -> None:
        if photo := self._session.photo:
            self._find([photo])

    def find_everywhere(self) -> None:
        self._find([photo for photo in self._session.photos if photo.status == "open"])

    def _find(self, photos: Sequence[PhotoRecord]) -> None:
        meshes = self._session.meshes
        if not any(map(self.knows, meshes)):
            text = "Finding objects with no box needs a detector, which is trained once for this project's objects."
            self._session.tell(Notice(text, "train_detector"))
        elif not photos:
            raise StudioError("No photo is open. O reopens one.")
        else:
            report = PrelabelReport(0, 0, 0, [mesh.name for mesh in meshes if not self.knows(mesh)], [])
            self._search([photo.id for photo in photos], 0, report, None, True)

    def _search(
        self, photo_ids: list[str], start: int, report: PrelabelReport, step: int | None, segmenter: bool
    ) -> None:
        """Each photo is a task that starts the next, so that stopping keeps what is finished."""
        session, document = self._session, self._session.document
        waiting = ((index, document.photos.get(photo_ids[index])) for index in range(start, len(photo_ids)))
        index, photo = next(((index, each) for index, each in waiting if each and each.status == "open"), (0, None))
        if photo is None:
            session.tell(_outcome(report, segmenter))
            return

        def done(result: tuple[Searched, bool]) -> None:
            searched, segmented = result
            stored, now = store_searched(session.project, searched, step)
            report.add(searched, stored)
            self._search(photo_ids, index + 1, report, now, segmented)

        def failed(error: Exception) -> None:
            if len(photo_ids) == 1 or not isinstance(error, StudioError):
                session.report(error)
            else:
                report.failures.append(f"{photo.path.name}: {error}")
                self._search(photo_ids, index + 1, report, step, segmenter)

        meshes, weights = [mesh for mesh in session.meshes if self.knows(mesh)], session.settings.weights_folder
        search = partial(
            project_jobs.find_all, photo, document.camera_of(photo), meshes, weights, segmenter, index, len(photo_ids)
        )
        self._tasks.start(search, done, failed)


def _outcome(report: PrelabelReport, segmented: bool) -> Notice:
    sentences = [f"Proposed {counted(report.proposed, 'pose')} in {counted(report.photos, 'photo')}."]
    if report.found > report.proposed:
        sentences.append(f"Left out {report.found - report.proposed}: you have labelled or changed those.")
    if not segmented:
        sentences.append("The segmenter's weights cannot be had, so the masks are the detector's own.")
    if report.untrained:
        sentences.append(f"Not looked for, for lack of a detector: {', '.join(report.untrained)}.")
    if report.failures:
        sentences.append(f"{counted(len(report.failures), 'photo')} could not be searched. {report.failures[0]}")
    remedy = "details" if len(report.failures) > 1 else "train_detector" if report.untrained else None
    return Notice(
        " ".join(sentences), remedy, "\n".join(report.failures), good=report.found > 0 and not report.failures
    )
