"""A value that the worker makes when it is wanted."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from studio.gui.state.session import Session
from studio.runtime.worker import Job, Worker

T = TypeVar("T")


class Wanted(Generic[T]):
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
