"""Training each mesh's network while the user works."""

from functools import partial
from pathlib import Path

from studio.gui import jobs
from studio.gui.state.session import Session
from studio.learning.report import TrainingReport
from studio.operations.loaded import network_path
from studio.project.records import MeshRecord
from studio.runtime.worker import Job, Worker


def record_report(reports: list[TrainingReport], report: TrainingReport) -> None:
    # A run that was killed resumes from its last checkpoint, behind what has been plotted.
    while reports and reports[-1].step >= report.step:
        reports.pop()
    reports.append(report)


class Training:
    """One mesh at a time, the selected one first. It holds still while the `others` work. All is kept by digest."""

    def __init__(self, session: Session, trainer: Worker, *others: Worker) -> None:
        self._session, self._trainer, self._others = session, trainer, others
        self._running: tuple[MeshRecord, Job[list[Path]]] | None = None
        self._trained: set[str] = set()
        self._looked_for: set[str] = set()
        self._failed: set[str] = set()
        self._reports: dict[str, list[TrainingReport]] = {}

    @property
    def enabled(self) -> bool:
        return self._session.settings.train_in_background

    def enable(self, enabled: bool) -> None:
        """Stopped training resumes from where it got to."""
        self._session.settings.train_in_background = enabled
        self._session.settings.save()
        self._failed.clear()
        self._session.changed()

    def reports(self, mesh: MeshRecord | None) -> list[TrainingReport]:
        return self._reports.get(mesh.digest if mesh else "", [])

    def status(self, mesh: MeshRecord) -> str:
        if mesh.digest in self._trained:
            return "Trained"
        if mesh.digest in self._failed:
            return "Training failed"
        if not self.enabled:
            return "Training stopped"
        if self._running is None or self._running[0].digest != mesh.digest:
            return "Waiting to train"
        job = self._running[1]
        stage = "Paused for your job" if self._others_busy else job.stage or "Starting to train"
        return stage if job.fraction is None else f"{stage} · {job.fraction:.0%}"

    def update(self) -> None:
        session = self._session
        busy = self._others_busy
        self._trainer.hold(busy)
        for mesh in session.meshes:
            if mesh.digest not in self._looked_for and network_path(mesh, None).is_file():
                self._trained.add(mesh.digest)
            self._looked_for.add(mesh.digest)
        meshes = [session.mesh, *session.meshes] if session.mesh and self.enabled and not session.planning else []
        ended = self._trained | self._failed
        wanted = [mesh for mesh in meshes if mesh.digest not in ended and mesh.symmetries is not None]
        if self._running and (self._running[0] not in wanted or self._running[1] not in self._trainer.jobs):
            self._trainer.cancel(self._running[1])
            self._running = None
        if wanted and not self._running and not busy:
            self._start(wanted[0])

    @property
    def _others_busy(self) -> bool:
        return any(worker.jobs for worker in self._others)

    def _start(self, mesh: MeshRecord) -> None:
        reports = self._reports.setdefault(mesh.digest, [])
        reported = partial(record_report, reports)

        def failed(error: Exception) -> None:
            self._failed.add(mesh.digest)
            self._session.report(error)

        job = Job(partial(jobs.train_network, mesh), lambda _: self._trained.add(mesh.digest), failed, reported)
        self._running = mesh, self._trainer.submit(job)
