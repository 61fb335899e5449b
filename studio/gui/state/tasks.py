"""Long work, in a process of its own so that labelling goes on meanwhile."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from studio.gui.state.session import Session
from studio.runtime.worker import Job, Worker

T = TypeVar("T")


class QuietJob(Job[T]):
    """Too brief and too frequent for the status bar."""


class Tasks:
    """A task is what the user asked for. A chore is what the window does unasked, and it gives way to any task."""

    def __init__(self, session: Session, worker: Worker) -> None:
        self._session, self.worker = session, worker
        self._chore: Job[Any] | None = None
        self._ended: set[Hashable] = set()

    @property
    def running(self) -> Job[Any] | None:
        """The task that is under way."""
        return next((job for job in self.worker.jobs if job is not self._chore), None)

    def start(
        self, function: Callable[..., T], done: Callable[[T], None], failed: Callable[[Exception], None] | None = None
    ) -> Job[T]:
        self.drop_chore()
        self._session.tell(None)
        return self.worker.submit(Job(function, done, failed or self._session.report))

    def offer_chore(self, key: Hashable, function: Callable[..., T], done: Callable[[T], None]) -> None:
        """Starts it if the worker is idle and no chore with this key has ended. Offer it again until then."""

        def finished(result: T) -> None:
            self._ended.add(key)
            done(result)

        def failed(error: Exception) -> None:
            self._ended.add(key)
            self._session.report(error)

        if not self.worker.jobs and key not in self._ended:
            self._chore = self.worker.submit(Job(function, finished, failed))

    def drop_chore(self) -> None:
        self.worker.cancel(self._chore)

    def stop(self) -> None:
        self.worker.cancel(self.running)

    def reset(self) -> None:
        """For a change of project, which no result may outlive."""
        for job in list(self.worker.jobs):
            self.worker.cancel(job)
        self._ended.clear()
