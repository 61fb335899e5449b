"""A picture that pans and zooms, with marks on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from studio.geometry.arrays import Pixels
from studio.gui import theme
from studio.gui.views.marks import Glass, stroke


class Sheet(pg.GraphicsView):
    """A drag pans it, and the wheel zooms it. Its y points up, unless it is a photo."""

    clicked = Signal(float, float)

    def __init__(self, paint: Callable[[QPainter], None] = lambda painter: None, *, photo: bool = False) -> None:
        super().__init__(background=theme.CANVAS)
        self.view = pg.ViewBox(lockAspect=True, invertY=photo, enableMenu=False, defaultPadding=0.03)
        self._image, self._photo = pg.ImageItem(axisOrder="row-major", autoDownsample=True), photo
        self.view.addItem(self._image)
        self.setCentralItem(self.view)
        self.glass = Glass(self.viewport(), paint)
        for changed in (self.view.sigTransformChanged, self.view.sigResized):
            changed.connect(self.glass.refresh)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_picture(self, pixels: Pixels, bounds: ArrayLike) -> None:
        """`pixels` has its top row first, and `bounds` (2, 2) is its lowest and its highest corner."""
        low, high = np.asarray(bounds, float)
        self._image.setImage(pixels if self._photo else pixels[::-1], levels=(0, 255))
        self._image.setRect(QRectF(*low, *(high - low)))
        self.view.enableAutoRange()
        self.glass.refresh()

    def empty(self) -> None:
        self._image.clear()
        self.glass.refresh()

    def position_of(self, point: ArrayLike) -> QPointF:
        """Where a point (2,) is in the widget."""
        return self.viewportTransform().map(self.view.mapViewToScene(QPointF(*np.asarray(point, float))))

    def stroke(self, painter: QPainter, points: ArrayLike, colour: str, width: float = 1.5) -> None:
        stroke(painter, QPolygonF([self.position_of(point) for point in np.asarray(points)]), colour, width)

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._image.image is not None:
            point = self.view.mapSceneToView(event.scenePos())
            self.clicked.emit(point.x(), point.y())
