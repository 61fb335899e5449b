"""A list of photos, each with its thumbnail and its state."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from studio.gui import theme
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, EntryList
from studio.gui.views.marks import as_image
from studio.project.records import PhotoRecord

ROW_HEIGHT = 50
THUMBNAIL = QSize(56, 42)
Index = QModelIndex | QPersistentModelIndex


class PictureRows(EntryList):
    """Tall rows that a subclass paints."""

    def __init__(self, chosen: Callable[[int], None]) -> None:
        super().__init__(chosen)
        self.setItemDelegate(_Painter(self))

    def paint_at(self, painter: QPainter, area: QRect, row: int) -> None:
        raise NotImplementedError

    def paint_caption(self, painter: QPainter, area: QRect, title: str, state: tuple[str, str, str]) -> None:
        """`state` is a phrase, an icon's name and a colour."""
        phrase, mark, colour = state
        name = QRect(area.left(), area.top() + 2, area.width(), 19)
        below = name.adjusted(18, 19, 0, 19)
        theme.badge(mark, colour).paint(painter, QRect(name.left(), below.top() + 2, 14, 14))
        for text, place, pen, cut in (
            (title, name, theme.TEXT, Qt.TextElideMode.ElideMiddle),
            (phrase, below, theme.MUTED, Qt.TextElideMode.ElideRight),
        ):
            painter.setPen(QColor(pen))
            painter.drawText(
                place, Qt.AlignmentFlag.AlignVCenter, self.fontMetrics().elidedText(text, cut, place.width())
            )


class FileRows(PictureRows):
    """Rows with the thumbnail of a file, which is read once it is in sight."""

    def __init__(self, workspace: Workspace, chosen: Callable[[int], None]) -> None:
        super().__init__(chosen)
        self._workspace = workspace
        self.verticalScrollBar().valueChanged.connect(self._want_icons)
        self.verticalScrollBar().rangeChanged.connect(self._want_icons)

    def path_at(self, row: int) -> Path | None:
        raise NotImplementedError

    def paint_file(self, painter: QPainter, area: QRect, path: Path, state: tuple[str, str, str]) -> None:
        box = QRect(area.topLeft(), THUMBNAIL)
        painter.fillRect(box, QColor(theme.CANVAS))
        if (pixels := self._workspace.loading.icons.value(path)) is not None:
            image = as_image(pixels)
            target = QRect(box.topLeft(), image.size().scaled(THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)
        self.paint_caption(painter, area.adjusted(box.width() + 8, 0, 0, 0), path.name, state)

    def _want_icons(self) -> None:
        first = self.verticalScrollBar().value()
        paths = map(self.path_at, range(first, first + self.window().height() // ROW_HEIGHT + 2))
        self._workspace.loading.icons.want([path for path in paths if path])


class Thumbnails(FileRows):
    """`places` gives each row's index in the session's photos, and `state_of` a phrase, an icon's name and a colour."""

    def __init__(
        self,
        workspace: Workspace,
        places: Callable[[], Sequence[int]],
        state_of: Callable[[PhotoRecord], tuple[str, str, str]],
    ) -> None:
        super().__init__(workspace, self._choose)
        self._places, self._state_of = places, state_of

    def show_photos(self, current: int | None) -> None:
        self.show_entries(len(self._places()), self._entry, -1 if current is None else current)
        self._want_icons()

    def photo_at(self, row: int) -> PhotoRecord | None:
        # A repaint may come between an edit and the refresh that follows it.
        places = self._places()
        return self._workspace.session.photos[places[row]] if 0 <= row < len(places) else None

    def path_at(self, row: int) -> Path | None:
        photo = self.photo_at(row)
        return photo.path if photo else None

    def paint_at(self, painter: QPainter, area: QRect, row: int) -> None:
        if photo := self.photo_at(row):
            self.paint_row(painter, area, photo)

    def paint_row(self, painter: QPainter, area: QRect, photo: PhotoRecord) -> None:
        self.paint_file(painter, area, photo.path, self._state_of(photo))

    def _choose(self, row: int) -> None:
        if photo := self.photo_at(row):
            self._workspace.session.select_photo(photo)

    def _entry(self, row: int) -> Entry:
        photo = self.photo_at(row)
        return Entry("", QIcon(), f"{photo.path}\n{self._state_of(photo)[0]}" if photo else "")


class _Painter(QStyledItemDelegate):
    def __init__(self, owner: PictureRows) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        painter.save()
        self._owner.paint_at(painter, option.rect.adjusted(9, 4, -9, -4), index.row())
        painter.restore()
