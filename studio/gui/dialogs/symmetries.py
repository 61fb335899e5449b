"""Lists an object's symmetries, and lets the user change them."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDialog, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from studio.geometry.symmetry import Symmetries
from studio.gui import project_jobs
from studio.gui.dialogs.table import Table
from studio.gui.state.folds import fold_in_words, typed_fold, with_fold, without_fold
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Problem, Text, answer_buttons, column, dialog_button, row
from studio.operations.projects import set_symmetries
from studio.project.records import MeshRecord
from studio.runtime.worker import Job

ADVICE = "Poses that differ by one of these turns look the same, and count as one in ranking, training and errors."


class SymmetryDialog(QDialog):
    """Nothing is saved until the dialog is accepted."""

    def __init__(self, parent: QWidget, workspace: Workspace, mesh: MeshRecord) -> None:
        super().__init__(parent)
        self.setWindowTitle("Symmetries")
        self._workspace, self._mesh = workspace, mesh
        self._job: Job[Any] | None = None
        self.table = Table(["Turn", "About", "Through"])
        self.summary, self.problem = Text(role="muted"), Problem()
        self.remove_button = dialog_button("Remove", self._remove)
        self.detect_button = dialog_button("Detect again", self._detect)
        self.add_button = dialog_button("Add", self._add)
        shape = workspace.loading.shape_of(mesh.id)
        self.direction = [_field(value, 4) for value in (0, 0, 1)]
        self.point = [_field(value * 1000, 2) for value in (shape.centre if shape else (0, 0, 0))]
        self.order, self.continuous = QSpinBox(minimum=2, maximum=128, suffix="-fold"), QCheckBox("Continuous")
        self.order.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.continuous.toggled.connect(self.order.setDisabled)
        form = QFormLayout()
        form.addRow("Axis", row(*self.direction))
        form.addRow("Through, mm", row(*self.point))
        form.addRow("Order", row(self.order, self.continuous, STRETCH, self.add_button))
        buttons, self.save_button = answer_buttons(self, "Save", self._save)
        parts = (
            column(
                Text(f"Symmetries of {mesh.name}", "strong", wrap=True), Text(ADVICE, "muted", wrap=True), spacing=4
            ),
            self.table,
            row(self.summary, STRETCH, self.remove_button, self.detect_button),
            column(Text("ADD A SYMMETRY", "heading"), form),
            self.problem,
            buttons,
        )
        self.setLayout(column(*parts, spacing=14, margins=(22, 18)))
        self.resize(540, 520)
        self.finished.connect(lambda: workspace.tasks.worker.cancel(self._job))
        self._show(mesh.symmetries or Symmetries())
        if mesh.symmetries is None:
            self._detect()

    def _show(self, symmetries: Symmetries) -> None:
        self._symmetries, folds = symmetries, symmetries.folds()
        self.table.show_rows([fold_in_words(fold) for fold in folds])
        related = "Some follow from others, and go with them." if len(folds) > 2 else ""
        self.summary.setText(related if folds else "None: it looks different from every side.")
        self.problem.hide()
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        for button in (self.detect_button, self.add_button, self.save_button):
            button.setEnabled(not busy)
        self.remove_button.setEnabled(not busy and self.table.current_row is not None)

    def _detect(self) -> None:
        self.summary.setText("Detecting…")
        self._set_busy(True)
        find = partial(project_jobs.find_symmetries, self._mesh)
        self._job = self._workspace.tasks.start(find, self._show, self._complain)

    def _add(self) -> None:
        direction, point = ([field.value() for field in fields] for fields in (self.direction, self.point))
        order = None if self.continuous.isChecked() else self.order.value()
        with self.problem.catching():
            self._show(with_fold(self._symmetries, typed_fold(direction, point, order)))

    def _remove(self) -> None:
        with self.problem.catching():
            self._show(without_fold(self._symmetries, self.table.current_row or 0))

    def _save(self) -> None:
        with self._workspace.session.reporting():
            if self._symmetries != self._mesh.symmetries:
                set_symmetries(self._workspace.session.project, self._mesh, self._symmetries)
        self.accept()

    def _complain(self, error: Exception) -> None:
        self._show(self._symmetries)
        self.problem.tell(str(error).strip().splitlines()[-1])


def _field(value: float, decimals: int) -> QDoubleSpinBox:
    field = QDoubleSpinBox(decimals=decimals, minimum=-1e6, maximum=1e6)
    field.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    field.setValue(value)
    return field
