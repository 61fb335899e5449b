"""The photo, and the pointer's part in drawing, panning and zooming."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from studio.gui import theme
from studio.gui.state.drawing import SLACK, Point
from studio.gui.state.workspace import Workspace
from studio.gui.views.photo_layers import PhotoLayers
from studio.gui.widgets import Remembered

MAGNIFICATION = 4


class PhotoView(pg.GraphicsView):
    """The left button works the tool, the others pan, and the wheel zooms."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._shown = workspace, Remembered()
        self._pointer: Point | None = None
        self._pan_from: QPointF | None = None
        self._panned = False
        self._before_magnifying: QRectF | None = None
        super().__init__(background=theme.CANVAS)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.setAcceptDrops(False)
        self._view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self._view.disableAutoRange()
        self.setCentralItem(self._view)
        self._layers = PhotoLayers(workspace, self._view)
        self._view.sigTransformChanged.connect(self._rescaled)

    def refresh(self) -> None:
        photo = self._workspace.session.photo
        if self._shown.changed("photo", photo and photo.id):
            self._workspace.drawing.points = []
        # Photos of one size keep the zoom, so that one can step through a sequence.
        if self._shown.changed("size", photo and (photo.width, photo.height)):
            self.show_all()
        self._layers.refresh()
        self._layers.show_gesture(self._pointer)

    def show_all(self) -> None:
        if photo := self._workspace.session.photo:
            self._view.setRange(QRectF(-0.5, -0.5, photo.width, photo.height), padding=0.01)

    def show_object(self) -> None:
        label = self._workspace.session.label
        if label and label.mask:
            self._view.setRange(QRectF(*label.mask.box), padding=0.35)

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
        if event.button() == Qt.MouseButton.LeftButton:
            with self._workspace.session.reporting():
                self._workspace.drawing.press(self._point(event.position()))
        else:
            self._pan_from, self._panned = event.position(), False
        self._track(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            if self._panned or (event.position() - self._pan_from).manhattanLength() > SLACK:
                self._view.translateBy(pg.Point(self._point(self._pan_from)) - pg.Point(self._point(event.position())))
                self._pan_from, self._panned = event.position(), True
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._workspace.drawing.drag(self._point(event.position()))
        self._track(event)
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.magnify(False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drawing, point = self._workspace.drawing, self._point(event.position())
        self._pan_from = None
        with self._workspace.session.reporting():
            if event.button() == Qt.MouseButton.LeftButton:
                drawing.drag(point)
                drawing.release()
            elif event.button() == Qt.MouseButton.RightButton and not self._panned:
                drawing.right_click(point)
        self._track(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._layers.show_gesture(None)

    def _point(self, position: QPointF) -> Point:
        point = self._view.mapSceneToView(self.viewportTransform().inverted()[0].map(position))
        return point.x(), point.y()

    def _track(self, event: QMouseEvent) -> None:
        self._pointer = self._point(event.position())
        self._layers.show_gesture(self._pointer)

    def _rescaled(self) -> None:
        self._workspace.drawing.pixel = self._view.viewRect().width() / max(self._view.width(), 1)
        self._layers.show_photo()
