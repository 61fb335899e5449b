"""What is drawn over the photo, in its pixels or in those of the undistorted view."""

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsPathItem

from studio.calibration.arrows import arrows, magnification
from studio.calibration.guides import ground_grid
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.gui.calibrate import drawings
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.solving import Result
from studio.gui.remembered import Remembered
from studio.gui.state.pictures import Picture
from studio.gui.theme import AXIS_COLOURS
from studio.gui.views.sheets import PhotoSheet, image_in, path_in, place, polylines

OUTLINE_COLOUR, GRID_COLOUR, EDGE_COLOUR = "#2fd3c6", "#8fc0ffc0", "#c792ff"
RESIDUAL_COLOUR, CHECK_COLOUR = "#ff4fa3", "#ff8c5a"
ERROR_COLOURS = pg.colormap.get("viridis")
MAP_SIDE = 96
MOST_ARROWS = 150
"""For each object. More would hide it."""


class CalibrationLayers:
    def __init__(self, bench: Bench, view: pg.ViewBox) -> None:
        self._bench, self._view, self._shown = bench, view, Remembered()
        self._photo, self._errors = PhotoSheet(view), image_in(view, 1)
        self._errors.setOpacity(0.62)
        self._preview: Picture | None = None
        self._grid_shade = self._path(2, pg.mkPen(0, 0, 0, 45, width=2.6))
        self._grid = self._path(2, pg.mkPen(GRID_COLOUR, width=1))
        self._halo = self._path(3, pg.mkPen(0, 0, 0, 130, width=3.5))
        self._outline = self._path(3, pg.mkPen(OUTLINE_COLOUR, width=1.8))
        self._axes = [self._path(4, pg.mkPen(colour, width=2.5)) for colour in AXIS_COLOURS]
        self._boxes = self._path(4, pg.mkPen(255, 255, 255, 190, width=1, style=Qt.PenStyle.DashLine))
        self._edges = self._path(4, pg.mkPen(EDGE_COLOUR, width=1.5))
        self._arrows = [self._path(5, pg.mkPen(colour, width=1.6)) for colour in (RESIDUAL_COLOUR, CHECK_COLOUR)]
        self.magnification: float | None = None
        """Of the arrows on show."""
        self.error_range: tuple[float, float] | None = None
        """In pixels, at the two ends of `ERROR_COLOURS`, while the map is on show."""

    def show_photo(self, pixel: float) -> None:
        undistorted = self._bench.undistorted
        if self._shown.changed("preview", id(undistorted)):
            self._preview = Picture.of(undistorted[0]) if undistorted else None
        self._photo.show(self._preview or self._bench.workspace.loading.picture, pixel)

    def refresh(self) -> None:
        bench, layers, result = self._bench, self._bench.layers, self._bench.solving.result
        targets = bench.evidence.targets
        state = result, id(bench.undistorted), dict(vars(layers)), bench.evidence.items, [*map(bench.shape_of, targets)]
        if not self._shown.changed("layers", *state):
            return
        on = {name: result if layers.visible and value else None for name, value in vars(layers).items()}
        self._draw(self._grid, ground_grid(on["grid"].calibration, on["grid"].index) if on["grid"] else [])
        self._grid_shade.setPath(self._grid.path())
        self._show_objects(on["outline"])
        self._show_residuals(on["residuals"])
        self._show_errors(on["error_map"])
        marked = layers.visible and not bench.undistorted
        boxes = [target.prompt.box.corners[[0, 1, 2, 3, 0]] for target in targets if target.prompt.box]
        self._draw(self._boxes, boxes if marked else [])
        self._draw(self._edges, [np.array(line.pixels) for line in bench.evidence.lines] if layers.visible else [])

    def shown_at(self, pixels: Floats) -> Floats:
        """Where pixels (n, 2) of the photo are in the picture on show."""
        undistorted, result = self._bench.undistorted, self._bench.solving.result
        if not (undistorted and result):
            return pixels
        known = np.isfinite(pixels).all(-1, keepdims=True)
        moved = undistorted[1].project(result.calibration.camera.rays(np.where(known, pixels, 0)))
        return np.where(known, moved, np.nan)

    def _show_objects(self, result: Result | None) -> None:
        outlines: list[Floats] = []
        axes: list[list[Floats]] = [[], [], []]
        if result:
            camera, targets = result.calibration.camera, self._bench.evidence.targets
            meshes = {id(result.targets.get(each.id)): self._bench.shape_of(each) for each in targets if each.mesh_id}
            for fit in result.photo.targets:
                pose, shape = fit.stance.camera_from_frame, meshes.get(id(fit))
                if shape and (sketch := shape.sketch(camera, pose)):
                    outlines += [np.concatenate([line, line[:1]]) for line in sketch.outline]
                else:
                    outlines += drawings.through_lens(pose.apply(drawings.box_ends(fit)), camera)
                for lines, ends in zip(axes, drawings.axis_ends(fit), strict=True):
                    lines += drawings.through_lens(pose.apply(ends), camera)
        self._draw(self._outline, outlines)
        self._halo.setPath(self._outline.path())
        for item, lines in zip(self._axes, axes, strict=True):
            self._draw(item, lines)

    def _show_residuals(self, result: Result | None) -> None:
        fits = result.photo.targets if result else ()
        used = [*(fit.residuals for fit in fits), *([result.photo.lines] if result else [])]
        scale = magnification(used, result.calibration.camera.width) if result else 1
        self.magnification = scale if fits else None
        for item, group in zip(self._arrows, (used, [fit.checks for fit in fits]), strict=True):
            lines = []
            for each in (each for each in group if each.pixels):
                few = slice(None, None, -(-len(each.pixels) // MOST_ARROWS))
                lines.append(arrows(self.shown_at(np.array(each.pixels[few])), np.array(each.errors[few]) * scale))
            item.setPath(polylines(lines, closed=False))

    def _show_errors(self, result: Result | None) -> None:
        self._errors.clear()
        self.error_range = None
        if result is None or not result.calibration.error_map:
            return
        camera, undistorted = result.calibration.camera, self._bench.undistorted
        errors = np.log(np.clip(np.nan_to_num(result.calibration.error_map, nan=1e4), 1e-3, 1e4))
        low, high = errors.min(), max(errors.max(), errors.min() + 0.1)
        self.error_range = float(np.exp(low)), float(np.exp(high))
        view = undistorted[1] if undistorted else camera
        shares = cv2.resize(((errors - low) / (high - low)).astype(np.float32), (MAP_SIDE, MAP_SIDE))
        if undistorted:
            sources = camera.resized(MAP_SIDE, MAP_SIDE).warp_from(view.resized(MAP_SIDE, MAP_SIDE), np.eye(3))
            shares = cv2.remap(shares, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        place(self._errors, ERROR_COLOURS.map(shares, mode="byte"), Box(-0.5, -0.5, view.width, view.height))

    def _draw(self, item: QGraphicsPathItem, lines: list[Floats]) -> None:
        broken = [np.vstack([line, [np.nan, np.nan]]) for line in lines]
        item.setPath(polylines([self.shown_at(np.concatenate(broken))] if lines else [], closed=False))

    def _path(self, height: float, pen: object) -> QGraphicsPathItem:
        item = path_in(self._view, height)
        item.setPen(pg.mkPen(pen))
        return item
