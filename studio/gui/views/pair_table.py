"""The selected label's point pairs, with their residuals."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from studio.geometry.pairs import pair_residuals
from studio.gui import theme, wording
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Line, Text, column, row
from studio.pose.pnp import FEWEST_PAIRS


class PairRow(QWidget):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.place, self.residual = Line(role="muted"), Text()
        self.residual.setToolTip("From the clicked place to where the pose puts the mesh's point")
        self.remove = QToolButton()
        self.remove.setIcon(theme.icon("close", theme.MUTED))
        self.remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.remove.setToolTip("Remove this pair (right-click its marker)")
        self.remove.setFixedSize(20, 20)
        self.setLayout(row(Text(str(number), "strong"), self.place, self.residual, self.remove))


class PairTable(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.rows: list[PairRow] = []
        self.summary = Text(role="muted", wrap=True)
        self._column = column(self.summary, margins=(12, 0), spacing=1)
        self.setLayout(self._column)

    def refresh(self) -> None:
        pairs, pose, record = (
            self._workspace.drawing.pairing.pairs,
            self._workspace.pose,
            self._workspace.session.camera,
        )
        residuals = np.linalg.norm(pair_residuals(pairs, record.camera, pose), axis=1) if pose and record else None
        for index in range(len(self.rows), len(pairs)):
            self.rows.append(PairRow(index + 1))
            self.rows[index].remove.clicked.connect(partial(self._remove, index))
            self._column.insertWidget(index, self.rows[index])
        for index, line in enumerate(self.rows):
            line.setVisible(index < len(pairs))
            if index < len(pairs):
                line.place.setText(f"at {wording.numbers(pairs[index].pixel, 1)}")
                line.residual.setText("" if residuals is None else f"{residuals[index]:.1f} px")
        if self._workspace.drawing.pairing.picked:
            self.summary.setText("Now click its place in the photo.")
        elif not pairs and self._workspace.drawing.tool is Tool.PAIR:
            self.summary.setText("Click a point on the mesh.")
        elif not pairs:
            self.summary.setText("Press K to pin mesh points to the photo.")
        elif residuals is None:
            self.summary.setText(f"{FEWEST_PAIRS} well-spread pairs give a pose.")
        else:
            self.summary.setText(f"Root mean square {np.sqrt(np.mean(residuals**2)):.1f} px")

    def _remove(self, index: int, *_: object) -> None:
        with self._workspace.session.reporting():
            self._workspace.drawing.pairing.remove(index)
