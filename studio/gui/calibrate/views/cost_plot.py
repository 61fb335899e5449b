"""Cost against focal length: a narrow valley means that the photos fix it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.calibration.result import Calibration
from studio.gui import theme
from studio.gui.calibrate.state.bench import Bench
from studio.gui.remembered import Remembered
from studio.gui.views.plots import bare_plot
from studio.gui.widgets import STRETCH, Text, column, header, placeholder, stacked

PRIOR_COLOUR = "#c792ff"
TOP = 20
"""The highest χ² shown."""
TIP = (
    "The cost of the best fit at each focal length in pixels, as χ² above the least. The band is the 95% interval.\n"
    "The dashed line is the prior's cost."
)


class CostPlot(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._shown = bench, Remembered()
        self._plot = bare_plot()
        self._plot.setToolTip(TIP)
        self._plot.getAxis("bottom").setStyle(maxTextLevel=0, maxTickLevel=0)
        self._band = pg.LinearRegionItem(movable=False, pen=pg.mkPen(None))
        self._best = pg.InfiniteLine(angle=90)
        for item in (self._band, self._best):
            self._plot.addItem(item)
        self.curve = self._plot.plot(pen=pg.mkPen(theme.ACCENT, width=2), antialias=True)
        self._prior = self._plot.plot(pen=pg.mkPen(PRIOR_COLOUR, width=1.5, style=Qt.PenStyle.DashLine), antialias=True)
        self._keys = Text("95%"), Text("prior")
        self._keys[1].setStyleSheet(f"color: {PRIOR_COLOUR}; padding: 0 4px")
        self._pages = stacked(
            placeholder("After calibrating, this shows how firmly the photos fix the focal length."), self._plot
        )
        self.setLayout(column(header("Cost against focal length", STRETCH, *self._keys), self._pages, spacing=0))

    def refresh(self) -> None:
        result = self._bench.solving.result
        if self._shown.changed("result", result and result.record.id):
            self._pages.setCurrentIndex(result is not None)
            self._keys[0].setVisible(result is not None)
            self._keys[1].setVisible(bool(result and result.calibration.prior))
            if result:
                self._draw(result.calibration)

    def _draw(self, calibration: Calibration) -> None:
        focals, costs = np.array(calibration.profile, float).reshape(-1, 2).T
        focal, prior = calibration.focal_px, calibration.prior
        low, high = np.clip(calibration.focal_interval_px, focal / 20, focal * 20)
        reach = 0.8 * max(high - low, 1e-3)
        left, right = max(low - reach, 0), high + reach
        if len(focals):
            left, right = max(left, min(focals.min(), low)), min(right, max(focals.max(), high))
            fine = np.linspace(focals.min(), focals.max(), 2) if left >= right else np.linspace(left, right, 200)
            fine = fine[(fine >= focals.min()) & (fine <= focals.max())]
            # Near its least the cost is a parabola, so its signed root is the straighter line to interpolate.
            roots = np.sqrt(np.maximum(costs, 0)) * np.sign(focals - focals[costs.argmin()])
            focals, costs = fine, np.minimum(np.interp(fine, focals, roots) ** 2, 5 * TOP)
        self.curve.setData(focals, costs)
        across = np.linspace(left, right, 200) if prior else np.empty(0)
        self._prior.setData(across, ((across / prior.focal_px - 1) / prior.doubt) ** 2 if prior else across)
        colour = theme.GOOD if calibration.well_determined else theme.WARNING
        self._keys[0].setStyleSheet(f"color: {colour}; padding: 0 4px")
        self._band.setBrush(pg.mkBrush(colour + "28"))
        self._band.setRegion((low, high))
        self._best.setPen(pg.mkPen(colour))
        self._best.setPos(focal)
        self._plot.setRange(xRange=(left, right), yRange=(0, TOP), padding=0.03)
