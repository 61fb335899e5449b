"""A 3D view with a floor, a caption and marks, in which a click goes to a tool."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QMouseEvent, QOpenGLContext, QPainter
from PySide6.QtWidgets import QWidget

from studio.calibration.arrows import round_below
from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose
from studio.geometry.voxels import VoxelGrid
from studio.gui import scene, theme
from studio.gui.shapes import Surface
from studio.gui.stage import Stage
from studio.gui.state.session import Session
from studio.gui.views.marks import Glass
from studio.gui.views.pointer import Pointer, Tools
from studio.gui.views.scene_canvas import NO_OPENGL, Lines, SceneCanvas
from studio.gui.widgets import STRETCH, column, frame, header, placeholder, row, tool_button


class ScenePane(QWidget):
    """`up` points up on screen, and the scene is first seen from the side `behind` (3,)."""

    def __init__(self, session: Session, tools: Tools, reset_view: QAction, up: scene.Up, behind: Floats) -> None:
        super().__init__()
        self._up, self._behind = up, behind
        self._points = self._framed = (scene.CUBE - 0.5) * (np.arange(3) != up.axis)
        self._floor = scene.grid_lines(VoxelGrid(0.2), self._points, up)[0]
        self._scene = SceneCanvas() if QOpenGLContext().create() else None
        self.canvas = self._scene.canvas.native if self._scene else placeholder(NO_OPENGL)
        self.caption = placeholder("")
        self.caption.setMargin(0)
        below = frame("canvas", row(self.caption, margins=(8, 7)))
        layout = column(header("3D", STRETCH, tool_button(reset_view)), self.canvas, below, spacing=0)
        layout.setStretchFactor(self.canvas, 1)
        self.setLayout(layout)
        self._tools = Pointer(session, tools, self.stage, lambda place: (place.x(), place.y()))
        self._glass = Glass(self.canvas, self._paint)
        if self._scene:
            self._scene.place(Pose.from_rotation(up.view_from_object))
            self.canvas.installEventFilter(self)
            self._scene.on_movement(lambda: self._look_at(self._framed), self._glass.refresh)

    def stage(self) -> Stage | None:
        return None

    def frame_all(self) -> None:
        self._look_at(self._points)

    def to_screen(self, points: Floats) -> Floats:
        assert self._scene
        return self._scene.viewpoint.project(points)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return isinstance(event, QMouseEvent) and self._tools.handle(event)

    def _paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _lay_floor(self, points: Floats, sunk: float = 0) -> None:
        """Under `points` (n, 3), and a further `sunk` squares down."""
        size = round_below(float(np.ptp(points, axis=0).max()) / 6)
        self._floor = (
            scene.grid_lines(VoxelGrid(size), points, self._up)[0] - sunk * size * self._up.view_from_object[2]
        )

    def _draw(self, lines: Sequence[Lines], surfaces: Sequence[Surface]) -> None:
        if self._scene:
            self._scene.draw([(self._floor, theme.FAINT, 0.4), *lines], surfaces)
            self._glass.refresh()

    def _look_at(self, points: Floats) -> None:
        self._framed = points
        if self._scene:
            turn = self._up.view_from_object
            self._scene.place(Pose.from_rotation(turn))
            self._scene.look_at(points @ turn.T, turn @ self._behind)
            self._glass.refresh()
