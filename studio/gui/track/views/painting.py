"""Lines and name tags, at the screen's scale."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from studio.geometry.arrays import Floats
from studio.gui import theme
from studio.gui.views.marks import SHADOW
from studio.gui.views.sheets import polylines


def paint_lines(
    painter: QPainter, lines: list[Floats], colour: str, width: float, *, shadow: bool = True, dashed: bool = False
) -> None:
    path, style = polylines(lines, False), Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine
    if shadow:
        painter.strokePath(path, QPen(SHADOW, width + 2))
    painter.strokePath(path, pg.mkPen(colour, width=width, style=style, cosmetic=False))


def paint_tag(painter: QPainter, text: str, colour: str, outline: Floats, selected: bool) -> None:
    """Above the `outline` (n, 2), and filled if it is selected."""
    bright, dark = QColor(colour), QColor(theme.CANVAS)
    tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 12, 17)
    left, top = outline[outline[:, 1].argmin()]
    tag.moveCenter(QPointF((left + outline[:, 0].mean()) / 2, top - 13))
    painter.setPen(QPen(bright, 1))
    painter.setBrush(bright if selected else dark)
    painter.drawRoundedRect(tag, 5, 5)
    painter.setPen(dark if selected else bright)
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
