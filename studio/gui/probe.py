"""Tries the display, for `studio doctor`. Qt aborts the process when it cannot reach one."""

from PySide6.QtGui import QGuiApplication, QOpenGLContext

from studio.runtime.errors import StudioError


def display() -> str:
    application = QGuiApplication(["pose-studio"])
    if not QOpenGLContext().create():
        raise StudioError("The display has no OpenGL.")
    size = application.primaryScreen().size()
    return f"{application.platformName()}, {size.width()}×{size.height()}"
