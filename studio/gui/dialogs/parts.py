"""Asks which parts of an assembly belong to the object."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from studio.formats.mesh_source import left_out
from studio.gui.dialogs.form import FormDialog
from studio.gui.state.workspace import Workspace
from studio.project.records import MeshRecord
from studio.runtime.errors import StudioError

ADVICE = (
    "Untick what is missing or has moved in the photos, such as a door that stands open. "
    "The origin stays where it is, and the object's labels become proposed."
)
ONE_PART = "This file has only one part. To leave something out, export it as a separate, named object."


class PartsDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, mesh: MeshRecord, names: tuple[str, ...]) -> None:
        super().__init__(parent, f"Parts of {mesh.name}", ADVICE if len(names) > 1 else ONE_PART, "Use these parts")
        self._workspace, self._mesh = workspace, mesh
        self.search, self.list = QLineEdit(placeholderText="Find a part"), QListWidget()
        self._items = {name: QListWidgetItem(name, self.list) for name in sorted(names, key=str.casefold)}
        self._gone = left_out(names, mesh.without)
        for name, item in self._items.items():
            item.setCheckState(Qt.CheckState.Unchecked if name in self._gone else Qt.CheckState.Checked)
        self.search.textChanged.connect(self._narrow)
        self.form.addRow(self.search)
        self.form.addRow(self.list)

    def use(self) -> None:
        gone = {name for name, item in self._items.items() if item.checkState() == Qt.CheckState.Unchecked}
        if len(gone) == len(self._items):
            raise StudioError("Keep at least one part.")
        if gone != self._gone:
            self._workspace.importing.leave_out(self._mesh, tuple(sorted(gone)))

    def _narrow(self, text: str) -> None:
        for name, item in self._items.items():
            item.setHidden(text.casefold() not in name.casefold())
