"""The markers of the frame on show, each flattened beside its printed pattern."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QWidget

from studio.gui import theme, wording
from studio.gui.remembered import Remembered
from studio.gui.track.markers.layers import colour_of, printed
from studio.gui.track.markers.state import Markers
from studio.gui.views.lists import Entry
from studio.gui.views.marks import as_image
from studio.gui.views.thumbnails import PictureRows
from studio.gui.widgets import Line, column, header, placeholder, stacked
from studio.markers.dictionaries import Dictionary
from studio.markers.result import Marker

PAIR_TIP = "Left: the photo, flattened. Right: the printed pattern."


def paint_pair(painter: QPainter, area: QRect, marker: Marker, dictionary: Dictionary, gap: int) -> None:
    """Two squares as high as `area`, from its left."""
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    side = area.height()
    for place, grey in enumerate((marker.flattened, printed(dictionary, marker.id, 1))):
        painter.drawImage(QRect(area.left() + place * (side + gap), area.top(), side, side), as_image(grey))


class _Rows(PictureRows):
    def __init__(self, markers: Markers) -> None:
        super().__init__(self._choose)
        self._markers = markers

    def paint_at(self, painter: QPainter, area: QRect, row: int) -> None:
        # A repaint may come between a change and the refresh that follows it.
        if row < len(found := self._markers.found):
            marker, pose = found[row], found[row].pose
            paint_pair(painter, area, marker, self._markers.sought.dictionary, 3)
            phrase = " · ".join(filter(None, (wording.confidence(marker.confidence), pose.shape if pose else None)))
            state = ("Ambiguous", "alert-circle", theme.WARNING) if pose and pose.ambiguous else None
            beside = area.adjusted(2 * area.height() + 12, 0, 0, 0)
            self.paint_caption(painter, beside, f"Marker {marker.id}", state or (phrase, "circle", colour_of(marker)))

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self._markers.found):
            self._markers.select(self._markers.found[row])


class MarkerList(QWidget):
    def __init__(self, markers: Markers) -> None:
        super().__init__()
        self._markers, self._shown = markers, Remembered()
        self.list, self.note, self._count = _Rows(markers), placeholder(""), Line(role="muted", right=True)
        self._pages = stacked(self.note, self.list)
        self.setLayout(column(header("Markers", self._count), self._pages, spacing=2))

    def refresh(self) -> None:
        found, selected = self._markers.found, self._markers.selected
        self.note.setText(self._markers.absence)
        if self._shown.changed("markers", found, selected):
            current = found.index(selected) if selected else -1
            self.list.show_entries(len(found), lambda row: Entry("", QIcon(), PAIR_TIP), current)
            self._pages.setCurrentIndex(bool(found))
            self._count.setText(f"{len(found)} found " if found else "")
