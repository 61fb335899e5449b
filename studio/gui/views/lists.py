"""Lists that hold no rows of their own, and the list of objects."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter
from PySide6.QtWidgets import QListView, QStackedWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.gui import theme, wording
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Line, Remembered, column, header, placeholder, plain_tip, tool_button
from studio.pose.result import TRUSTED
from studio.project.records import Label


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
        self._pages = QStackedWidget()
        self._pages.addWidget(placeholder(empty))
        self._pages.addWidget(self.list)
        self.setLayout(column(header(title, self.note, *map(tool_button, actions)), self._pages, spacing=0))

    def _show(self, count: int, entry: Callable[[int], Entry], current: int) -> None:
        self.list.show_entries(count, entry, current)
        self._pages.setCurrentIndex(count > 0)


class ObjectList(ListPanel):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        session, empty = workspace.session, "Drop the object's mesh here."
        super().__init__("Objects", empty, actions, lambda row: session.select_object(*session.objects[row]))
        self._session, self._links = session, workspace.links

    def refresh(self) -> None:
        session, links = self._session, self._links
        if not self._shown.changed(
            "objects", session.document, session.photo, session.mesh, session.label, links.found
        ):
            return
        objects, entries = session.objects, []
        for mesh, label in objects:
            copies = [other for owner, other in objects if owner is mesh]
            text = mesh.name if len(copies) == 1 else f"{mesh.name} ({copies.index(label) + 1})"
            phrase, _, colour = label_state(label) if label else ("", "", theme.FAINT)
            if problem := links.problem(mesh):
                phrase, colour = problem, theme.BAD
            icon = theme.badge("cube" if label and label.camera_from_object else "cube-outline", mesh.colour)
            entries.append(Entry(text, icon, str(mesh.path), phrase, colour))
        current = objects.index((session.mesh, session.label)) if session.mesh else -1
        self._show(len(entries), entries.__getitem__, current)


def label_state(label: Label) -> tuple[str, str, str]:
    """A phrase, an icon's name and its colour."""
    if not label.camera_from_object:
        return "No pose", "circle-outline", theme.WARNING
    if label.accepted:
        return "Accepted", "check-circle", theme.GOOD
    if label.confidence is None:
        return "Proposed", "circle-half-full", theme.ACCENT
    if label.confidence < TRUSTED:
        return f"Doubtful {wording.confidence(label.confidence)}", "alert-circle", theme.WARNING
    return f"Proposed {wording.confidence(label.confidence)}", "circle-half-full", theme.ACCENT
