"""Plots of the refinement's convergence and of training."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Line, Text, column, frame, header, placeholder, row, stacked, tool_button


def bare_plot() -> pg.PlotWidget:
    """In the theme's colours, and deaf to the mouse."""
    plot = pg.PlotWidget(background=theme.PANEL, enableMenu=False)
    plot.setAcceptDrops(False)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    font = QFont()
    font.setPixelSize(9)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.BORDER)
        axis.setTextPen(theme.MUTED)
        axis.setStyle(tickFont=font, maxTickLevel=1, tickLength=0, hideOverlappingLabels=side == "left")
    return plot


class Chart(QWidget):
    """A small plot under a line that gives its latest value. A second curve is the worst case of the first."""

    def __init__(self, title: str, colour: str, style: str) -> None:
        super().__init__()
        self._style = style
        self._latest, plot = Line(right=True), bare_plot()
        self._steps = plot.getAxis("bottom")
        self.curves = [
            plot.plot(pen=pg.mkPen(each, width=1.5), symbolBrush=each, symbolPen=None, symbolSize=4, antialias=True)
            for each in (colour, theme.FAINT)
        ]
        self.setLayout(column(row(Text(title, "muted"), self._latest, margins=(6, 0)), plot, spacing=2))

    def plot(self, steps: Sequence[int], *series: Sequence[float]) -> None:
        for curve, values in zip(self.curves, series, strict=False):
            curve.setData(np.array(steps, float), np.array(values, float))
        self._steps.setTicks([[(step, str(step)) for step in (*steps[:1], *steps[-1:])]])
        self._latest.setText(" / ".join(self._style.format(values[-1]) for values in series if values))


class _ChartPanel(QWidget):
    def __init__(self, workspace: Workspace, strip: QWidget, empty: str, charts: QBoxLayout) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Remembered()
        charts.setContentsMargins(6, 0, 8, 6)
        self._pages = stacked(placeholder(empty), frame("", charts))
        self.setLayout(column(strip, self._pages, spacing=0))


class ConvergencePanel(_ChartPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.dice = Chart("Dice", theme.GOOD, "{:.3f}")
        self.colour = Chart("Colour MSE", theme.WARNING, "{:.4f}")
        empty = "The fit is plotted here while a pose is refined."
        super().__init__(workspace, header("Convergence", STRETCH), empty, row(self.dice, self.colour))

    def refresh(self) -> None:
        labelling, label = self._workspace.labelling, self._workspace.session.label
        history = labelling.history(label)
        if self._shown.changed("history", history):
            steps = range(1, len(history) + 1)
            self.dice.plot(steps, [step.dice for step in history])
            self.colour.plot(steps, [step.colour_mse for step in history])
        self._pages.setCurrentIndex(bool(history) or labelling.is_working_on(label))


class TrainingPanel(_ChartPanel):
    def __init__(self, workspace: Workspace, toggle: QAction) -> None:
        self.loss = Chart("Loss", theme.ACCENT, "{:.3f}")
        self.angle = Chart("Angle", theme.ACCENT, "{:.0f}°")
        self.distance = Chart("Distance, mm", theme.ACCENT, "{:.0f}")
        self.angle.setToolTip("The mean (blue) and worst (grey) rotation error, on renders that are not trained on")
        self.distance.setToolTip("The mean (blue) and worst (grey) position error in millimetres, on the same renders")
        self.status = Line(role="muted", right=True)
        strip = header("Training", self.status, tool_button(toggle), spacing=6)
        empty = "Each mesh gets a network that proposes poses. It trains in the background; you need not wait for it."
        super().__init__(workspace, strip, empty, row(self.loss, self.angle, self.distance))

    def refresh(self) -> None:
        training, mesh = self._workspace.training, self._workspace.session.mesh
        reports = training.reports(mesh)
        self.status.setText(training.status(mesh) if mesh else "")
        if self._shown.changed("reports", reports[-1:]):
            steps = [report.step for report in reports]
            self.loss.plot(steps, [report.loss for report in reports])
            for chart, name, scale in ((self.angle, "angle", np.degrees(1)), (self.distance, "distance", 1000)):
                keys = f"mean_{name}", f"worst_{name}"
                chart.plot(steps, *([report.metrics[key] * scale for report in reports] for key in keys))
            self._pages.setCurrentIndex(bool(reports))


class DetectorPanel(_ChartPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.loss = Chart("Loss", theme.ACCENT, "{:.3f}")
        self.found = Chart("Found, %", theme.GOOD, "{:.0f}")
        self.false = Chart("False, %", theme.WARNING, "{:.0f}")
        self.found.setToolTip("The share of the objects that it finds, in scenes that are not trained on")
        self.false.setToolTip("The share of its detections there that are of nothing")
        self.status = Line(role="muted", right=True)
        strip, empty = header("Detector", self.status, spacing=6), "The detector's training is plotted here."
        super().__init__(workspace, strip, empty, row(self.loss, self.found, self.false))

    def refresh(self) -> None:
        job, reports = self._workspace.detecting.training, self._workspace.detecting.reports
        self.status.setText(f"{job.stage} · {job.fraction or 0:.0%}" if job else "")
        if self._shown.changed("reports", reports[-1:]):
            steps = [report.step for report in reports]
            self.loss.plot(steps, [report.loss for report in reports])
            for chart, name in ((self.found, "found"), (self.false, "false_share")):
                chart.plot(steps, [100 * report.metrics[name] for report in reports])
            self._pages.setCurrentIndex(bool(reports))
