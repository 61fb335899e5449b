"""Asks where and in which format to export, and says what that will hold."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QGridLayout, QLineEdit, QRadioButton, QWidget

from studio.formats.folders import is_vacant
from studio.gui.dialogs.files import choose_folder
from studio.gui.state.exchange import FORMATS, export_in_words
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Text, answer_buttons, column, dialog_button, row


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export dataset")
        self._workspace, session = workspace, workspace.session
        self.formats = {key: QRadioButton(name) for key, (name, _) in FORMATS.items()}
        table = QGridLayout()
        table.setVerticalSpacing(0)
        table.setColumnStretch(1, 1)
        for index, (key, choice) in enumerate(self.formats.items()):
            table.addWidget(choice, index, 0)
            table.addWidget(Text(FORMATS[key][1], "muted"), index, 1)
        self.formats["bop"].setChecked(True)
        self.include_open = QCheckBox("Also open photos that have an accepted pose")
        self.include_open.setToolTip("A copy that is not labelled in such a photo will count as background")
        self.folder = QLineEdit(str(session.folder / f"{session.project.path.stem}-export"))
        browse = dialog_button("Choose…", lambda: choose_folder(self, "Export to", self._choose))
        self.included, self.left_out, self.warning = Text(), Text(), Text(role="doubtful", wrap=True)
        form = QFormLayout()
        form.addRow("Folder", row(self.folder, browse))
        form.addRow("Included", self.included)
        form.addRow("Left out", self.left_out)
        buttons, self.export_button = answer_buttons(self, "Export", self._export)
        title = Text("Export the accepted poses of complete photos.", "strong")
        layout = column(title, table, self.include_open, form, self.warning, buttons, spacing=14, margins=(22, 18))
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.folder.setMinimumWidth(360)
        self.include_open.toggled.connect(self._describe)
        self.folder.textChanged.connect(self._describe)
        self._describe()

    def _choose(self, paths: list[Path]) -> None:
        self.folder.setText(str(paths[0]))

    def _describe(self) -> None:
        poses, included, left_out = export_in_words(self._workspace.session.catalogue, self.include_open.isChecked())
        self.included.setText(included)
        self.left_out.setText(left_out)
        self.warning.setText("There is nothing to export yet. Q completes a photo.")
        self.warning.setVisible(not poses)
        self._warned = False
        self.export_button.setText("Export")
        self.export_button.setEnabled(bool(poses and self.folder.text().strip()))

    def _export(self) -> None:
        out = self._workspace.session.folder / self.folder.text().strip()
        if not is_vacant(out) and not self._warned:
            self._warned = True
            self.warning.setText(f"{out.name} is not empty. Replace the export in it? Other files are never replaced.")
            self.warning.show()
            self.export_button.setText("Replace")
            return
        key = next(key for key, choice in self.formats.items() if choice.isChecked())
        self._workspace.exchange.export(out, key, include_open=self.include_open.isChecked(), overwrite=self._warned)
        self.accept()
