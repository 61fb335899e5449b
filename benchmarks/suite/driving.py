"""Running the real window from a script."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PATIENCE_SECONDS = 60
"""How long a window whose workers are idle may take to show a result."""


@contextmanager
def fresh_home() -> Iterator[Path]:
    """An empty data folder for this process and its children, so that the user's own is left alone."""
    before = os.environ.get("STUDIO_HOME")
    with tempfile.TemporaryDirectory() as home:
        os.environ["STUDIO_HOME"] = home
        try:
            yield Path(home)
        finally:
            os.environ.update(STUDIO_HOME=before) if before else os.environ.pop("STUDIO_HOME")


def wait(window, condition: Callable[[], object], *, complaints: bool = True) -> None:
    """Runs the event loop until the condition holds and no repaint is due. `complaints` in the window are errors."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    # The loop sleeps between events, so a condition that changes with none needs a pulse.
    deadline, pulse = time.monotonic() + PATIENCE_SECONDS, QTimer(interval=20)
    pulse.start()
    QApplication.processEvents()
    while True:
        if complaints and (notice := window.workspace.session.notice) and not notice.good:
            raise RuntimeError(notice.details or notice.text)
        if condition() and not window.frame_timer.isActive():
            return
        if _busy(window):
            deadline = time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            raise TimeoutError(f"The window showed no result in {PATIENCE_SECONDS} s")
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def rest(window, condition: Callable[[], object] = lambda: True, *, complaints: bool = True) -> None:
    """Waits also for the window's workers to have nothing to do."""
    # Twice, since the end of one job may start another at the next redraw.
    for _ in range(2):
        wait(window, lambda: condition() and not _busy(window), complaints=complaints)


def _busy(window) -> bool:
    return bool(window.workspace.worker.jobs or window.workspace.tasks.worker.jobs)
