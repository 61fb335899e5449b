"""Lists what a merge could not decide. The window stays usable, so that each case can be looked at."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QWidget

from studio.gui.dialogs.table import Table, close_button
from studio.gui.remembered import Remembered
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Text, column, dialog_button, row
from studio.operations.merging import Conflict


class ConflictsDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("Conflicts")
        self._session, self._exchange, self._shown = workspace.session, workspace.exchange, Remembered()
        self.table = Table(["Kept", "Conflict"])
        self.table.currentItemChanged.connect(self._go)
        self.take_button = dialog_button("Take theirs", self._take)
        advice = Text("Your version was kept. Select a conflict to see it; undo takes a choice back.", "muted")
        buttons = row(self.take_button, STRETCH, close_button(self))
        self.setLayout(column(advice, self.table, buttons, spacing=10, margins=(16, 14)))
        self.resize(560, 230)

    def present(self) -> None:
        """Over the window's bottom right corner, where it hides no part of the photo."""
        if window := self.parentWidget():
            self.move(window.geometry().bottomRight() - self.rect().bottomRight())
        self.show()
        self.refresh()
        self._go()

    def refresh(self) -> None:
        conflicts = self._exchange.conflicts
        if not conflicts:
            self.hide()
        elif self.isVisible() and self._shown.changed("conflicts", self._session.document, id(conflicts)):
            with QSignalBlocker(self.table):
                self.table.show_rows(
                    [("Theirs" if self._exchange.is_taken(each) else "Yours", each.description) for each in conflicts]
                )
        self.take_button.setEnabled(self._selected is not None and not self._exchange.is_taken(self._selected))

    @property
    def _selected(self) -> Conflict | None:
        conflicts, place = self._exchange.conflicts, self.table.current_row
        return conflicts[place] if place is not None and place < len(conflicts) else None

    def _go(self) -> None:
        if conflict := self._selected:
            self._exchange.go_to(conflict)
            self._session.changed()

    def _take(self) -> None:
        if conflict := self._selected:
            with self._session.reporting():
                self._exchange.take_theirs(conflict)
