"""A list of photos, each with its thumbnail and its state."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from studio.gui import theme
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, EntryList
from studio.project.records import PhotoRecord

ROW_HEIGHT = 50
THUMBNAIL = QSize(56, 42)
Index = QModelIndex | QPersistentModelIndex


class Thumbnails(EntryList):
    """`places` gives each row's index in the session's photos, and `state_of` a phrase, an icon's name and a colour."""

    def __init__(
        self,
        workspace: Workspace,
        places: Callable[[], Sequence[int]],
        state_of: Callable[[PhotoRecord], tuple[str, str, str]],
    ) -> None:
        super().__init__(self._choose)
        self._workspace, self._places, self._state_of = workspace, places, state_of
        self.setItemDelegate(_Painter(self))
        self.verticalScrollBar().valueChanged.connect(self._want_icons)
        self.verticalScrollBar().rangeChanged.connect(self._want_icons)

    def show_photos(self, current: int | None) -> None:
        self.show_entries(len(self._places()), self._entry, -1 if current is None else current)
        self._want_icons()

    def photo_at(self, row: int) -> PhotoRecord | None:
        # A repaint may come between an edit and the refresh that follows it.
        places = self._places()
        return self._workspace.session.photos[places[row]] if 0 <= row < len(places) else None

    def paint_row(self, painter: QPainter, area: QRect, photo: PhotoRecord) -> None:
        phrase, mark, colour = self._state_of(photo)
        box = QRect(area.topLeft(), THUMBNAIL)
        painter.fillRect(box, QColor(theme.CANVAS))
        if (pixels := self._workspace.loading.icons.value(photo.path)) is not None:
            height, width = pixels.shape[:2]
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            target = QRect(box.topLeft(), image.size().scaled(THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)
        name = QRect(box.right() + 9, box.top() + 2, area.right() - box.right() - 8, 19)
        state = name.adjusted(18, 19, 0, 19)
        theme.badge(mark, colour).paint(painter, QRect(name.left(), state.top() + 2, 14, 14))
        for text, place, pen, cut in (
            (photo.path.name, name, theme.TEXT, Qt.TextElideMode.ElideMiddle),
            (phrase, state, theme.MUTED, Qt.TextElideMode.ElideRight),
        ):
            painter.setPen(QColor(pen))
            painter.drawText(
                place, Qt.AlignmentFlag.AlignVCenter, self.fontMetrics().elidedText(text, cut, place.width())
            )

    def _choose(self, row: int) -> None:
        if photo := self.photo_at(row):
            self._workspace.session.select_photo(photo)

    def _entry(self, row: int) -> Entry:
        photo = self.photo_at(row)
        return Entry("", QIcon(), f"{photo.path}\n{self._state_of(photo)[0]}" if photo else "")

    def _want_icons(self) -> None:
        first = self.verticalScrollBar().value()
        photos = map(self.photo_at, range(first, first + self.window().height() // ROW_HEIGHT + 2))
        self._workspace.loading.icons.want([photo.path for photo in photos if photo])


class _Painter(QStyledItemDelegate):
    def __init__(self, owner: Thumbnails) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if photo := self._owner.photo_at(index.row()):
            super().paint(painter, option, index)
            painter.save()
            self._owner.paint_row(painter, option.rect.adjusted(9, 4, -9, -4), photo)
            painter.restore()
