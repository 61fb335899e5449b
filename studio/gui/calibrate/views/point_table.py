"""The selected evidence's point pairs, as a table that can be edited."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from studio.formats.units import METRES_PER_UNIT
from studio.geometry.pairs import pair_residuals
from studio.gui import theme
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.views.layers import CHECK_COLOUR
from studio.gui.remembered import Remembered
from studio.gui.widgets import (
    STRETCH,
    Field,
    Text,
    choice_of,
    column,
    frame,
    header,
    placeholder,
    row,
    stacked,
    tool_button,
)

HEADINGS = "x", "y", "z", "u, px", "v, px", "Check", "Error, px"
CHECK, ERROR = 5, 6
EMPTY = (
    "Press K and click a point in the photo. Then type its x, y and z, or pick it on the object in 3D. "
    "Surveyed points can be dropped here as a CSV file."
)


class PointTable(QWidget):
    def __init__(self, bench: Bench, actions: Mapping[str, QAction], leave: QWidget) -> None:
        """`leave` gets the focus once a point has been typed."""
        super().__init__()
        self._bench, self._shown, self._leave, points = bench, Remembered(), leave, bench.points
        self.table = QTableWidget(0, len(HEADINGS))
        self.table.setShowGrid(False)
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().setDefaultSectionSize(23)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setToolTip("Double-click a number to change it. A check point is left out of the fit, to test it.")
        self.table.itemChanged.connect(self._edited)
        self.fields = [Field(placeholderText=axis) for axis in "xyz"]
        for index, field in enumerate(self.fields):
            field.setFixedWidth(62)
            field.returnPressed.connect(self._add if index == 2 else self.fields[index + 1].setFocus)
        self._entry = frame("", row(Text("New point", "strong"), *self.fields, spacing=5, margins=(4, 0)))
        self.unit = choice_of(METRES_PER_UNIT)
        self.unit.setToolTip("The unit of x, y and z")
        self.unit.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unit.textActivated.connect(points.set_unit)
        self._pages = stacked(placeholder(EMPTY), self.table)
        buttons = (tool_button(actions[name]) for name in ("import_points", "remove_point"))
        self.setLayout(column(header("Points", STRETCH, self._entry, self.unit, *buttons), self._pages, spacing=0))

    @property
    def current(self) -> int | None:
        return index if 0 <= (index := self.table.currentRow()) < len(self._bench.points.rows) else None

    def refresh(self) -> None:
        points = self._bench.points
        self.unit.setCurrentText(points.unit)
        if self._shown.changed("waiting", points.pixel):
            if points.pixel is None and any(field.hasFocus() for field in self.fields):
                self._leave.setFocus()
            self._entry.setVisible(points.pixel is not None)
            if points.pixel:
                for field in self.fields:
                    field.clear()
                self.fields[0].setFocus()
        if self._shown.changed("rows", points.rows, points.unit, self._bench.solving.result):
            self.table.blockSignals(True)
            self._fill()
            self.table.blockSignals(False)

    def _fill(self) -> None:
        points, result = self._bench.points, self._bench.solving.result
        rows, scale = points.rows, METRES_PER_UNIT[points.unit]
        errors = [""] * len(rows)
        if result and points.target and (fit := result.targets.get(points.target.id)):
            gaps = pair_residuals([row.pair for row in rows], result.calibration.camera, fit.stance.camera_from_frame)
            errors = [f"{error:.2f}" for error in np.linalg.norm(gaps, axis=1)]
        self._pages.setCurrentIndex(bool(rows))
        self.table.setRowCount(len(rows))
        for index, ((point, pixel), check) in enumerate(rows):
            texts = [f"{round(value / scale, 5):z.12g}" for value in point] + [f"{value:.1f}" for value in pixel]
            cells = [QTableWidgetItem(text) for text in (*texts, "", errors[index])]
            cells[CHECK].setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
            cells[CHECK].setCheckState(Qt.CheckState.Checked if check else Qt.CheckState.Unchecked)
            cells[ERROR].setFlags(Qt.ItemFlag.ItemIsEnabled)
            cells[ERROR].setForeground(QColor(CHECK_COLOUR if check else theme.MUTED))
            for place, cell in enumerate(cells):
                self.table.setItem(index, place, cell)

    def _add(self) -> None:
        with self._bench.session.reporting():
            self._bench.points.type_point([field.text() for field in self.fields])

    def _edited(self, cell: QTableWidgetItem) -> None:
        # Filled again even if the edit is refused.
        self._shown.changed("rows")
        with self._bench.session.reporting():
            if cell.column() == CHECK:
                self._bench.points.set_check(cell.row(), cell.checkState() == Qt.CheckState.Checked)
            else:
                self._bench.points.edit(cell.row(), cell.column(), cell.text())
