"""Turns a view's mouse events into the tools' presses, drags and clicks."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent

from studio.gui.stage import SLACK, Point, Stage
from studio.gui.state.session import Session
from studio.gui.state.workspace import Workspace

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Tools(Protocol):
    def press(self, point: Point, stage: Stage | None) -> bool:
        """Returns whether the tool takes the drag that follows. If not, a click becomes a `tap`."""

    def drag(self, point: Point) -> None: ...
    def release(self, stage: Stage | None) -> None: ...
    def tap(self, point: Point, stage: Stage | None) -> None: ...
    def right_click(self, point: Point, stage: Stage | None) -> None: ...


class Follower(QTimer):
    """Holds a view's redraws back during a drag in the other view, which needs the time for its own frames."""

    def __init__(self, workspace: Workspace, is_photo: bool, interval_ms: int, refresh: Callable[[], None]) -> None:
        super().__init__(singleShot=True, interval=interval_ms)
        self._moving, self._is_photo = workspace.drawing.moving, is_photo
        self.timeout.connect(refresh)

    def may_redraw(self) -> bool:
        if self._moving.held is None or self._moving.held.stage.is_photo == self._is_photo:
            self.stop()
        elif self.isActive():
            return False
        else:
            self.start()
        return True


class Pointer:
    """Each method tells whether a tool took the event. The view uses the others to move itself."""

    def __init__(
        self, session: Session, tools: Tools, stage: Callable[[], Stage | None], point_at: Callable[[QPointF], Point]
    ) -> None:
        self._session, self._tools, self._stage, self._point_at = session, tools, stage, point_at
        self._taken = False
        self.clicked_at: QPointF | None = None
        """Where a button went down, for as long as the pointer has stayed there."""

    def handle(self, event: QMouseEvent) -> bool:
        if event.type() == QEvent.Type.MouseMove:
            return self.move(event)
        return self.release(event) if event.type() == QEvent.Type.MouseButtonRelease else self.press(event)

    def press(self, event: QMouseEvent) -> bool:
        if not self._taken:
            self.clicked_at = event.position()
        if event.button() == LEFT:
            self._taken = False
            with self._session.reporting():
                self._taken = self._tools.press(self._point_at(event.position()), self._stage())
        return self._taken and event.button() == LEFT

    def move(self, event: QMouseEvent) -> bool:
        if self.clicked_at is not None and (event.position() - self.clicked_at).manhattanLength() > SLACK:
            self.clicked_at = None
        if self._taken:
            self._tools.drag(self._point_at(event.position()))
        return self._taken

    def release(self, event: QMouseEvent) -> bool:
        taken, point = self.move(event), self._point_at(event.position())
        clicked, self.clicked_at = self.clicked_at is not None and not taken, None
        with self._session.reporting():
            if taken and event.button() == LEFT:
                self._taken = False
                self._tools.release(self._stage())
            elif clicked and event.button() == LEFT:
                self._tools.tap(point, self._stage())
            elif clicked and event.button() == RIGHT:
                self._tools.right_click(point, self._stage())
        return taken and event.button() == LEFT
