"""The venue in 3D, for picking points on it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QOpenGLContext, QPainter, QPolygonF
from PySide6.QtWidgets import QDialog, QSlider, QWidget

from studio.coverage.layout import PlacedCamera
from studio.coverage.venue import Venue
from studio.geometry.arrays import Floats
from studio.gui import scene, theme
from studio.gui.stage import SLACK, Point
from studio.gui.venue import jobs as page_jobs
from studio.gui.venue.dialogs import jobs
from studio.gui.venue.dialogs.errand import Errand
from studio.gui.venue.display import Model
from studio.gui.venue.state.eyes import OrbitEye
from studio.gui.venue.views.cutaway import VenueCanvas
from studio.gui.views.marks import PAIR_COLOUR, Glass, paint_marker, stroke
from studio.gui.views.scene_canvas import NO_OPENGL
from studio.gui.widgets import Text, column, placeholder, row

if TYPE_CHECKING:
    from studio.gui.window import Window

REACH = 7
"""How far from the pointer a corner or a scan's point is still taken, in screen pixels."""
FRUSTUM_LENGTH = 1.2


class Picker(QWidget):
    """A drag turns it, or with Shift slides it, and the wheel zooms it. A click gives a point in the venue's frame."""

    picked = Signal(object)

    def __init__(
        self, window: "Window", dialog: QDialog, venue: Venue, marks: Callable[[], list[tuple[Floats, str]]]
    ) -> None:
        super().__init__()
        self._venue, self._marks = venue, marks
        self.model: Model | None = None
        self._placed: PlacedCamera | None = None
        self._scene = VenueCanvas() if QOpenGLContext().create() else None
        self.canvas = self._scene.canvas.native if self._scene else placeholder(NO_OPENGL)
        self._glass, self.errand = Glass(self.canvas, self._paint), Errand(window, dialog)
        self.cut = QSlider(Qt.Orientation.Horizontal)
        self.cut.setRange(5, 110)
        self.cut.setValue(85)
        self.cut.setToolTip("Cuts away what is above this height")
        self.cut.setFixedWidth(140)
        layout = column(self.canvas, foot := row(Text("Cut away", "muted"), self.cut, self.errand), spacing=4)
        layout.setStretch(0, 1)
        foot.setStretch(2, 1)
        self.setLayout(layout)
        if self._scene:
            events = self._scene.canvas.events
            events.mouse_release.connect(self._released)
            self._scene.on_movement(self._glass.refresh, self._glass.refresh)
            events.mouse_wheel.connect(lambda event: self._draw(), position="last")
            self.cut.valueChanged.connect(self._draw)
            self.errand.start(partial(page_jobs.model, venue, None), self._show)

    @property
    def eye(self) -> OrbitEye:
        assert self._scene and self.model
        return OrbitEye(self._scene.viewpoint, self.model.origin)

    def show_camera(self, placed: PlacedCamera | None) -> None:
        self._placed = placed
        self._glass.refresh()

    @property
    def _cut_at(self) -> float:
        assert self.model
        floor, ceiling = self.model.storey
        return floor + (ceiling - floor) * self.cut.value() / 100

    def _show(self, model: Model) -> None:
        assert self._scene
        self.model = model
        self._scene.frame(model.bounds - model.origin)
        self._draw()

    def _draw(self) -> None:
        if self._scene and (model := self.model):
            self._scene.show_venue(model, self._cut_at - model.origin[2], False)
            self._scene.canvas.update()
            self._glass.refresh()

    def _released(self, event: Any) -> None:
        pressed = event.press_event
        if self.model and pressed and event.button == 1 and np.abs(event.pos - pressed.pos).sum() <= SLACK:
            self._pick((float(event.pos[0]), float(event.pos[1])))

    def _pick(self, pixel: Point) -> None:
        cone = REACH / self.eye.viewpoint.camera.fy
        self.errand.start(partial(jobs.pick, self._venue, *self.eye.ray(pixel), cone, self._cut_at), self._found)

    def _found(self, point: Floats | None) -> None:
        if point is not None:
            self.picked.emit(point)

    def _paint(self, painter: QPainter) -> None:
        if self.model is None:
            return
        eye = self.eye
        if placed := self._placed:
            corners = scene.frustum_corners(placed.camera, placed.venue_from_camera.inverse(), FRUSTUM_LENGTH)
            for ends in eye.project(scene.frustum_lines(corners)).reshape(-1, 2, 2):
                if np.isfinite(ends).all():
                    stroke(painter, QPolygonF([QPointF(*end) for end in ends]), theme.GOOD, 1.5)
        for point, text in self._marks():
            if np.isfinite(place := eye.project(point)).all():
                paint_marker(painter, QPointF(*place), text, PAIR_COLOUR)
