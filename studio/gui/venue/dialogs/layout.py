"""Asks for a layout's name."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.gui.dialogs.form import FormDialog


class RenameDialog(FormDialog):
    def __init__(self, parent: QWidget, name: str, rename: Callable[[str], None]) -> None:
        super().__init__(parent, "Rename layout", "The name appears in comparisons and in the report.", "Rename")
        self.name, self._rename = QLineEdit(name), rename
        self.name.selectAll()
        self.form.addRow("Name", self.name)

    def use(self) -> None:
        self._rename(self.name.text().strip())
