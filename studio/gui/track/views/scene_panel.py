"""The 3D view of what a layer has found."""

import numpy as np
from PySide6.QtGui import QAction, QPainter

from studio.geometry.arrays import Floats
from studio.gui import scene, theme
from studio.gui.remembered import Remembered
from studio.gui.stage import UNMOVED, Point
from studio.gui.state.session import Session
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.layer import Findings, Picking, SceneLayer
from studio.gui.views.scene_pane import ScenePane

UP = scene.Up(1, -1)
BEHIND = np.array([0.32, 0, -1])
"""Off the camera's axis, which brings the view nearer to it than a framing's usual angle."""
FRUSTUM_SHARE = 0.22
"""Of the distance to what is found. It is short, so that the photo that it carries hides little."""


class ScenePanel(ScenePane):
    def __init__(self, session: Session, layer: SceneLayer, reset_view: QAction, up: scene.Up, behind: Floats) -> None:
        self._layer, self._shown = layer, Remembered()
        super().__init__(session, Picking(self._pick), reset_view, up, behind)
        # A caption that changed its height would frame the view again.
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing())

    def refresh(self) -> None:
        raise NotImplementedError

    def show_selected(self) -> None:
        if (points := self._layer.selected_points) is not None:
            self._look_at(points + 0.5 * (points - points.mean(0)))

    def _paint(self, painter: QPainter) -> None:
        if self._scene:
            self._layer.paint(painter, self._scene.viewpoint.project)

    def _pick(self, place: Point) -> None:
        self._layer.pick(place, self.to_screen)


class CameraScene(ScenePanel):
    """In the camera's frame."""

    def __init__(self, reel: Reel, findings: Findings, layer: SceneLayer, reset_view: QAction) -> None:
        super().__init__(reel.session, layer, reset_view, UP, BEHIND)
        self._reel, self._findings, self._reach = reel, findings, 0.1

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
