"""A read-only table of plain text, and dialogs that only show something."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from studio.gui.widgets import Text, column


class Table(QTreeWidget):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.setHeaderLabels(list(headings))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    @property
    def current_row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """The selection keeps its place."""
        place = self.current_row or 0
        self.clear()
        self.addTopLevelItems([QTreeWidgetItem(list(cells)) for cells in rows])
        self.setCurrentIndex(self.model().index(min(place, len(rows) - 1), 0))


def close_button(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
    buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
    buttons.rejected.connect(dialog.reject)
    return buttons


class TableDialog(QDialog):
    """The first of `rows` holds the headings."""

    def __init__(self, parent: QWidget, title: str, caption: str, rows: Sequence[Sequence[str]]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = Table(rows[0])
        self.table.show_rows(rows[1:])
        self.setLayout(column(Text(caption, wrap=True), self.table, close_button(self), spacing=12, margins=(22, 18)))
        self.resize(990, 440)


def show_text(parent: QWidget, title: str, text: str) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(QPlainTextEdit(text, readOnly=True), close_button(dialog), spacing=12, margins=(22, 18)))
    dialog.resize(620, 380)
    dialog.show()
