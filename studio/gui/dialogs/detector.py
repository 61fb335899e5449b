"""Asks what a detector is to learn from."""

from PySide6.QtWidgets import QWidget

from studio.gui.dialogs.files import PathField
from studio.gui.dialogs.form import FormDialog
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Text
from studio.gui.wording import counted

ADVICE = (
    "It learns to find this project's objects with no box, from scenes that it makes itself. That takes a quarter of "
    "an hour or more on a laptop. You can work meanwhile, and training that you stop goes on from where it was."
)


class DetectorDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Train detector", ADVICE, "Train")
        self._detecting, session = workspace.detecting, workspace.session
        accepted = sum(bool(row.accepted) for row in session.document.labels.rows.values())
        self.backgrounds = PathField("Photos of the surroundings", "Optional: a folder of photos")
        self.form.addRow("Objects", Text(", ".join(mesh.name for mesh in session.meshes), wrap=True))
        self.form.addRow("Real examples", Text(counted(accepted, "accepted label") if accepted else "None yet"))
        self.form.addRow("Backgrounds", self.backgrounds)
        self.form.addRow("", Text("Photos of the same place without the objects.", "muted"))

    def use(self) -> None:
        self._detecting.train(self.backgrounds.value)
