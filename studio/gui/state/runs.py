"""The jobs that are working on labels, one to a label."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from studio.gui.state.session import Session
from studio.pose.result import Step
from studio.project.records import Label
from studio.runtime.worker import Job, Worker


@dataclass
class Run:
    job: Job[Any]
    inputs: object
    steps: list[Step] = field(default_factory=list)


class Runs:
    """A result is applied only if what it was made from is still the same."""

    def __init__(self, session: Session, worker: Worker) -> None:
        self._session, self._worker = session, worker
        self._runs: dict[str, Run] = {}

    def of(self, label: Label | None) -> Run | None:
        return self._runs.get(label.id) if label else None

    def start(self, label: Label, function: Callable[..., Any], apply: Callable[[Label, Any], None]) -> None:
        """`apply` gets the label as it is when the result comes, and the result."""

        def done(result: object) -> None:
            del self._runs[label.id]
            if self._inputs(label.id) == run.inputs:
                apply(self._session.document.labels[label.id], result)

        self.stop(label.id)
        job = Job(function, done, self._session.report, lambda step: run.steps.append(step))
        run = self._runs[label.id] = Run(job, self._inputs(label.id))
        self._worker.submit(job)

    def stop(self, label_id: str) -> None:
        if run := self._runs.pop(label_id, None):
            self._worker.cancel(run.job)

    def drop_stale(self) -> None:
        for label_id, run in list(self._runs.items()):
            if run.job not in self._worker.jobs or self._inputs(label_id) != run.inputs:
                self.stop(label_id)

    def _inputs(self, label_id: str) -> object:
        """Leaves out acceptance and the photo's status, so that a user who is ahead of the job gets its result."""
        document = self._session.document
        if (label := document.labels.get(label_id)) is None:
            return None
        photo, mesh = document.photos[label.photo_id], document.meshes[label.mesh_id]
        camera = document.camera_of(photo)
        return replace(label, accepted=False), photo.path, camera and camera.camera, mesh.path, mesh.digest
