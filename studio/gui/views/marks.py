"""Marks that are painted at the screen's scale."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from studio.geometry.arrays import Pixels
from studio.gui import theme
from studio.gui.stage import Point

PAIR_COLOUR = "#ffe14d"
SHADOW = QColor(0, 0, 0, 150)
LOUPE_RADIUS = 64
LOUPE_ZOOM = 5
LOUPE_PIXEL = 10
"""The most screen pixels that one photo pixel takes in the loupe; beyond that there is only blur to see."""


class Glass(QWidget):
    """A transparent sheet over a view, which lets the pointer through."""

    def __init__(self, view: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__(view)
        self._view, self._paint = view, paint
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def refresh(self) -> None:
        self.setGeometry(self._view.rect())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter)


def as_image(pixels: Pixels) -> QImage:
    """A copy of grey (height, width), RGB or RGBA pixels."""
    rows, kinds = np.ascontiguousarray(np.atleast_3d(pixels)), QImage.Format
    height, width, channels = rows.shape
    kind = {1: kinds.Format_Grayscale8, 3: kinds.Format_RGB888, 4: kinds.Format_RGBA8888}[channels]
    return QImage(rows.data, width, height, width * channels, kind).copy()


def stroke(painter: QPainter, line: QPolygonF, colour: str, width: float) -> None:
    for pen in (QPen(SHADOW, width + 2), QPen(QColor(colour), width)):
        painter.setPen(pen)
        painter.drawPolyline(line)


def paint_marker(painter: QPainter, place: QPointF, text: str, colour: str) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(SHADOW, 3.5), QPen(QColor(colour), 1.5)):
        painter.setPen(pen)
        painter.drawEllipse(place, 4.5, 4.5)
    tag = QRectF(place.x() + 5, place.y() - 19, 7 + 7 * len(text), 14)
    painter.setPen(QPen(SHADOW, 1))
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(tag, 4, 4)
    painter.setPen(QColor(theme.CANVAS))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_loupe(painter: QPainter, photo: Pixels, pointer: Point, place: QPointF, pixel: float) -> None:
    """Shows the bare photo around `pointer`, beside its `place` on screen and on the side where there is room."""
    gap, scale = LOUPE_RADIUS + 8, 1 / pixel
    zoom = max(min(LOUPE_ZOOM * scale, LOUPE_PIXEL), scale)
    across = gap if place.x() + 2 * gap < painter.device().width() else -gap
    centre = place + QPointF(across, -gap if place.y() > 2 * gap else gap)
    reach = LOUPE_RADIUS / zoom + 2
    (left, top), (right, bottom) = np.maximum(np.add(pointer, [[-reach], [reach]]), 0).astype(int).tolist()
    crop = photo[top:bottom, left:right]
    glass = QPainterPath()
    glass.addEllipse(centre, LOUPE_RADIUS, LOUPE_RADIUS)
    painter.fillPath(glass, QColor(theme.CANVAS))
    if crop.size:
        height, width = crop.shape[:2]
        corner = centre + QPointF(left - 0.5 - pointer[0], top - 0.5 - pointer[1]) * zoom
        painter.setClipPath(glass)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(corner.x(), corner.y(), width * zoom, height * zoom), as_image(crop))
        painter.setClipping(False)
    painter.strokePath(glass, QPen(QColor(theme.TEXT), 2))
    for arm in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
        stroke(painter, QPolygonF([centre + arm * 4, centre + arm * 14]), PAIR_COLOUR, 1.2)
