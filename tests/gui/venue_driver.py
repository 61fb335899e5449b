"""Works the Venue workspace with the mouse and keys. Places are in the venue's frame."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from window_driver import LEFT, PLAIN


class Planner:
    def __init__(self, driver):
        self.driver, self.press = driver, driver.press
        driver.press("Ctrl+3")
        self.page = driver.window.page
        self.scheme, self.covering = self.page.desk.scheme, self.page.desk.covering

    @property
    def summary(self):
        self.settle()
        return self.covering.picture.value.summary

    def settle(self):
        for _ in range(2):
            self.driver.settle()

    def pixel(self, place, view=None):
        return (view or self.page.plan).eye().project(np.array([*place, 0.0][:3]))

    def click(self, *places, view=None, button=LEFT):
        for place in places:
            QTest.mouseClick(self._widget(view), button, PLAIN, _point(self.pixel(place, view)))
            self.driver.pump()

    def drag(self, *places, view=None, release=True):
        self.drag_pixels(*(self.pixel(place, view) for place in places), view=view, release=release)

    def drag_pixels(self, *pixels, view=None, release=True):
        QTest.mousePress(self._widget(view), LEFT, PLAIN, _point(pixels[0]))
        for pixel in pixels[1:]:
            QTest.mouseMove(self._widget(view), _point(pixel))
            self.driver.pump()
        if release:
            self.release(pixels[-1], view)

    def release(self, pixel, view=None):
        QTest.mouseRelease(self._widget(view), LEFT, PLAIN, _point(pixel))
        self.driver.pump()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.driver.pump()

    def accept(self):
        """Presses the open dialog's main button once it can be pressed."""
        dialog = self.driver.window.question
        self.driver.wait(lambda: not self.driver.workspace.worker.jobs and not self.driver.workspace.tasks.running)
        self.driver.push(dialog.use_button)
        assert self.driver.window.question is None, dialog.problem.text()

    def _widget(self, view):
        return self.page.scene.canvas if view is self.page.scene else self.page.plan.viewport()


def _point(pixel):
    return QPoint(*np.round(pixel).astype(int).tolist())
