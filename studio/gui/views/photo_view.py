"""The photo, and the pointer's part in drawing, panning and zooming."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from studio.gui import theme
from studio.gui.stage import Point, Stage, Viewpoint
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.gui.views.handles import Handles, placed_objects
from studio.gui.views.photo_layers import PhotoLayers
from studio.gui.views.pointer import Follower, Pointer
from studio.gui.widgets import Remembered

MAGNIFICATION = 4
FOLLOW_MS = 100
"""How often the photo catches up with a drag in the 3D view."""


class PhotoView(pg.GraphicsView):
    """The left button works the tool, any drag that the tool does not take pans, and the wheel zooms."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._shown = workspace, Remembered()
        self._pointer: Point | None = None
        self._pan_from: QPointF | None = None
        self._tools = Pointer(workspace, self.stage, self._point)
        self._before_magnifying: QRectF | None = None
        super().__init__(background=theme.CANVAS)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)
        self._view = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self._view.disableAutoRange()
        self.setCentralItem(self._view)
        self._layers = PhotoLayers(workspace, self._view)
        self._handles = Handles(self.viewport(), workspace, self.stage, self.position_of)
        self._follower = Follower(workspace, True, FOLLOW_MS, self.refresh)
        self._view.sigTransformChanged.connect(self._rescaled)

    def refresh(self) -> None:
        if not self._follower.may_redraw():
            return
        photo = self._workspace.session.photo
        if self._shown.changed("photo", photo and photo.id):
            self._workspace.drawing.abandon()
        # Photos of one size keep the zoom, so that one can step through a sequence.
        if self._shown.changed("size", photo and (photo.width, photo.height)):
            self.show_all()
        self._layers.refresh()
        self._show_pointer(self._pointer)
        if self._shown.changed("cursor", moving := self._workspace.drawing.tool is Tool.MOVE):
            self.viewport().setCursor(Qt.CursorShape.ArrowCursor if moving else Qt.CursorShape.CrossCursor)

    def stage(self) -> Stage | None:
        workspace = self._workspace
        if (record := workspace.session.camera) is None:
            return None
        viewpoint = Viewpoint(record.camera, pixel=workspace.drawing.pixel)
        return Stage(viewpoint, workspace.loading.shape, *placed_objects(workspace), is_photo=True)

    def show_all(self) -> None:
        if photo := self._workspace.session.photo:
            self._view.setRange(QRectF(-0.5, -0.5, photo.width, photo.height), padding=0.01)

    def show_object(self) -> None:
        label = self._workspace.session.label
        if box := (label.mask.box if label and label.mask else self._layers.object_box):
            self._view.setRange(QRectF(*box), padding=0.35)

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
        self._pointer = self._handles.pointer = pointer
        self._layers.show_gesture(pointer)
        self._handles.refresh()

    def _rescaled(self) -> None:
        self._workspace.drawing.pixel = self._view.viewRect().width() / max(self._view.width(), 1)
        self._layers.show_photo()
        self._handles.refresh()
