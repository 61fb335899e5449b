"""The 3D view with the voxel's size and address."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QOpenGLContext
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from studio.gui import wording
from studio.gui.state.workspace import VOXEL_SIZES, Workspace
from studio.gui.views.scene_canvas import NO_OPENGL
from studio.gui.views.scene_view import SceneView
from studio.gui.widgets import STRETCH, Line, Text, column, frame, header, placeholder, row, tool_button


class ScenePanel(QWidget):
    def __init__(self, workspace: Workspace, reset_view: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        # An OpenGL widget that cannot start leaves the whole window blank.
        self.view = SceneView(workspace) if QOpenGLContext().create() else None
        self.size_box = QDoubleSpinBox(suffix=" mm", decimals=0)
        self.size_box.setKeyboardTracking(False)
        self.size_box.setRange(*(metres * 1000 for metres in VOXEL_SIZES))
        self.size_box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.size_box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.size_box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.size_box.setToolTip("The side of a voxel (− and =)")
        self.size_box.valueChanged.connect(lambda millimetres: workspace.set_voxel_size(millimetres / 1000))
        self.size_box.editingFinished.connect(self.size_box.clearFocus)
        self.address = Line()
        self.address.setAlignment(Qt.AlignmentFlag.AlignCenter)
        strip = header("3D", STRETCH, Text("Voxel", "muted"), self.size_box, tool_button(reset_view), spacing=6)
        layout = column(strip, spacing=0)
        layout.addWidget(self.view.canvas.native if self.view else placeholder(NO_OPENGL), stretch=1)
        layout.addWidget(frame("canvas", row(self.address, margins=(8, 7))))
        self.setLayout(layout)

    def refresh(self) -> None:
        voxel = self._workspace.voxel
        if not self.size_box.hasFocus():
            self.size_box.setValue(self._workspace.grid.size * 1000)
        self.address.set_role("muted" if voxel is None else "strong")
        if voxel is not None:
            self.address.setText(f"The camera is in voxel ({wording.numbers(voxel)})")
        else:
            waiting = self._workspace.session.mesh
            self.address.setText("The camera appears here with the pose." if waiting else "The mesh appears here.")
        if self.view:
            self.view.refresh()
