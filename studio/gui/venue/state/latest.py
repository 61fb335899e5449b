"""Keeps a worker's answer up with a question that changes faster than it can be answered."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from studio.gui.state.tasks import QuietJob
from studio.runtime.worker import Job, Worker

T = TypeVar("T")


class Latest(Generic[T]):
    """One job is under way at most, and the questions that come and go meanwhile are never sent."""

    def __init__(self, worker: Worker, function: Callable[..., T], failed: Callable[[Exception], None]) -> None:
        self._worker, self._function, self._failed = worker, function, failed
        self._job: Job[T] | None = None
        self._asked: tuple[Any, ...] | None = None
        self._answered = False
        self.value: T | None = None
        """The last answer, which may be to an earlier question."""
        self.problem = ""

    @property
    def busy(self) -> bool:
        return self._job in self._worker.jobs

    @property
    def stopped(self) -> bool:
        """Whether the user cancelled the job."""
        return self._asked is not None and not self._answered and not self.busy

    def want(self, *question: Any, quiet: bool = False) -> bool:
        """Whether `value` answers it. A `quiet` question is quick, and waits for the job under way to end."""
        if (question != self._asked or (quiet and self.stopped)) and not (quiet and self.busy):
            self._worker.cancel(self._job)
            self._asked, self._answered = question, False
            kind = QuietJob if quiet else Job
            self._job = self._worker.submit(kind(partial(self._function, *question), self._take, self._fail))
        return question == self._asked and self._answered and not self.problem

    def resume(self) -> None:
        """Lets the next `want` ask again what has no answer."""
        if not self._answered or self.problem:
            self._asked = None

    def clear(self) -> None:
        self._worker.cancel(self._job)
        self.value, self._asked, self.problem = None, None, ""

    def _take(self, value: T) -> None:
        self.value, self._answered, self.problem = value, True, ""

    def _fail(self, error: Exception) -> None:
        self.value, self._answered, self.problem = None, True, str(error).strip().splitlines()[-1]
        self._failed(error)
