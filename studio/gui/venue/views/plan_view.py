"""The venue from above: the drawing, the coverage map and a scale."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from studio.geometry.arrays import Floats, Pixels
from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.eyes import PlanEye
from studio.gui.venue.views.overlay import paint_overlay, tag
from studio.gui.venue.views.pointing import Pointing
from studio.gui.views.marks import Glass, stroke

STEPS = np.outer(10.0 ** np.arange(-2, 6), [1, 2, 5]).ravel()
"""The lengths that the scale and the grid may have, in metres."""


class _SmoothImage(pg.ImageItem):
    def paint(self, painter: QPainter, *details: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *details)


class PlanView(pg.GraphicsView):
    """A drag that no tool takes pans it, and the wheel zooms it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(background=theme.CANVAS)
        self._desk, self._shown = desk, Remembered()
        self._moved = False
        self.setAcceptDrops(False)
        self._view = pg.ViewBox(lockAspect=True, enableMenu=False)
        self._view.disableAutoRange()
        self._view.setLimits(minXRange=0.2, maxXRange=1e5)
        self.setCentralItem(self._view)
        self._map, self._ink = pg.ImageItem(axisOrder="row-major"), _SmoothImage(axisOrder="row-major")
        for item in (self._map, self._ink):
            self._view.addItem(item)
        self._glass = Glass(self.viewport(), self._paint)
        self._pointing = Pointing(desk, self.viewport(), self.eye)
        self._view.sigTransformChanged.connect(self._follow)
        self._view.sigRangeChangedManually.connect(lambda: setattr(self, "_moved", True))
        self._view.sigResized.connect(lambda: None if self._moved else self.show_all())

    def eye(self) -> PlanEye:
        corner, beside = (self._view.mapSceneToView(QPointF(x, 0)) for x in (0, 1000))
        return PlanEye((corner.x(), corner.y()), (beside.x() - corner.x()) / 1000 or 1.0)

    def refresh(self) -> None:
        covering, stored = self._desk.covering, self._desk.scheme.stored
        paper, picture = covering.paper.value, covering.picture.value
        self._show_ink()
        if self._shown.changed("picture", picture):
            _place(self._map, (picture.plan, picture.bounds) if picture else None)
        # A plan that is being drawn grows with every wall, and the view must not.
        drawn = stored and stored.venue.kind == "plan"
        if drawn and self._desk.sketching.corners:
            self._moved = True
        if self._shown.changed("subject", covering.subject, paper):
            self.show_all()
        extent = covering.model.value is not None if drawn else covering.bounds.tolist()
        if self._shown.changed("extent", extent) and not self._moved and not (drawn and self._desk.sketching.tool.draw):
            self.show_all()
        if self._shown.changed("focus", id(covering.focus)) and covering.focus is not None:
            self._bring_into_sight(covering.focus)
        if self._shown.changed("marks", self._desk.marks):
            self._glass.refresh()

    def show_all(self) -> None:
        covering, self._moved = self._desk.covering, False
        self._view.setRange(
            _rectangle(paper.bounds if (paper := covering.paper.value) else covering.bounds), padding=0.05
        )

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        super().drawBackground(painter, area)
        eye, size = self.eye(), np.array([self.width(), self.height()])
        step = _step(18 * eye.pixel)
        first = np.multiply(eye.corner, [-1, 1]) % step / eye.pixel
        across, down = (
            np.arange(start, end, step / eye.pixel).tolist() for start, end in zip(first, size, strict=True)
        )
        painter.setPen(QColor(theme.PANEL))
        painter.drawLines([QLineF(x, 0, x, size[1]) for x in across] + [QLineF(0, y, size[0], y) for y in down])

    def _follow(self) -> None:
        self._show_ink()
        self._glass.refresh()

    def _show_ink(self) -> None:
        content = None
        if paper := self._desk.covering.paper.value:
            width = np.ptp(paper.bounds[:, 0]) / abs(self.eye().pixel) * self.devicePixelRatioF()
            content = next((ink for ink in paper.inks[::-1] if ink.shape[1] >= width), paper.inks[0]), paper.bounds
        if self._shown.changed("ink", paper, content and content[0].shape):
            _place(self._ink, content)

    def _bring_into_sight(self, point: Floats) -> None:
        seen = self._view.viewRect()
        if not seen.contains(place := QPointF(*point[:2])):
            self._view.translateBy(pg.Point(place - seen.center()))

    def _paint(self, painter: QPainter) -> None:
        eye = self.eye()
        paint_overlay(painter, self._desk, eye)
        step, y = _step(50 * eye.pixel), self.height() - 12
        right = 12 + step / eye.pixel
        ends = [(12, y - 4), (12, y), (right, y), (right, y - 4)]
        stroke(painter, QPolygonF([QPointF(*end) for end in ends]), theme.MUTED, 1)
        tag(painter, np.array([right / 2 + 6, y - 11]), f"{step:g} m", theme.MUTED)


def _step(least: float) -> float:
    return float(STEPS[np.searchsorted(STEPS[:-1], least)])


def _rectangle(bounds: Floats) -> QRectF:
    return QRectF(QPointF(*bounds[0, :2]), QPointF(*bounds[1, :2]))


def _place(item: pg.ImageItem, content: tuple[Pixels, Floats] | None) -> None:
    item.setVisible(content is not None)
    if content:
        item.setImage(content[0], autoLevels=False, levels=None)
        item.setRect(_rectangle(content[1]))
