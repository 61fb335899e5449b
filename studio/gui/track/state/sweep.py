"""Runs one function on every frame of the footage, in the worker."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

from studio.gui.state.workspace import Workspace
from studio.gui.track.state.player import Player
from studio.runtime.worker import Job

T = TypeVar("T")


class Sweep(Generic[T]):
    """Each frame is a job of its own, so the frame on show can come next and other work need not wait for them all."""

    def __init__(self, workspace: Workspace, player: Player, stage: str, function: Callable[..., T]) -> None:
        """`function` takes a `Frame` and the arguments of `want`."""
        self._session, self._worker, self._player = workspace.session, workspace.worker, player
        self._stage, self._function = stage, function
        self._arguments: tuple[object, ...] = (None,)
        self._job: Job[T] | None = None
        self._suspended = False
        self.results: dict[int, T] = {}
        """By frame."""
        self.version = 0
        """Changes whenever `results` does."""

    @property
    def running(self) -> bool:
        return self._job in self._worker.jobs

    @property
    def complete(self) -> bool:
        return 0 < len(self.results) == self._player.count

    def want(self, *arguments: object) -> None:
        """Starts afresh if the footage or the arguments have changed."""
        if (self._player.footage, *arguments) != self._arguments:
            self._arguments = self._player.footage, *arguments
            self.restart()
        elif self._suspended:
            self.resume()
        self._suspended = False

    def suspend(self) -> None:
        """Stops until the next `want`."""
        self._suspended = self.running
        self._worker.cancel(self._job)

    def restart(self) -> None:
        self._worker.cancel(self._job)
        self.results, self.version = {}, self.version + 1
        self.resume()

    def resume(self) -> None:
        """Goes on after a cancel or a failure."""
        start, count = self._player.index, self._player.count
        index = next((each for each in chain(range(start, count), range(start)) if each not in self.results), None)
        footage, arguments = self._player.footage, self._arguments[1:]
        if footage and footage is self._arguments[0] and index is not None and not self.running:
            call, done = partial(self._function, footage.frame(index), *arguments), len(self.results)
            stage = f"{self._stage}: {done + 1:,} of {count:,}"
            job = Job(call, partial(self._keep, index), self._session.report, stage=stage, fraction=done / count)
            self._job = self._worker.submit(job)

    def _keep(self, index: int, result: T) -> None:
        self.results[index] = result
        self.version += 1
        self.resume()
