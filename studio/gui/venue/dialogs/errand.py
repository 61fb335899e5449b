"""A dialog's slow work."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from studio.gui.widgets import Line, Problem, column, row
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job

if TYPE_CHECKING:
    from studio.gui.window import Window

T = TypeVar("T")


class Errand(QWidget):
    """Shows how far the latest job is, or why it failed. A new job cancels the one before, and so does closing."""

    def __init__(self, window: "Window", dialog: QDialog, changed: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._workspace, self._changed = window.workspace, changed
        self.job: Job[Any] | None = None
        self._stage, self._bar = Line(role="muted"), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.problem = Problem()
        self.setLayout(column(self.problem, row(self._stage, self._bar), spacing=4))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        dialog.finished.connect(self.stop)
        self._bar.hide()

    def start(self, function: Callable[..., T], done: Callable[[T], None]) -> None:
        def finished(result: T) -> None:
            self.job = None
            done(result)
            self._show()

        self.stop()
        self.problem.hide()
        self.job = self._workspace.worker.submit(Job(function, finished, self._failed))
        self._timer.start()
        self._show()

    def stop(self) -> None:
        if self.job:
            self._workspace.worker.cancel(self.job)
            self._show()

    def _failed(self, error: Exception) -> None:
        self.job = None
        if isinstance(error, StudioError):
            self.problem.tell(error)
        else:
            self.problem.tell("Something went wrong. The window behind this one has the details.")
            self._workspace.session.report(error)
        self._show()

    def _show(self) -> None:
        job = self.job = None if self.job and self.job.cancelled else self.job
        self._stage.setText((job.stage or "Waiting") + "…" if job else "")
        self._bar.setVisible(job is not None)
        if job:
            self._bar.setRange(0, 0 if job.fraction is None else 100)
            self._bar.setValue(round(100 * (job.fraction or 0)))
        else:
            self._timer.stop()
        self._changed()
