"""What is painted over both views at the screen's scale: the gizmo, the point pairs and the loupe."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from studio.geometry.arrays import Floats
from studio.geometry.pairs import pair_arrays
from studio.gui import theme
from studio.gui.gizmo import Gizmo, Handle
from studio.gui.remembered import Remembered
from studio.gui.stage import Placed, Point, Stage
from studio.gui.state.drawing import Tool
from studio.gui.state.moving import gizmo_on
from studio.gui.state.pairing import on_stage
from studio.gui.state.workspace import Workspace
from studio.gui.theme import AXIS_COLOURS
from studio.gui.views.marks import PAIR_COLOUR, SHADOW, Glass, paint_loupe, paint_marker, stroke

RINGS = dict(zip((Handle.X, Handle.Y, Handle.Z, Handle.ROLL), (*AXIS_COLOURS, theme.TEXT), strict=True))


def placed_objects(workspace: Workspace) -> tuple[Placed | None, tuple[Placed, ...]]:
    """The selected label and the photo's others, as far as their poses and shapes are known."""
    placed, selected = {}, workspace.session.label
    for label in workspace.session.labels:
        pose = workspace.labelling.live_pose(label) or label.camera_from_object
        if pose and (shape := workspace.loading.shape_of(label.mesh_id)):
            placed[label.id] = Placed(label, shape, pose)
    return placed.pop(selected.id if selected else "", None), tuple(placed.values())


class Handles(Glass):
    """`position_of` takes the pixels of its `stage` to the view's."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        stage: Callable[[], Stage | None],
        position_of: Callable[[Point], QPointF],
    ) -> None:
        super().__init__(parent, self._paint_all)
        self._workspace, self._stage, self._position_of = workspace, stage, position_of
        self._shown = Remembered()
        self.pointer: Point | None = None
        self.hide()

    def refresh(self) -> None:
        workspace, drawing = self._workspace, self._workspace.drawing
        wanted = drawing.tool in (Tool.MOVE, Tool.PAIR) or bool(drawing.pairing.pairs)
        stage = self._stage() if wanted else None
        self.setGeometry(self._view.rect())
        self.setVisible(stage is not None and (workspace.overlays.visible or not stage.is_photo or self._aims(stage)))
        if stage:
            seen = stage.viewpoint, stage.selected, self._position_of((0, 0)), self._aims(stage) and self.pointer
            state = drawing.tool, drawing.pairing.pairs, drawing.pairing.picked, self._lit(self._gizmo(stage))
            if self._shown.changed("handles", seen, state):
                self.update()

    def _paint_all(self, painter: QPainter) -> None:
        if (stage := self._stage()) is None:
            return
        if gizmo := self._gizmo(stage):
            self._paint_gizmo(painter, gizmo)
        self._paint_pairs(painter, stage)
        if self._aims(stage) and self.pointer and (picture := self._workspace.loading.picture):
            paint_loupe(painter, picture.full, self.pointer, self._position_of(self.pointer), stage.viewpoint.pixel)

    def _aims(self, stage: Stage) -> bool:
        return stage.is_photo and self._workspace.drawing.pairing.aiming

    def _gizmo(self, stage: Stage) -> Gizmo | None:
        return gizmo_on(stage) if self._workspace.drawing.tool is Tool.MOVE else None

    def _lit(self, gizmo: Gizmo | None) -> Handle | None:
        if held := self._workspace.drawing.moving.held:
            return held.handle
        return gizmo.handle_at(self.pointer) if gizmo and self.pointer else None

    def _polygon(self, points: Floats) -> QPolygonF:
        return QPolygonF([self._position_of((x, y)) for x, y in points.tolist()])

    def _paint_gizmo(self, painter: QPainter, gizmo: Gizmo) -> None:
        lit, held = self._lit(gizmo), self._workspace.drawing.moving.held
        # Only the handle in hand is drawn during a drag, so that the photo stays visible.
        shown = [held.handle] if held and held.pose else list(Handle)
        for handle, colour in RINGS.items():
            if handle in shown:
                width = 3.5 if handle is lit else 1.2 if handle is Handle.ROLL else 2
                stroke(painter, self._polygon(gizmo.ring(handle)), colour, width)
        middle, knob = self._position_of(tuple(gizmo.middle)), self._position_of(tuple(gizmo.depth_knob))
        if Handle.DEPTH in shown:
            stroke(painter, QPolygonF([middle + (knob - middle) * 0.77, knob]), theme.TEXT, 1.2)
            _knob(painter, knob, "arrow-expand", lit is Handle.DEPTH)
        if Handle.MOVE in shown:
            _knob(painter, middle, "cursor-move", lit is Handle.MOVE)

    def _paint_pairs(self, painter: QPainter, stage: Stage) -> None:
        pairing = self._workspace.drawing.pairing
        markers, posed = pairing.markers(stage), on_stage(pair_arrays(pairing.pairs)[0], stage)
        for index, (marker, point) in enumerate(zip(markers, posed, strict=True)):
            if stage.is_photo and np.isfinite(point).all():
                line = self._polygon(np.array([marker, point]))
                stroke(painter, line, theme.BAD, 1.5)
                painter.setBrush(QColor(theme.BAD))
                painter.drawEllipse(line.last(), 1.5, 1.5)
            self._paint_marker(painter, marker, index + 1, PAIR_COLOUR)
        if picked := pairing.picked:
            number = len(label.pairs) + 1 if (label := self._workspace.session.label) else 1
            self._paint_marker(painter, on_stage(np.array([picked]), stage)[0], number, theme.TEXT)

    def _paint_marker(self, painter: QPainter, point: Floats, number: int, colour: str) -> None:
        if not np.isfinite(point).all():
            return
        paint_marker(painter, self._position_of(tuple(point)), str(number), colour)


def _knob(painter: QPainter, place: QPointF, icon: str, lit: bool) -> None:
    painter.setPen(QPen(SHADOW, 1))
    painter.setBrush(QColor(theme.ACCENT if lit else theme.TEXT))
    painter.drawEllipse(place, 9, 9)
    theme.badge(icon, theme.CANVAS).paint(painter, round(place.x()) - 6, round(place.y()) - 6, 12, 12)
