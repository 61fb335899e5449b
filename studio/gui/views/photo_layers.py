"""Everything that is drawn in the photo view, in photo pixels."""

from functools import lru_cache
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from studio.geometry.box import Box
from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.shapes import Shape, shrunk
from studio.gui.stage import Point
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.gui.views.handles import placed_objects
from studio.gui.views.sheets import PhotoSheet, image_in, path_in, place, polylines
from studio.project.records import Label

MASK_SIDE = 1200
MASK_OPACITY = 0.4
OTHER_MASK_OPACITY = 0.25
_sketch = lru_cache(maxsize=64)(Shape.sketch)


class PhotoLayers:
    def __init__(self, workspace: Workspace, view: pg.ViewBox) -> None:
        self._workspace, self._view, self._shown = workspace, view, Remembered()
        self._photo, self._render, self._difference = PhotoSheet(view), image_in(view, 2), image_in(view, 3)
        self._masks: list[pg.ImageItem] = []
        self._others: list[QGraphicsPathItem] = []
        self.object_box: Box | None = None
        """Around the selected object at its pose."""
        self._halo, self._outline, self._box, self._gesture, self._cursor = (path_in(view) for _ in range(5))
        self._halo.setPen(pg.mkPen(0, 0, 0, 130, width=3.5))
        self._box.setPen(pg.mkPen(255, 255, 255, 170, width=1, style=Qt.PenStyle.DashLine))
        self._cursor.setPen(pg.mkPen("w", width=1))
        self._clicks = pg.ScatterPlotItem(size=10, pen=pg.mkPen("w", width=1.5))
        self._clicks.setZValue(5)
        view.addItem(self._clicks)

    def refresh(self) -> None:
        self.show_photo()
        self._show_masks()
        self._show_others()
        self._show_pose()
        self._show_prompt()

    def show_photo(self) -> None:
        self._photo.show(self._workspace.loading.picture, self._workspace.drawing.pixel)

    def show_gesture(self, pointer: Point | None) -> None:
        drawing, mesh = self._workspace.drawing, self._workspace.session.mesh
        points, path, ring, pen = drawing.points, QPainterPath(), QPainterPath(), pg.mkPen("w", width=1.5)
        if drawing.box:
            path.addRect(QRectF(*drawing.box))
        elif drawing.tool is Tool.POLYGON and points:
            path = polylines([np.array([*points, pointer or points[-1]])], closed=False)
            path.addEllipse(pg.Point(points[0]), 4 * drawing.pixel, 4 * drawing.pixel)
        elif drawing.tool in (Tool.BRUSH, Tool.ERASER):
            colour = QColor(mesh.colour if mesh and drawing.tool is Tool.BRUSH else theme.CANVAS)
            colour.setAlphaF(0.55)
            pen = QPen(colour, 2 * drawing.radius, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            if points:
                # A line of no length would not be drawn.
                path = polylines([np.array([*points, np.add(points[-1], 1e-3)])], closed=False)
            if pointer:
                ring.addEllipse(pg.Point(pointer), drawing.radius, drawing.radius)
        self._gesture.setPen(pen)
        self._gesture.setPath(path)
        self._cursor.setPath(ring)

    def _show_masks(self) -> None:
        session, overlays = self._workspace.session, self._workspace.overlays
        labels, selected = session.labels, session.label
        self._masks += [image_in(self._view, 1) for _ in range(len(labels) - len(self._masks))]
        for index, item in enumerate(self._masks):
            label = labels[index] if index < len(labels) else None
            if label and label is not selected and label.camera_from_object:
                label = None
            if self._shown.changed(f"mask {index}", label and (label.mask, label.mesh_id)):
                self._draw_mask(item, label)
            item.setOpacity(MASK_OPACITY if label is selected else OTHER_MASK_OPACITY)
            item.setVisible(overlays.visible and overlays.mask)

    def _draw_mask(self, item: pg.ImageItem, label: Label | None) -> None:
        item.clear()
        if label and label.mask:
            colour = QColor(self._workspace.session.document.meshes[label.mesh_id].colour)
            tints = np.full((256, 4), [colour.red(), colour.green(), colour.blue(), 0], np.uint8)
            tints[:, 3] = np.arange(256)
            item.setLookupTable(tints)
            place(item, shrunk(label.mask.crop().view(np.uint8) * np.uint8(255), MASK_SIDE), label.mask.box)

    def _show_others(self) -> None:
        session, overlays = self._workspace.session, self._workspace.overlays
        others = placed_objects(self._workspace)[1]
        self._others += [path_in(self._view, 3.5) for _ in range(len(others) - len(self._others))]
        for item, placed in zip_longest(self._others, others):
            item.setVisible(placed is not None and overlays.visible and overlays.outline)
            if placed and placed.label and session.camera:
                colour, accepted = session.document.meshes[placed.label.mesh_id].colour, placed.label.accepted
                seen = placed.shape, session.camera.camera, placed.camera_from_object
                if self._shown.changed(f"other {id(item)}", seen, colour, accepted):
                    sketch = _sketch(*seen)
                    item.setPath(polylines(sketch.outline if sketch else [], closed=True))
                    item.setPen(pg.mkPen(colour, width=1.4, dash=None if accepted else [3, 2.5]))

    def _show_pose(self) -> None:
        """The sketch stands in for the worker's render while the pose moves, and until that render comes."""
        workspace, session = self._workspace, self._workspace.session
        shape, overlays, pose = workspace.loading.shape, workspace.overlays, workspace.pose
        rendered = None if workspace.labelling.live_pose(session.label) else workspace.loading.rendered
        colour = session.mesh.colour if session.mesh else "w"
        if self._shown.changed("pose", rendered, shape, session.camera, pose, colour):
            sketch = None
            self._render.clear()
            self._difference.clear()
            if rendered:
                place(self._render, rendered.render, rendered.box)
                place(self._difference, rendered.difference, rendered.box)
            elif shape and session.camera and pose and (sketch := shape.sketch(session.camera.camera, pose)):
                place(self._render, sketch.pixels, sketch.box)
            drawn = rendered or sketch
            self.object_box = drawn.box if drawn else None
            path = polylines(drawn.outline if drawn else [], closed=True)
            self._halo.setPath(path)
            self._outline.setPath(path)
            self._outline.setPen(pg.mkPen(colour, width=1.8))
        self._render.setOpacity(overlays.opacity)
        self._render.setVisible(overlays.visible and overlays.render)
        self._difference.setVisible(overlays.visible and overlays.difference)
        for item in (self._halo, self._outline):
            item.setVisible(overlays.visible and overlays.outline)

    def _show_prompt(self) -> None:
        label = self._workspace.session.label
        prompt = label.prompt if label and self._workspace.overlays.visible else None
        if self._shown.changed("prompt", prompt):
            self._box.setPath(polylines([prompt.box.corners] if prompt and prompt.box else [], closed=True))
            clicks = [(prompt.include, theme.GOOD), (prompt.exclude, theme.BAD)] if prompt else []
            self._clicks.setData([{"pos": point, "brush": colour} for points, colour in clicks for point in points])
