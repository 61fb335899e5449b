"""A photo that pans and zooms, and hands the pointer to a workspace's tools."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from studio.gui import theme
from studio.gui.stage import Point, Stage
from studio.gui.state.session import Session
from studio.gui.views.pointer import Pointer, Tools

MAGNIFICATION = 4


class PhotoCanvas(pg.GraphicsView):
    """The left button works the tool, any drag that the tool does not take pans, and the wheel zooms."""

    def __init__(self, session: Session, tools: Tools) -> None:
        self._session = session
        self._pointer: Point | None = None
        self._pan_from: QPointF | None = None
        self._size: tuple[int, int] | None = None
        self._tools = Pointer(session, tools, self.stage, self._point)
        self._before_magnifying: QRectF | None = None
        super().__init__(background=theme.CANVAS)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)
        self._view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self._view.disableAutoRange()
        self.setCentralItem(self._view)

    @property
    def pixel(self) -> float:
        """The size of a screen pixel in photo pixels."""
        return self._view.viewRect().width() / max(self._view.width(), 1)

    @property
    def photo_size(self) -> tuple[int, int] | None:
        """The width and height of what is on show."""
        photo = self._session.photo
        return (photo.width, photo.height) if photo else None

    def stage(self) -> Stage | None:
        raise NotImplementedError

    def follow_size(self) -> None:
        """Photos of one size keep the zoom, so that one can step through a sequence."""
        before, self._size = self._size, self.photo_size
        if before != self._size:
            self.show_all()

    def show_all(self) -> None:
        if size := self.photo_size:
            self._view.setRange(QRectF(-0.5, -0.5, *size), padding=0.01)

    def magnify(self, on: bool) -> None:
        """Enlarges what is under the pointer, for as long as it is on."""
        if on and self._pointer and self._before_magnifying is None:
            self._before_magnifying = self._view.targetRect()
            self._view.scaleBy((1 / MAGNIFICATION,) * 2, center=self._pointer)
        elif not on and self._before_magnifying is not None:
            self._view.setRange(self._before_magnifying, padding=0)
            self._before_magnifying = None

    def position_of(self, point: Point) -> QPointF:
        """Where a photo pixel is in the widget."""
        return self.viewportTransform().map(self._view.mapViewToScene(QPointF(*point)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None if self._tools.press(event) else event.position()
        self._show_pointer(self._point(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._tools.move(event) and self._pan_from is not None and self._tools.clicked_at is None:
            self._view.translateBy(pg.Point(self._point(self._pan_from)) - pg.Point(self._point(event.position())))
            self._pan_from = event.position()
        self._show_pointer(self._point(event.position()))
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.magnify(False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        self._tools.release(event)
        self._show_pointer(self._point(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._show_pointer(None)

    def _point(self, position: QPointF) -> Point:
        point = self._view.mapSceneToView(self.viewportTransform().inverted()[0].map(position))
        return point.x(), point.y()

    def _show_pointer(self, pointer: Point | None) -> None:
        self._pointer = pointer
