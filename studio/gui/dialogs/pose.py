"""Asks for a pose in numbers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from studio.gui import wording
from studio.gui.state.moving import first_pose, pose_values, typed_pose
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Problem, Text, answer_buttons, column
from studio.runtime.errors import StudioError

MEANING = (
    "The mesh's origin in the camera's frame (x right, y down, z forward), "
    "and its rotation as a vector: the axis times the angle."
)


class PoseDialog(QDialog):
    def __init__(self, parent: QWidget | None, workspace: Workspace) -> None:
        super().__init__(parent)
        shape, record = workspace.loading.shape, workspace.session.camera
        if not (shape and record):
            raise StudioError("Add a mesh and set the photo's camera first.")
        self.setWindowTitle("Type pose")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._moving, self._shape = workspace.drawing.moving, shape
        self._before = workspace.pose or first_pose(record.camera, shape, (record.camera.cx, record.camera.cy))
        self._shown = [wording.number(value, 2) for value in pose_values(self._before)]
        self.fields = [QLineEdit(text, alignment=Qt.AlignmentFlag.AlignRight) for text in self._shown]
        self.problem = Problem()
        table = QGridLayout()
        for index, axis in enumerate("xyz"):
            table.addWidget(Text(axis, "muted"), 0, index + 1, Qt.AlignmentFlag.AlignCenter)
        for index, name in enumerate(("Translation (mm)", "Rotation (°)")):
            table.addWidget(Text(name), index + 1, 0)
        for index, field in enumerate(self.fields):
            field.setFixedWidth(88)
            table.addWidget(field, index // 3 + 1, index % 3 + 1)
        buttons, self.use_button = answer_buttons(self, "Use this pose", self._use)
        self.setLayout(column(Text(MEANING, "muted", wrap=True), table, self.problem, buttons, margins=(16, 14)))
        self.fields[0].selectAll()

    def _use(self) -> None:
        texts = [
            None if field.text() == shown else field.text()
            for field, shown in zip(self.fields, self._shown, strict=True)
        ]
        with self.problem.catching():
            self._moving.type_pose(self._shape, typed_pose(texts, self._before))
            self.accept()
