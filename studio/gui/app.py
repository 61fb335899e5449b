"""Starts the window."""

import gc
import signal
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from studio.gui.faults import catch_errors
from studio.gui.theme import apply_theme
from studio.gui.window import Window
from studio.runtime.system import STOP_SIGNALS

PULSE_MS = 300


def run(project: Path | None = None, sample: bool = False) -> int:
    """Shows the window until it is closed, and returns the exit code."""
    window = open_window(project, sample)
    catch_errors(window)

    def stop(number: int, _: object) -> None:
        # A second one ends a window that hangs.
        signal.signal(number, signal.SIG_DFL)
        window.workspace.post(leave)

    def leave() -> None:
        window.close()
        QApplication.exit()

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    # Python's handlers run only when Python does.
    pulse = QTimer(window, interval=PULSE_MS)
    pulse.timeout.connect(lambda: None)
    pulse.start()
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
