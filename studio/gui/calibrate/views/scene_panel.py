"""The 3D view: the photo's objects, the camera, and the region in which the camera may really be."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QAction, QPainter

from studio.calibration.arrows import round_below
from studio.calibration.result import TargetFit
from studio.geometry.arrays import Floats
from studio.gui import scene, theme
from studio.gui.calibrate import drawings
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.marking import Tool
from studio.gui.calibrate.state.solving import Result
from studio.gui.calibrate.views.layers import CHECK_COLOUR, OUTLINE_COLOUR
from studio.gui.calibrate.views.photo_view import MOST_MARKERS
from studio.gui.remembered import Remembered
from studio.gui.shapes import Shape, Surface
from studio.gui.stage import UNMOVED, Placed, Stage
from studio.gui.views.marks import PAIR_COLOUR, paint_marker
from studio.gui.views.scene_canvas import Lines, axis_lines
from studio.gui.views.scene_pane import ScenePane

SMALLEST_ELLIPSOID = 0.12
"""As a share of the camera's distance. One that is much smaller is enlarged, or it could not be seen."""


class ScenePanel(ScenePane):
    """The scene's frame is the selected object's. An object is shown alone while points are picked on it."""

    def __init__(self, bench: Bench, reset_view: QAction) -> None:
        self._bench, self._shown = bench, Remembered()
        self._alone: Shape | None = None
        super().__init__(bench.session, bench.marking, reset_view, scene.Up(), np.ones(3))

    def refresh(self) -> None:
        bench, result, fit = self._bench, self._bench.solving.result, self._bench.fit
        target, shape = bench.evidence.target, bench.shape_of(bench.evidence.target)
        posed = result and target and target.id in result.targets
        self._alone = shape if bench.marking.tool is Tool.POINTS or not posed else None
        subject = self._alone or (result and result.record.id, result and result.index, id(fit))
        shapes = [bench.shape_of(each) for each in bench.evidence.targets]
        if self._scene and self._shown.changed("drawn", subject, shapes, bench.workspace.loading.picture):
            lines, surfaces = self._compose(result, fit)
            # A board may lie in the floor's plane.
            self._lay_floor(self._points, sunk=0.1)
            self._draw(lines, surfaces)
        if self._shown.changed("framed", subject):
            self.frame_all()
        if self._shown.changed("markers", bench.points.rows, bench.points.picked):
            self._glass.refresh()

    def stage(self) -> Stage | None:
        if self._scene is None:
            return None
        return Stage(
            self._scene.viewpoint, self._alone, Placed(None, self._alone, UNMOVED) if self._alone else None, (), False
        )

    def _compose(self, result: Result | None, fit: TargetFit | None) -> tuple[list[Lines], list[Surface]]:
        self._up, self._behind = scene.Up(), np.array([1, -0.4, 1])
        if shape := self._alone:
            self.caption.setText("Drag to turn it. With the points tool (K), click to pick a point.")
            self._points = shape.centre + (scene.CUBE - 0.5) * shape.extent * 1.15
            return axis_lines(scene.axis_ends(shape.radius * 1.3)), list(shape.surfaces)
        if result is None or fit is None:
            self.caption.setText("The camera appears here once it is calibrated.")
            self._points = (scene.CUBE - 0.5) * [1, 1, 0]
            return [], []
        pose, position, camera = fit.stance.camera_from_frame, np.array(fit.stance.position), result.calibration.camera
        self._up, self._behind = scene.Up.in_photo(pose), position - np.mean(fit.bounds, axis=0)
        distance = float(np.linalg.norm(self._behind))
        lines, surfaces, spans = self._objects(result, fit)
        frustum = scene.frustum_corners(camera, pose, scene.FRUSTUM_SHARE * distance)
        lines += [*axis_lines(drawings.axis_ends(fit)), (scene.frustum_lines(frustum), theme.TEXT, 0.9)]
        for other in (
            photo.targets[0] for photo in result.calibration.photos if photo.targets and photo is not result.photo
        ):
            if (other.name, other.bounds) == (fit.name, fit.bounds):
                corners = scene.frustum_corners(camera, other.stance.camera_from_frame, 0.15 * distance)
                lines.append((scene.frustum_lines(corners), theme.MUTED, 0.55))
                spans += [corners] if np.linalg.norm(corners[4] - np.mean(fit.bounds, axis=0)) < 1.3 * distance else []
        axes = drawings.ellipsoid_axes(fit.stance)
        longest = max(float(np.linalg.norm(axes, axis=1).max()), 1e-12)
        scale = round_below(float(np.clip(SMALLEST_ELLIPSOID * distance / longest, 1, 1000)))
        region = drawings.ellipsoid_ends(position, axes * scale)
        lines.append((region, theme.WARNING, 0.9))
        if picture := self._bench.workspace.loading.picture:
            surfaces.append(scene.photo_surface(frustum, picture.thumbnail))
        self._points = np.vstack([*spans, frustum, position + np.clip(region - position, -distance, distance)])
        enlarged = f", drawn {scale:g} times as large" if scale > 1 else ""
        self.caption.setText(f"Amber: where the camera is, with 95% chance{enlarged}")
        return lines, surfaces

    def _objects(self, result: Result, fit: TargetFit) -> tuple[list[Lines], list[Surface], list[Floats]]:
        """Their lines and surfaces, and points that span them."""
        records = {id(result.targets.get(target.id)): target for target in self._bench.evidence.targets}
        lines: list[Lines] = []
        surfaces, spans = [], []
        for each in result.photo.targets:
            moved = fit.stance.camera_from_frame.inverse() @ each.stance.camera_from_frame
            record = records.get(id(each))
            spans.append(moved.apply(drawings.box_ends(each)))
            if shape := self._bench.shape_of(record):
                surfaces += [surface.moved(moved) for surface in shape.surfaces]
            elif record and record.board:
                surfaces.append(drawings.board_surface(record.board).moved(moved))
                spans.append(surfaces[-1].corners)
            else:
                lines.append((spans[-1], OUTLINE_COLOUR, 0.6))
        return lines, surfaces, spans

    def _paint(self, painter: QPainter) -> None:
        points, result = self._bench.points, self._bench.solving.result
        in_frame = self._alone or (result and points.target and points.target.id in result.targets)
        if not (self._scene and in_frame):
            return
        marks = [
            (row.pair.point_in_object, str(number), CHECK_COLOUR if row.check else PAIR_COLOUR)
            for number, row in enumerate(points.rows[:MOST_MARKERS], 1)
        ]
        viewpoint = self._scene.viewpoint
        for point, text, colour in marks + ([(points.picked, "?", theme.TEXT)] if points.picked else []):
            if np.isfinite(place := viewpoint.project(np.array(point))).all():
                paint_marker(painter, QPointF(*place), text, colour)
