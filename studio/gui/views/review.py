"""The worst-first queue of proposals, and the map of the viewpoints that an object has been labelled from."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QWidget

from studio.geometry.arrays import Indices, Pixels, normalised
from studio.geometry.pose import camera_centre
from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.state.reviewing import VIEW_CELLS, view_counts, view_places
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, ListPanel
from studio.gui.views.object_list import label_state
from studio.gui.views.plots import bare_plot
from studio.gui.widgets import Line, column, header, row
from studio.operations.review import review_queue, viewpoints

PAUSE_MS = 400
"""Both views read every label, so they follow edits only after a pause, and only while on show."""
CELL_PIXELS = 12


class QueuePanel(ListPanel):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        super().__init__("Worst first", "No proposals are left to review.", actions, self._choose)
        self._session = workspace.session
        self._queue = review_queue(self._session.document)
        self._rows: dict[str, int] = {}
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._read)

    def refresh(self) -> None:
        session, appeared = self._session, self._shown.changed("shown", self.isVisible(), self._session.project)
        if self.isVisible():
            if self._shown.changed("document", session.document) or appeared:
                self._pause.start(0 if appeared else PAUSE_MS)
            if self._shown.changed("label", session.label):
                self._show_queue()

    def _read(self) -> None:
        self._queue = review_queue(self._session.document)
        self._rows = {label_id: row for row, label_id in enumerate(self._queue.ids)}
        self.note.setText(f"{len(self._queue):,} proposed" if self._queue else "")
        self._show_queue()

    def _show_queue(self) -> None:
        label = self._session.label
        self._show(len(self._queue), self._entry, self._rows.get(label.id, -1) if label else -1)

    def _entry(self, row: int) -> Entry:
        label, document = self._queue[row], self._queue.document
        photo, (phrase, mark, colour) = document.photos[label.photo_id], label_state(label)
        text = f"{document.meshes[label.mesh_id].name} in {photo.path.name}"
        return Entry(text, theme.badge(mark, colour), str(photo.path), phrase)

    def _choose(self, row: int) -> None:
        if label := self._session.document.labels.get(self._queue.ids[row]):
            self._session.select_label(label)


class ViewpointPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Remembered()
        self.note = Line(role="muted", right=True)
        self.plot = bare_plot()
        self.plot.setToolTip(
            "Where the selected object is seen from, in its own frame: round z, and from below to above.\n"
            "Green cells have accepted labels, amber ones only proposals. The ring is this photo."
        )
        self.plot.setRange(xRange=(-180, 180), yRange=(-1, 1), padding=0.03)
        self.plot.getAxis("bottom").setTicks([[(-90, "−y"), (0, "+x"), (90, "+y"), (-170, "−x"), (170, "−x")]])
        self.plot.getAxis("left").setTicks([[(-0.85, "−z"), (0, "side"), (0.85, "+z")]])
        self._cells = pg.ImageItem(axisOrder="col-major")
        self._current = pg.ScatterPlotItem(size=9, pen=pg.mkPen("w", width=1.5), brush=None)
        self.plot.addItem(self._cells)
        self.plot.addItem(self._current)
        self.setLayout(column(header("Viewpoints", self.note), row(self.plot, margins=(6, 2)), spacing=0))
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._read)

    def refresh(self) -> None:
        session, shape, pose = self._workspace.session, self._workspace.loading.shape, self._workspace.pose
        appeared = self._shown.changed("shown", self.isVisible())
        if self.isVisible():
            if self._shown.changed("labels", session.document, session.mesh, shape) or appeared:
                self._pause.start(0 if appeared else PAUSE_MS)
            if self._shown.changed("pose", pose, shape):
                positions = [camera_centre(pose) - shape.centre] if pose and shape else np.zeros((0, 3))
                self._current.setData(pos=view_places(normalised(np.array(positions))))

    def _read(self) -> None:
        session, shape = self._workspace.session, self._workspace.loading.shape
        centre = shape.centre if shape else np.zeros(3)
        directions, accepted = viewpoints(session.document, session.mesh.id if session.mesh else "", centre)
        sure, proposed = view_counts(directions[accepted]), view_counts(directions[~accepted])
        self._cells.setImage(_painted(sure, proposed), autoLevels=False, levels=None)
        self._cells.setRect(QRectF(-180, -1, 360, 2))
        covered = f"{(sure > 0).mean():.0%} covered · {sure.sum():,} accepted"
        self.note.setText(f"{covered} · {session.mesh.name}" if session.mesh else "")


def _painted(accepted: Indices, proposed: Indices) -> Pixels:
    """RGBA tiles with gaps between them, indexed [x, y]. The more labels in a cell, the stronger its colour."""
    cells = np.full((*VIEW_CELLS, 4), QColor(theme.RAISED).getRgb(), np.uint8)
    for counts, colour in ((proposed, theme.WARNING), (accepted, theme.GOOD)):
        cells[counts > 0] = np.array(QColor(colour).getRgb())
        cells[counts > 0, 3] = 110 + 145 * counts[counts > 0] / max(counts.max(), 1)
    pixels = cells.repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1)
    pixels[::CELL_PIXELS] = pixels[:, ::CELL_PIXELS] = 0
    return pixels
