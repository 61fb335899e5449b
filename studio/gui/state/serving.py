"""Serving the project to phones, from a process that ends with the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from studio.gui import project_jobs
from studio.gui.state.session import Session
from studio.runtime.worker import Job, Post, Worker
from studio.web.address import Address


class Offer(NamedTuple):
    """How to serve."""

    network: bool = False
    port: int = 8000
    certificate: Path | None = None
    key: Path | None = None


class Serving:
    def __init__(self, session: Session, post: Post) -> None:
        self._session, self._post = session, post
        self._worker: Worker | None = None
        self._served: object = None
        self.offer = Offer()
        self.address: Address | None = None
        """Once the server answers."""

    @property
    def job(self) -> Job[None] | None:
        return self._worker.jobs[0] if self._worker and self._worker.jobs else None

    @property
    def outdated(self) -> bool:
        """Whether phones get an earlier venue or earlier landmarks."""
        return self.job is not None and self._served != self._content

    @property
    def _content(self) -> object:
        document = self._session.document
        return dict(document.venues), dict(document.landmarks)

    def start(self, offer: Offer, failed: Callable[[Exception], None]) -> None:
        def answers(address: Address) -> None:
            self.address = address

        def ended(error: Exception) -> None:
            self.stop()
            failed(error)

        self.stop()
        self.offer, self._served = offer, self._content
        self._worker = Worker(self._post, self._session.changed)
        serve = partial(project_jobs.serve, self._session.project.path, *offer)
        self._worker.submit(Job(serve, lambda _: self.stop(), ended, answers))

    def stop(self) -> None:
        """Ends the process, which frees the port and the models' memory at once."""
        if self._worker:
            self._worker.close()
            self._worker = self.address = None
            self._session.changed()
