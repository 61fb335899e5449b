"""The photo with the evidence, the gesture in progress and the keys to its layers."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPolygonF

from studio.calibration.arrows import round_below
from studio.geometry.camera import Camera
from studio.gui import theme
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.marking import Tool
from studio.gui.calibrate.views.layers import (
    CHECK_COLOUR,
    EDGE_COLOUR,
    ERROR_COLOURS,
    RESIDUAL_COLOUR,
    CalibrationLayers,
)
from studio.gui.stage import Point, Stage, Viewpoint
from studio.gui.views.marks import PAIR_COLOUR, Glass, paint_loupe, paint_marker, stroke
from studio.gui.views.photo_canvas import PhotoCanvas

KEY_HEIGHT = 24
MOST_MARKERS = 400


class EvidenceView(PhotoCanvas):
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        super().__init__(bench.session, bench.marking)
        self.layers = CalibrationLayers(bench, self._view)
        self._glass = Glass(self.viewport(), self._paint)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self._view.sigTransformChanged.connect(self._rescaled)

    def refresh(self) -> None:
        self.follow_size()
        self.layers.refresh()
        self._rescaled()

    def stage(self) -> Stage | None:
        """Marking needs only the photo's size and the zoom, so any focal length serves."""
        if (photo := self._bench.session.photo) is None:
            return None
        return Stage(Viewpoint(Camera.centred(1, photo.width, photo.height), pixel=self.pixel), None, None, (), True)

    def _rescaled(self) -> None:
        self.layers.show_photo(self.pixel)
        self._glass.refresh()

    def _show_pointer(self, pointer: Point | None) -> None:
        before, self._pointer = self._pointer, pointer
        if before != pointer and (self._bench.marking.tool is not Tool.BOX or self._bench.marking.stroke):
            self._glass.refresh()

    def _paint(self, painter: QPainter) -> None:
        bench, marking, picture = self._bench, self._bench.marking, self._bench.workspace.loading.picture
        if not bench.session.photo:
            return
        if bench.layers.visible:
            self._paint_evidence(painter)
        if box := marking.box:
            stroke(
                painter, QPolygonF([self.position_of((x, y)) for x, y in box.corners[[0, 1, 2, 3, 0]]]), "white", 1.5
            )
        if marking.edge:
            self._paint_edge(painter, [*marking.edge, self._pointer or marking.edge[-1]])
        if bench.points.pixel:
            paint_marker(painter, self.position_of(bench.points.pixel), "?", theme.TEXT)
        self._paint_keys(painter)
        if marking.tool is not Tool.BOX and not marking.locked and picture and self._pointer:
            paint_loupe(painter, picture.full, self._pointer, self.position_of(self._pointer), self.pixel)

    def _paint_evidence(self, painter: QPainter) -> None:
        bench, marking, rows = self._bench, self._bench.marking, self._bench.points.rows[:MOST_MARKERS]
        pixels = self.layers.shown_at(np.array([row.pair.pixel for row in rows]).reshape(-1, 2))
        for index, (row, pixel) in enumerate(zip(rows, pixels, strict=True)):
            place = marking.stroke[1] if marking.stroke and marking.held == index else tuple(pixel)
            paint_marker(painter, self.position_of(place), str(index + 1), CHECK_COLOUR if row.check else PAIR_COLOUR)
        for line in bench.evidence.lines:
            if line is bench.evidence.selected:
                self._paint_edge(painter, self.layers.shown_at(np.array(line.pixels)).tolist())
        if (target := bench.evidence.target) and not bench.undistorted:
            painter.setPen(QColor("white"))
            for clicks, colour in ((target.prompt.include, theme.GOOD), (target.prompt.exclude, theme.BAD)):
                painter.setBrush(QColor(colour))
                for click in clicks:
                    painter.drawEllipse(self.position_of(click), 4, 4)

    def _paint_edge(self, painter: QPainter, pixels: list[Point]) -> None:
        places = [self.position_of(pixel) for pixel in pixels]
        stroke(painter, QPolygonF(places), EDGE_COLOUR, 2.2)
        painter.setBrush(QColor(theme.TEXT))
        for place in places:
            painter.drawEllipse(place, 3, 3)

    def _paint_keys(self, painter: QPainter) -> None:
        keys: list[tuple[str, float, Callable[[QRectF], None], str]] = []
        if scale := self.layers.magnification:
            error = round_below(60 * self.pixel / scale)

            def bar(area: QRectF) -> None:
                painter.fillRect(area.adjusted(0, 4, 0, -4), QColor(RESIDUAL_COLOUR))

            keys.append((f"Residuals ×{scale:g}", error * scale / self.pixel, bar, f"{error:g} px"))
        if ends := self.layers.error_range:

            def ramp(area: QRectF) -> None:
                gradient: QLinearGradient = ERROR_COLOURS.getGradient(area.topLeft(), area.topRight())
                painter.fillRect(area, gradient)

            low, high = (f"{float(f'{end:.2g}'):g}" for end in ends)
            keys.append((f"Expected error  {low}", 90, ramp, f"{high} px"))
        if self._bench.undistorted:
            keys.append(("Undistorted", 0, lambda area: None, ""))
        for index, key in enumerate(keys):
            _paint_key(painter, QPointF(8, self.viewport().height() - (index + 1) * (KEY_HEIGHT + 4) - 2), *key)


def _paint_key(
    painter: QPainter, corner: QPointF, before: str, width: float, sample: Callable[[QRectF], None], after: str
) -> None:
    start = painter.fontMetrics().horizontalAdvance(before) + 16
    end = width + painter.fontMetrics().horizontalAdvance(after) + 16 if after else 0
    plate = QRectF(corner.x(), corner.y(), start + end, KEY_HEIGHT)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(17, 19, 24, 215))
    painter.drawRoundedRect(plate, 5, 5)
    sample(QRectF(corner.x() + start, corner.y() + 7, width, 10))
    painter.setPen(QColor(theme.TEXT))
    for text, side in ((before, Qt.AlignmentFlag.AlignLeft), (after, Qt.AlignmentFlag.AlignRight)):
        painter.drawText(plate.adjusted(8, 0, -8, 0), side | Qt.AlignmentFlag.AlignVCenter, text)
