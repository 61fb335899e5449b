"""Starts the window."""

import gc
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.gui.theme import apply_theme
from studio.gui.window import Window


def run(project: Path | None = None, sample: bool = False) -> int:
    """Shows the window until it is closed, and returns the exit code."""
    window = open_window(project, sample)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        window.workspace.session.report(error, "".join(traceback.format_exception(error)))

    sys.excepthook = report
    # Every edit is already saved, and Qt's loop would not see Python's own handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return QApplication.exec()


def open_window(project: Path | None = None, sample: bool = False) -> Window:
    """Shows a window, and leaves the event loop to the caller."""
    if QApplication.instance() is None:
        start_application()
    window = Window()
    with window.workspace.session.reporting():
        if project:
            window.workspace.open_project(project)
        elif sample:
            window.workspace.open_sample()
    window.show()
    # A full collection over everything imported so far would be a visible pause.
    gc.freeze()
    return window


def start_application() -> QApplication:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["pose-studio"])
    application.setApplicationName("Pose Studio")
    apply_theme(application)
    return application
