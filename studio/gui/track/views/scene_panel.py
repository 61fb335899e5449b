"""The 3D view of what a layer has found."""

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
from studio.gui.stage import UNMOVED, Point
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.layer import Findings, Picking, SceneLayer
from studio.gui.views.marks import Glass
from studio.gui.views.pointer import Pointer
from studio.gui.views.scene_canvas import NO_OPENGL, Lines, SceneCanvas
from studio.gui.widgets import STRETCH, Remembered, column, frame, header, placeholder, row, tool_button

UP = scene.Up(1, -1)
BEHIND = np.array([0.32, 0, -1])
"""Off the camera's axis, which brings the view nearer to it than a framing's usual angle."""
FRUSTUM_SHARE = 0.22
"""Of the distance to what is found. It is short, so that the photo that it carries hides little."""


class ScenePanel(QWidget):
    def __init__(self, reel: Reel, layer: SceneLayer, reset_view: QAction, up: scene.Up, behind: Floats) -> None:
        """`behind` (3,) is the side of the scene that it is first seen from."""
        super().__init__()
        self._reel, self._layer, self._shown, self._up, self._behind = reel, layer, Remembered(), up, behind
        self._points = self._framed = (scene.CUBE - 0.5) * (np.arange(3) != up.axis)
        self._floor = scene.grid_lines(VoxelGrid(0.2), self._points, up)[0]
        self._scene = SceneCanvas() if QOpenGLContext().create() else None
        self.canvas = self._scene.canvas.native if self._scene else placeholder(NO_OPENGL)
        self.caption = placeholder("")
        self.caption.setMargin(0)
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        below = frame("canvas", row(self.caption, margins=(8, 5)))
        layout = column(header("3D", STRETCH, tool_button(reset_view)), self.canvas, below, spacing=0)
        layout.setStretchFactor(self.canvas, 1)
        self.setLayout(layout)
        self._tools = Pointer(reel.session, Picking(self._pick), lambda: None, lambda place: (place.x(), place.y()))
        self._glass = Glass(self.canvas, self._paint)
        if self._scene:
            self._scene.place(Pose.from_rotation(up.view_from_object))
            self.canvas.installEventFilter(self)
            self._scene.on_movement(lambda: self._look_at(self._framed), self._glass.refresh)

    def refresh(self) -> None:
        raise NotImplementedError

    def frame_all(self) -> None:
        self._look_at(self._points)

    def show_selected(self) -> None:
        if (points := self._layer.selected_points) is not None:
            self._look_at(points + 0.5 * (points - points.mean(0)))

    def to_screen(self, points: Floats) -> Floats:
        assert self._scene
        return self._scene.viewpoint.project(points)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return isinstance(event, QMouseEvent) and self._tools.handle(event)

    def _lay_floor(self, points: Floats) -> None:
        size = round_below(float(np.ptp(points, axis=0).max()) / 6)
        self._floor = scene.grid_lines(VoxelGrid(size), points, self._up)[0]

    def _draw(self, lines: Sequence[Lines], surfaces: Sequence[Surface]) -> None:
        if self._scene:
            self._scene.draw([(self._floor, theme.FAINT, 0.4), *lines], surfaces)
            self._glass.refresh()

    def _look_at(self, points: Floats) -> None:
        self._framed = points
        if self._scene:
            turn = self._up.view_from_object
            self._scene.look_at(points @ turn.T, turn @ self._behind)
            self._glass.refresh()

    def _paint(self, painter: QPainter) -> None:
        if self._scene:
            self._layer.paint(painter, self._scene.viewpoint.project)

    def _pick(self, place: Point) -> None:
        self._layer.pick(place, self.to_screen)


class CameraScene(ScenePanel):
    """In the camera's frame."""

    def __init__(self, reel: Reel, findings: Findings, layer: SceneLayer, reset_view: QAction) -> None:
        super().__init__(reel, layer, reset_view, UP, BEHIND)
        self._findings, self._reach = findings, 0.1

    def refresh(self) -> None:
        player, camera = self._reel.player, self._findings.camera[0]
        if not (self._scene and self._shown.changed("drawn", self._layer.subject, player.picture, camera)):
            return
        lines, surfaces, caption = self._layer.compose()
        self.caption.setText(caption)
        if camera and lines:
            found = np.vstack([ends for ends, _, _ in lines])
            # The view holds still through a video, so that movement shows.
            still = player.footage and player.footage.is_video
            fresh = self._shown.changed("framed", player.footage, camera, None if still else player.picture)
            distance = float(np.linalg.norm(found, axis=1).mean())
            if fresh := fresh or not 0.4 < FRUSTUM_SHARE * distance / self._reach < 2.5:
                self._reach = FRUSTUM_SHARE * distance
            self._points = np.vstack([found, scene.frustum_corners(camera, UNMOVED, self._reach)])
            if fresh:
                self._lay_floor(self._points)
                self.frame_all()
        if camera and player.picture:
            frustum = scene.frustum_corners(camera, UNMOVED, self._reach)
            lines = [*lines, (scene.frustum_lines(frustum), theme.TEXT, 0.9)]
            surfaces = [*surfaces, scene.photo_surface(frustum, player.picture.thumbnail)]
        self._draw(lines, surfaces)
