"""The lists of photos and objects."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QListView, QStackedWidget, QWidget

from studio.gui import theme
from studio.gui.state.session import Session
from studio.gui.widgets import STRETCH, Remembered, column, header, placeholder, plain_tip, tool_button
from studio.pose.result import TRUSTED
from studio.project.records import Label


class Entry(NamedTuple):
    text: str
    icon: QIcon
    tip: str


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


class EntryList(QListView):
    """Shows a selection that is kept elsewhere, and calls `chosen` when the user picks a row."""

    def __init__(self, chosen: Callable[[int], None]) -> None:
        super().__init__()
        self._entries = _Entries(lambda row: Entry("", QIcon(), ""))
        self.setModel(self._entries)
        self.setIconSize(QSize(16, 16))
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._showing = False
        self.selectionModel().currentRowChanged.connect(lambda index: None if self._showing else chosen(index.row()))

    def show_entries(self, count: int, entry: Callable[[int], Entry], current: int) -> None:
        self._showing, self._entries.entry = True, entry
        if count != self._entries.count:
            self._entries.beginResetModel()
            self._entries.count = count
            self._entries.endResetModel()
        if current != self.currentIndex().row():
            self.setCurrentIndex(self._entries.index(current))
        self._showing = False
        self.viewport().update()


class _ListPanel(QWidget):
    def __init__(self, title: str, empty: str, actions: Sequence[QAction], chosen: Callable[[int], None]) -> None:
        super().__init__()
        self.list = EntryList(chosen)
        self._shown = Remembered()
        self._pages = QStackedWidget()
        self._pages.addWidget(placeholder(empty))
        self._pages.addWidget(self.list)
        self.setLayout(column(header(title, STRETCH, *map(tool_button, actions)), self._pages, spacing=0))

    def _show(self, count: int, entry: Callable[[int], Entry], current: int) -> None:
        self.list.show_entries(count, entry, current)
        self._pages.setCurrentIndex(count > 0)


class PhotoList(_ListPanel):
    def __init__(self, session: Session, actions: Sequence[QAction]) -> None:
        empty = "Drop photos here, or a folder of them."
        super().__init__("Photos", empty, actions, lambda row: session.select_photo(session.photos[row]))
        self._session = session

    def refresh(self) -> None:
        document, photos, selected = self._session.document, self._session.photos, self._session.photo

        def entry(row: int) -> Entry:
            state, name, colour = _state(document.labels.owned_by(photos[row].id))
            return Entry(photos[row].path.name, theme.badge(name, colour), f"{photos[row].path}\n{state}")

        if self._shown.changed("photos", document, selected):
            self._show(len(photos), entry, photos.index(selected) if selected else -1)


class ObjectList(_ListPanel):
    def __init__(self, session: Session, actions: Sequence[QAction]) -> None:
        empty = "Drop the object's mesh here."
        super().__init__("Objects", empty, actions, lambda row: session.select_object(*session.objects[row]))
        self._session = session

    def refresh(self) -> None:
        session = self._session
        if not self._shown.changed("objects", session.document, session.photo, session.mesh, session.label):
            return
        objects, entries = session.objects, []
        for mesh, label in objects:
            copies = [other for owner, other in objects if owner is mesh]
            text = mesh.name if len(copies) == 1 else f"{mesh.name} ({copies.index(label) + 1})"
            if label and label.confidence is not None:
                text += f" · {label.confidence:.0%}"
            icon = theme.badge("cube" if label and label.camera_from_object else "cube-outline", mesh.colour)
            entries.append(Entry(text, icon, f"{mesh.path}\n{_state([label] if label else [])[0]}"))
        current = objects.index((session.mesh, session.label)) if session.mesh else -1
        self._show(len(entries), entries.__getitem__, current)


def _state(labels: Sequence[Label]) -> tuple[str, str, str]:
    """A phrase, an icon's name and its colour."""
    if not labels:
        return "Not labelled", "circle-outline", theme.FAINT
    if not all(label.camera_from_object for label in labels):
        return "No pose yet", "circle-half-full", theme.MUTED
    if any(label.fit and label.fit.confidence < TRUSTED for label in labels):
        return "Doubtful pose", "alert-circle", theme.WARNING
    return "Pose found", "check-circle", theme.GOOD
