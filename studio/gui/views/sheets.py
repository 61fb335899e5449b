"""The pictures and paths that are stacked in a photo view, in photo pixels."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.box import Box
from studio.gui.state.pictures import Picture


def image_in(view: pg.ViewBox, height: float) -> pg.ImageItem:
    item = pg.ImageItem(axisOrder="row-major", autoDownsample=False)
    item.setZValue(height)
    view.addItem(item)
    return item


def path_in(view: pg.ViewBox, height: float = 4) -> QGraphicsPathItem:
    item = QGraphicsPathItem()
    item.setZValue(height)
    view.addItem(item)
    return item


def place(item: pg.ImageItem, pixels: Pixels, box: Box) -> None:
    item.setImage(pixels, autoLevels=False, levels=None)
    item.setRect(QRectF(*box))


def polylines(lines: Sequence[Floats], closed: bool) -> QPainterPath:
    """A line is broken where it has a NaN."""
    path = QPainterPath()
    for line in lines:
        points = np.concatenate([line, line[:1]]) if closed else line
        path.addPath(pg.arrayToQPath(points[:, 0], points[:, 1], connect="finite"))
    return path


class PhotoSheet:
    """The lowest sheet. The overview serves until its pixels are larger than the screen's."""

    def __init__(self, view: pg.ViewBox) -> None:
        self._item = image_in(view, 0)
        self._pixels: Pixels | None = None

    def show(self, picture: Picture | None, pixel: float) -> None:
        """`pixel` is the size of a screen pixel in photo pixels."""
        if picture is None:
            self._pixels = None
            self._item.clear()
            return
        height, width = picture.full.shape[:2]
        pixels = picture.full if pixel < width / picture.overview.shape[1] else picture.overview
        if pixels is not self._pixels:
            self._pixels = pixels
            place(self._item, pixels, Box(-0.5, -0.5, width, height))
