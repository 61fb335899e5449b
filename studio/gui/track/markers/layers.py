"""Markers drawn over the photo, and in 3D."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtGui import QColor, QPainter

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.pose import Pose
from studio.gui import scene
from studio.gui.shapes import Surface
from studio.gui.stage import Point
from studio.gui.theme import AXIS_COLOURS
from studio.gui.track.markers.state import Markers
from studio.gui.track.views.layer import Scenery, ToScreen
from studio.gui.track.views.painting import paint_lines, paint_tag
from studio.gui.views.scene_canvas import Lines, axis_lines
from studio.markers.dictionaries import Dictionary
from studio.markers.drawing import marker_colour, wireframe
from studio.markers.result import Marker, MarkerPose

AXIS_LENGTH = 0.8
"""In sides of the marker."""
FAINT = 0.5
REACH = 8
"""How far outside a marker, in screen pixels, a click still selects it."""
PRINT_SIDE = 256


def colour_of(marker: Marker) -> str:
    return QColor(*marker_colour(marker.id)).name()


@lru_cache(maxsize=256)
def printed(dictionary: Dictionary, marker_id: int, margin: int = 0) -> Pixels:
    """Grey and square: the pattern, with `margin` half cells of paper around it."""
    halves = np.pad(dictionary.pattern(marker_id).repeat(2, 0).repeat(2, 1), margin, constant_values=True)
    grey = np.where(halves, 235, 48).astype(np.uint8)
    return cv2.resize(grey, (PRINT_SIDE, PRINT_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)


class _Layer:
    """What both views do alike: outline the selected marker, label them all, and select by a click."""

    def __init__(self, markers: Markers) -> None:
        self._markers = markers

    @property
    def subject(self) -> object:
        markers = self._markers
        return markers.reading, markers.selected, markers.lack, markers.absence

    @property
    def selected_points(self) -> Floats | None:
        return self.outline(self._markers.selected) if self._markers.selected else None

    def outline(self, marker: Marker) -> Floats | None:
        raise NotImplementedError

    def paint(self, painter: QPainter, to_screen: ToScreen) -> None:
        for marker, outline in self._outlines(to_screen):
            selected = marker is self._markers.selected
            if selected:
                paint_lines(painter, [np.vstack([outline, outline[:1]])], colour_of(marker), 2.4)
            paint_tag(painter, str(marker.id), colour_of(marker), outline, selected)

    def pick(self, place: Point, to_screen: ToScreen) -> None:
        depths = {
            marker: cv2.pointPolygonTest(outline.astype(np.float32), place, True)
            for marker, outline in self._outlines(to_screen)
        }
        if depths and max(depths.values()) > -REACH:
            self._markers.select(max(depths, key=depths.__getitem__))

    def _outlines(self, to_screen: ToScreen) -> Iterator[tuple[Marker, Floats]]:
        for marker in self._markers.found:
            if (outline := self.outline(marker)) is not None and np.isfinite(seen := to_screen(outline)).all():
                yield marker, seen


class PhotoLayer(_Layer):
    def outline(self, marker: Marker) -> Floats:
        return marker.outline

    def paint(self, painter: QPainter, to_screen: ToScreen) -> None:
        for marker in self._markers.found:
            paint_lines(painter, [to_screen(line) for line in wireframe(marker)], colour_of(marker), 1, shadow=False)
        super().paint(painter, to_screen)
        selected, camera, side = self._markers.selected, self._markers.camera[0], self._markers.sought.side
        if selected and selected.pose and camera and side:
            for pose, opacity in _poses(selected.pose):
                painter.setOpacity(opacity)
                for ends, colour in zip(pose.apply(scene.axis_ends(AXIS_LENGTH * side)), AXIS_COLOURS, strict=True):
                    if (ends[:, 2] > 0).all():
                        paint_lines(painter, [to_screen(camera.project(ends))], colour, 2.2, dashed=opacity < 1)


class SpaceLayer(_Layer):
    def outline(self, marker: Marker) -> Floats | None:
        if (pose := marker.pose) is None:
            return None
        return pose.camera_from_marker.apply(np.concatenate([np.rot90(pose.surface, k)[0, :-1] for k in range(4)]))

    def compose(self) -> Scenery:
        markers, side = self._markers, self._markers.sought.side or 0
        lines: list[Lines] = []
        surfaces, twins = [], False
        for marker in markers.found:
            if marker.pose and (outline := self.outline(marker)) is not None:
                texture = np.dstack([printed(markers.sought.dictionary, marker.id)] * 3)
                surfaces.append(_paper(marker.pose, texture))
                lines.append((_loop(outline), colour_of(marker), 1))
                for pose, opacity in _poses(marker.pose):
                    lines += axis_lines(pose.apply(scene.axis_ends(AXIS_LENGTH * side)), opacity**1.5)
                if marker.pose.twin:
                    square = np.pad((scene.SQUARE - 0.5) * side, ((0, 0), (0, 1)))
                    lines.append((_loop(marker.pose.twin.apply(square)), colour_of(marker), FAINT))
                    twins = True
        if lines:
            caption = "Faint: the other pose that fits" if twins else "Drag to turn the view. Z goes to the marker."
        else:
            caption = (markers.player.footage and markers.lack) or "Markers with a pose appear here."
        return Scenery(lines, surfaces, caption)


def _poses(pose: MarkerPose) -> list[tuple[Pose, float]]:
    """With their opacities, the twin first."""
    return [*([(pose.twin, FAINT)] if pose.twin else []), (pose.camera_from_marker, 1)]


def _loop(points: Floats) -> Floats:
    return np.roll(points.repeat(2, axis=0), -1, axis=0)


def _paper(pose: MarkerPose, texture: Pixels) -> Surface:
    """Two triangles to a cell, shaded by their slope so that the bend shows."""
    cells = len(pose.surface) - 1
    nodes = (np.indices((cells, cells)).reshape(2, -1).T[:, None] + scene.SQUARE[scene.QUAD]).reshape(-1, 2)
    across, down = nodes.T
    normals = np.cross(*np.gradient(pose.surface, axis=(0, 1)))[down, across]
    light = 0.3 + 0.7 * np.abs(normals @ [0.36, 0.48, 0.8]) / np.linalg.norm(normals, axis=1)
    colours = np.column_stack([light, light, light, np.ones_like(light)])
    return Surface(pose.camera_from_marker.apply(pose.surface[down, across]), colours, nodes / cells, texture)
