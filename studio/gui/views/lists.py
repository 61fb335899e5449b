"""Lists that hold no rows of their own."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.widgets import Line, column, header, placeholder, plain_tip, stacked, tool_button


class Entry(NamedTuple):
    text: str
    icon: QIcon
    tip: str
    aside: str = ""
    """Written at the right, in `aside_colour`."""
    aside_colour: str = theme.MUTED


class _Entries(QAbstractListModel):
    """Asks for an entry only when it is on screen."""

    def __init__(self, entry: Callable[[int], Entry]) -> None:
        super().__init__()
        self.entry, self.count = entry, 0

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return self.count

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self.entry(index.row()).text
            case Qt.ItemDataRole.DecorationRole:
                return self.entry(index.row()).icon
            case Qt.ItemDataRole.ToolTipRole:
                return plain_tip(self.entry(index.row()).tip)
        return None


class _WithAside(QStyledItemDelegate):
    def __init__(self, parent: QWidget, entries: _Entries) -> None:
        super().__init__(parent)
        self._entries = entries

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        entry, shortened = self._entries.entry(index.row()), QStyleOptionViewItem(option)
        self.initStyleOption(shortened, index)
        room = option.rect.width() - option.fontMetrics.horizontalAdvance(entry.aside) - 54
        shortened.text = option.fontMetrics.elidedText(entry.text, Qt.TextElideMode.ElideMiddle, room)
        option.widget.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, shortened, painter, option.widget)
        painter.setPen(QColor(entry.aside_colour))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -12, 0), right, entry.aside)


class EntryList(QListView):
    """Shows a selection that is kept elsewhere, and calls `chosen` when the user picks a row."""

    def __init__(self, chosen: Callable[[int], None]) -> None:
        super().__init__()
        self._entries = _Entries(lambda row: Entry("", QIcon(), ""))
        self.setModel(self._entries)
        self.setItemDelegate(_WithAside(self, self._entries))
        self.setIconSize(QSize(16, 16))
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._showing = False
        self.selectionModel().currentRowChanged.connect(lambda index: None if self._showing else chosen(index.row()))

    def show_entries(self, count: int, entry: Callable[[int], Entry], current: int) -> None:
        self._showing, self._entries.entry = True, entry
        if count != self._entries.count:
            scrolled = self.verticalScrollBar().value()
            self._entries.beginResetModel()
            self._entries.count = count
            self._entries.endResetModel()
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        if current != self.currentIndex().row():
            self.setCurrentIndex(self._entries.index(current))
        self._showing = False
        self.viewport().update()


class ListPanel(QWidget):
    def __init__(self, title: str, empty: str, actions: Sequence[QAction], chosen: Callable[[int], None]) -> None:
        super().__init__()
        self.list = EntryList(chosen)
        self.note = Line(role="muted", right=True)
        self._shown = Remembered()
        self._pages = stacked(placeholder(empty), self.list)
        self.setLayout(column(header(title, self.note, *map(tool_button, actions)), self._pages, spacing=0))

    def _show(self, count: int, entry: Callable[[int], Entry], current: int) -> None:
        self.list.show_entries(count, entry, current)
        self._pages.setCurrentIndex(count > 0)
