"""The 3D view, and in its place the picture that the selected camera takes."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QOpenGLContext, QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.geometry.arrays import Floats
from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.eyes import OrbitEye
from studio.gui.venue.views.cutaway import VenueCanvas
from studio.gui.venue.views.likeness import painted_in_3d
from studio.gui.venue.views.overlay import paint_overlay, tag
from studio.gui.venue.views.pointing import Pointing
from studio.gui.views.marks import Glass, as_image
from studio.gui.views.scene_canvas import NO_OPENGL
from studio.gui.widgets import placeholder

REST_MS = 300
"""How long the view is still before all of a large scan is drawn."""


class ThroughCamera(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk

    def paintEvent(self, event: QPaintEvent) -> None:
        pixels, placed = self._desk.covering.view.value, self._desk.scheme.camera
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if pixels is None or placed is None:
                return
            image = as_image(pixels)
            area = QRectF(0, 0, *image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).toTuple())
            area.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.drawImage(area, image)
            tag(painter, np.array([self.width() / 2, max(area.top() - 14, 14)]), placed.name)


class SceneView(QStackedWidget):
    """A drag that no tool takes turns it, or with Shift slides it. The wheel zooms it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._shown = desk, Remembered()
        self._moved = False
        self._scene = VenueCanvas() if QOpenGLContext().create() else None
        self.canvas = self._scene.canvas.native if self._scene else placeholder(NO_OPENGL)
        self.through = ThroughCamera(desk)
        self._moving = QTimer(self, singleShot=True, interval=REST_MS)
        self._moving.timeout.connect(self._draw)
        self._glass = Glass(self.canvas, self._paint)
        for widget in (self.canvas, self.through):
            self.addWidget(widget)
        if self._scene:
            self._pointing = Pointing(desk, self.canvas, self.eye)
            events = self._scene.canvas.events
            events.resize.connect(lambda event: self._glass.refresh() if self._moved else self.show_all())
            events.mouse_move.connect(lambda event: self._turned() if event.is_dragging else None, position="last")
            events.mouse_wheel.connect(lambda event: self._turned(), position="last")

    def eye(self) -> OrbitEye:
        assert self._scene
        return OrbitEye(self._scene.viewpoint, self._origin)

    def refresh(self) -> None:
        covering = self._desk.covering
        self.setCurrentIndex(covering.looking)
        if self._shown.changed("through", id(covering.view.value)):
            self.through.update()
        if self._scene is None:
            return
        if self._shown.changed("subject", covering.subject, self._origin.tolist()):
            self._moved = False
        if self._shown.changed("extent", covering.subject, covering.bounds.tolist()) and not self._moved:
            self.show_all()
        if self._shown.changed("landmarks", shapes := self._desk.landmarking.shapes, self._origin.tolist()):
            self._scene.landmarks.show(painted_in_3d(shapes, self._origin))
            self._scene.canvas.update()
        drawn = covering.model.value, covering.picture.value, covering.cut, self._desk.in_hand
        if self._shown.changed("drawn", drawn):
            self._moving.start()
            self._draw()
        if self._shown.changed("focus", id(covering.focus)) and covering.focus is not None:
            pixel = self.eye().project(covering.focus)
            if not ((pixel > 0) & (pixel < self._scene.canvas.size)).all():
                self._scene.centre_on(covering.focus - self._origin)
        if self._shown.changed("marks", self._desk.marks):
            self._glass.refresh()

    def show_all(self) -> None:
        self._moved = False
        if self._scene:
            self._scene.frame(self._desk.covering.bounds - self._origin)
            self._draw()

    @property
    def _origin(self) -> Floats:
        return model.origin if (model := self._desk.covering.model.value) else np.zeros(3)

    def _turned(self) -> None:
        self._moved = True
        self._moving.start()
        self._draw()

    def _draw(self) -> None:
        covering, scene = self._desk.covering, self._scene
        model, picture = covering.model.value, covering.picture.value
        if scene is None:
            return
        cut = covering.storey().floor + covering.cut - self._origin[2]
        scene.voxels.show(picture.faces if picture else None)
        scene.show_venue(model, cut, self._moving.isActive() or self._desk.in_hand)
        scene.canvas.update()
        self._glass.refresh()

    def _paint(self, painter: QPainter) -> None:
        if self._desk.covering.model.value is None:
            painter.setPen(QColor(theme.MUTED))
            painter.drawText(
                self.canvas.rect(),
                Qt.AlignmentFlag.AlignCenter,
                "The venue appears here once it is built." * bool(self._scene),
            )
        elif self._scene:
            paint_overlay(painter, self._desk, self.eye())
