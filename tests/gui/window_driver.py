"""Works the window as a user does: with the mouse, keys and dropped files."""

import time

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, window, home):
        self.window, self.home = window, home
        self.workspace, self.session = window.workspace, window.workspace.session
        assert QTest.qWaitForWindowExposed(window)

    @property
    def label(self):
        return self.session.label

    @property
    def mask(self):
        return self.label.mask.unpack(self.session.photo.width, self.session.photo.height)

    @property
    def message(self):
        return self.window.notice.message.text() if self.window.notice.isVisible() else ""

    def pump(self):
        for _ in range(3):
            QApplication.processEvents()
            time.sleep(0.002)

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        self.pump()
        while not condition():
            assert time.monotonic() < deadline, f"Timed out. The window says: {self.message}"
            self.pump()

    def settle(self):
        # Twice, since the end of one job may start another at the next redraw.
        for _ in range(2):
            self.wait(lambda: not self.workspace.worker.jobs and not self.workspace.tasks.worker.jobs and self.pictured)

    @property
    def pictured(self):
        loading = self.workspace.loading
        return loading.picture or loading.picture_failed or not self.session.photo

    def press(self, keys):
        self.pump()
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
        QTest.keySequence(self.window, QKeySequence(keys))
        self.pump()

    def push(self, button):
        QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
        self.pump()

    def click(self, point, button=LEFT):
        """`point` is in photo pixels, as for `drag`."""
        view = self.window.page.photo_view
        QTest.mouseClick(view.viewport(), button, PLAIN, view.position_of(point).toPoint())
        self.pump()

    def drag(self, *points):
        view = self.window.page.photo_view
        positions = [view.position_of(point).toPoint() for point in points]
        QTest.mousePress(view.viewport(), LEFT, PLAIN, positions[0])
        for position in positions[1:]:
            QTest.mouseMove(view.viewport(), position)
        QTest.mouseRelease(view.viewport(), LEFT, PLAIN, positions[-1])
        self.pump()

    def drop(self, *paths, on=None):
        """Goes through the native window, so that a panel which swallowed drops would show."""
        data, copy, target = QMimeData(), Qt.DropAction.CopyAction, on or self.window.page.photo_panel
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        position = target.mapTo(self.window, target.rect().center()).toPointF()
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window.windowHandle(), kind(position, copy, data, LEFT, PLAIN))
        self.pump()

    def choose_file(self, path):
        (dialog,) = (dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.pump()

    def photo_pixels(self):
        self.pump()
        return _pixels(self.window.page.photo_view.viewport().grab().toImage())

    def scene_pixels(self):
        self.pump()
        return _pixels(self.window.page.scene_panel.view.canvas.native.grabFramebuffer())


def _pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
