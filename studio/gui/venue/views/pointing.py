"""Hands a view's mouse events to the tools."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from studio.gui.stage import SLACK
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.eyes import Eye
from studio.gui.venue.state.tools import SELECT

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick


class Pointing(QObject):
    """The view gets the events that no tool takes, and moves by them."""

    def __init__(self, desk: Desk, widget: QWidget, eye: Callable[[], Eye]) -> None:
        super().__init__(widget)
        self._desk, self._widget, self._eye = desk, widget, eye
        self._taken = False
        self._pressed = QPointF()
        widget.setMouseTracking(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            with self._desk.session.reporting():
                return self._handle(event)
            return True
        return False

    def _handle(self, event: QMouseEvent) -> bool:
        sketching, eye, taken = self._desk.sketching, self._eye(), self._taken
        pixel = event.position().x(), event.position().y()
        if event.type() in PRESSES:
            self._pressed = event.position()
            self._widget.setFocus()
            if event.button() == LEFT and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._taken = sketching.press(eye, pixel)
            return self._taken
        if event.type() == QEvent.Type.MouseMove:
            sketching.move(eye, pixel)
            if not event.buttons():
                plain = Qt.CursorShape.ArrowCursor if sketching.tool is SELECT else Qt.CursorShape.CrossCursor
                self._widget.setCursor(Qt.CursorShape.SizeAllCursor if sketching.grip_at(eye, pixel) else plain)
        elif event.button() == LEFT:
            self._taken = False
            sketching.release(eye, pixel)
        elif event.button() == RIGHT and (event.position() - self._pressed).manhattanLength() <= SLACK:
            sketching.take_back(eye, pixel)
        return taken
