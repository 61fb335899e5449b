"""The frame on show, under a layer."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from studio.geometry.arrays import Floats
from studio.gui.remembered import Remembered
from studio.gui.stage import Point
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.layer import Layer, Picking
from studio.gui.views.marks import Glass
from studio.gui.views.photo_canvas import PhotoCanvas
from studio.gui.views.pointer import Tools
from studio.gui.views.sheets import PhotoSheet


class FrameView(PhotoCanvas):
    def __init__(self, reel: Reel, layer: Layer, tools: Tools | None = None) -> None:
        """`tools` may take the pointer first. Its points are in the photo."""
        self._reel, self._layer, self._shown = reel, layer, Remembered()
        super().__init__(reel.session, tools or Picking(self.pick))
        self._sheet, self._glass = PhotoSheet(self._view), Glass(self.viewport(), self._paint)
        self._view.sigTransformChanged.connect(self._redraw)

    @property
    def photo_size(self) -> tuple[int, int] | None:
        picture = self._reel.player.picture
        return (picture.full.shape[1], picture.full.shape[0]) if picture else None

    def stage(self) -> None:
        return None

    def refresh(self) -> None:
        self.follow_size()
        if self._shown.changed("drawn", self._reel.player.picture, self._reel.overlay, self._layer.subject):
            self._redraw()

    def show_selected(self) -> None:
        if (points := self._layer.selected_points) is not None:
            self._view.setRange(QRectF(*points.min(0), *np.ptp(points, axis=0)), padding=0.35)

    def _redraw(self) -> None:
        self._sheet.show(self._reel.player.picture, self.pixel)
        self._glass.refresh()

    def _to_screen(self, pixels: Floats) -> Floats:
        origin, unit = (np.array(self.position_of(point).toTuple()) for point in ((0, 0), (1, 1)))
        return origin + pixels * (unit - origin)

    def _paint(self, painter: QPainter) -> None:
        if self._reel.overlay:
            self._layer.paint(painter, self._to_screen)

    def pick(self, point: Point) -> None:
        x, y = self._to_screen(np.array(point))
        self._layer.pick((x, y), self._to_screen)
