"""The legend, with a bar for the share of the voxels in each class."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.coverage.summary import percent
from studio.gui import theme, wording
from studio.gui.remembered import Remembered
from studio.gui.venue.display import OCCUPIED, UNKNOWN
from studio.gui.venue.state.desk import Desk
from studio.gui.widgets import Line, column, header, placeholder, row, stacked

TALLEST_ROW = 21
INSET, SWATCH, LABEL, FIGURE = 12, 11, 162, 46
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class _Bars(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__(toolTip="Click a class to leave it out of the 3D view, or to bring it back")
        self._covering = desk.covering
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def pitch(self) -> float:
        """The height of a row. The best class is on top, and the last row is for what has no measure."""
        picture = self._covering.picture.value
        return min(TALLEST_ROW, (self.height() - 4) / (len(picture.legend) + 1 if picture else 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        if (picture := self._covering.picture.value) is None:
            return
        order, pitch, total = self._order(), self.pitch, max(sum(picture.counts), 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, index in enumerate(order):
                (text, colour), count = picture.legend[index], picture.counts[index]
                painter.setOpacity(0.35 if index in self._covering.display.hidden else 1)
                line = QRectF(INSET, place * pitch, self.width() - 2 * INSET, pitch)
                _key(painter, line, text, QColor(*colour))
                length = (line.width() - LABEL - FIGURE) * count / max(*picture.counts, 1)
                painter.fillRect(QRectF(line.left() + LABEL, line.center().y() - 4, length, 8), QColor(*colour))
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(line, RIGHT, percent(count / total))
            painter.setOpacity(1)
            for left, text, colour in ((0, "Occupied", OCCUPIED), (LABEL, "Unknown, no floor", UNKNOWN)):
                _key(painter, QRectF(INSET + left, len(order) * pitch, LABEL, pitch), text, QColor(*colour))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        clicked = self._order()[int(event.position().y() // self.pitch) :][:1]
        self._covering.show(hidden=self._covering.display.hidden.symmetric_difference(clicked))

    def _order(self) -> list[int]:
        last = len(picture.legend) - 1 if (picture := self._covering.picture.value) else 0
        return [*reversed(range(last)), last]


class Histogram(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._covering, self._shown = desk.covering, Remembered()
        self.bars, self._count = _Bars(desk), Line(role="muted", right=True)
        empty = "The legend, and how many voxels fall in each of its classes, appear here."
        self._pages = stacked(placeholder(empty), self.bars)
        self.setLayout(column(header("Histogram", row(self._count, margins=(6, 0))), self._pages, spacing=0))
        self.setMinimumWidth(LABEL + FIGURE + 100)

    def refresh(self) -> None:
        picture, display = self._covering.picture.value, self._covering.display
        if self._shown.changed("picture", picture, display.hidden):
            where = picture and ("under the cut" if picture.mode == "volume" else f"in the {picture.mode}")
            self._count.setText(f"{wording.counted(sum(picture.counts), 'voxel')} {where}" if picture else "")
            self._pages.setCurrentIndex(picture is not None)
            self.bars.update()


def _key(painter: QPainter, line: QRectF, text: str, colour: QColor) -> None:
    painter.setPen(QColor(theme.BORDER))
    painter.setBrush(colour)
    painter.drawRoundedRect(QRectF(line.left(), line.center().y() - SWATCH / 2, SWATCH, SWATCH), 2, 2)
    painter.setPen(QColor(theme.TEXT))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, LABEL - SWATCH - 8)
    painter.drawText(line.adjusted(SWATCH + 6, 0, 0, 0), LEFT, text)
