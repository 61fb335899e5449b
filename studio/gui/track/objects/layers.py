"""Objects drawn over the frame, and the pointer's work there."""

from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.gui import scene, theme
from studio.gui.stage import Point, dragged_box
from studio.gui.theme import AXIS_COLOURS
from studio.gui.track.objects.card import Card
from studio.gui.track.objects.state import LETTERS, Objects
from studio.gui.track.views.layer import Picking, ToScreen
from studio.gui.track.views.painting import paint_lines, paint_tag
from studio.gui.views.marks import PAIR_COLOUR, as_image, paint_marker
from studio.scanning.maps import Tracked

REACH = 10
"""How far from a point, in screen pixels, a click still picks it."""
BENDS = np.linspace(0, 1, 9)[:, None]
"""Where a line is projected, so that it follows the lens."""


def axes_of(card: Card) -> Floats:
    return scene.axis_ends(0.4 * card.extent.max())


def paint_picks(painter: QPainter, places: Floats) -> None:
    """`places` (n, 2) are on the screen."""
    if len(places) > 1:
        paint_lines(painter, [places[:2]], PAIR_COLOUR, 1.4)
    for letter, place in zip(LETTERS, places, strict=False):
        if np.isfinite(place).all():
            paint_marker(painter, QPointF(*place), letter, PAIR_COLOUR)


class Boxing(Picking):
    """While the object is being chosen, a drag draws its box. Otherwise it moves the view."""

    def __init__(self, objects: Objects, picked: Callable[[Point], None]) -> None:
        super().__init__(picked)
        self._objects, self._scanner = objects, objects.scanner
        self._start: Point = (0, 0)

    def press(self, point: Point, stage: object) -> bool:
        self._start = point
        return self._scanner.choosing and not self._scanner.running

    def drag(self, point: Point) -> None:
        if self._scanner.choosing and (picture := self._objects.player.picture):
            height, width = picture.full.shape[:2]
            self._scanner.dragged = dragged_box(self._start, point, width, height)
            self._objects.session.changed()

    def release(self, stage: object) -> None:
        self._scanner.release(self._start)


class PhotoLayer:
    def __init__(self, objects: Objects) -> None:
        self._objects, self._scanner = objects, objects.scanner

    @property
    def subject(self) -> object:
        objects, scanner = self._objects, self._scanner
        choice = scanner.choosing, scanner.candidates, scanner.box, scanner.dragged
        return objects.version, objects.picking, objects.picks, objects.models.chosen, choice

    @property
    def selected_points(self) -> Floats | None:
        tracked = self._objects.tracked
        return tracked.pixels if tracked else None

    def paint(self, painter: QPainter, to_screen: ToScreen) -> None:
        objects, scanner, shown = self._objects, self._scanner, self._objects.player.shown
        seen = None if shown is None else scanner.seen.get(shown)
        if seen and (scanner.running or scanner.choosing or not objects.sighting):
            _paint_box(painter, seen.box, to_screen, theme.ACCENT, 2)
            paint_lines(painter, [to_screen(np.vstack([line, line[:1]])) for line in seen.outline], theme.GOOD, 1.5)
        if scanner.choosing and not scanner.running:
            self._paint_choice(painter, to_screen)
        elif objects.sighting and not scanner.running:
            for tracked in sorted(objects.sighting.found, key=lambda each: -each.camera_from_object.translation[2]):
                self._paint_object(painter, to_screen, objects.sighting.camera, tracked)

    def pick(self, place: Point, to_screen: ToScreen) -> None:
        objects = self._objects
        if objects.picking and (tracked := objects.tracked) and objects.selected:
            # Only matched points are offered: the others may be on the far side.
            distances = np.linalg.norm(to_screen(tracked.pixels) - place, axis=1)
            if distances.min() < REACH:
                offsets = objects.selected.points - tracked.points[distances.argmin()]
                objects.pick(int(np.linalg.norm(offsets, axis=1).argmin()))
        elif objects.sighting and objects.sighting.found:
            hulls = {
                each.name: cv2.convexHull(to_screen(each.pixels).astype(np.float32)) for each in objects.sighting.found
            }
            depths = {name: cv2.pointPolygonTest(hull, place, True) for name, hull in hulls.items()}
            if max(depths.values()) > -3 * REACH:
                objects.shelf.select(max(depths, key=depths.__getitem__))

    def _paint_choice(self, painter: QPainter, to_screen: ToScreen) -> None:
        scanner = self._scanner
        first = self._objects.player.shown == scanner.frames.start
        for box in scanner.candidates if first else ():
            _paint_box(painter, box, to_screen, PAIR_COLOUR, 1.4)
        if chosen := scanner.dragged or (scanner.box if first else None):
            _paint_box(painter, chosen, to_screen, theme.ACCENT, 2.4)
            paint_tag(painter, "To scan", theme.ACCENT, to_screen(chosen.corners[:2].mean(0)[None]), True)

    def _paint_object(self, painter: QPainter, to_screen: ToScreen, camera: Camera, tracked: Tracked) -> None:
        objects, pose = self._objects, tracked.camera_from_object
        card, colour, selected = (
            objects.run.cards[tracked.name],
            objects.colour_of(tracked.name),
            tracked is objects.tracked,
        )

        def seen(points: Floats) -> Floats:
            in_camera = pose.apply(points)
            return np.where(in_camera[:, 2:] > 0, to_screen(camera.project(in_camera)), np.nan)

        def lines(ends: Floats) -> list[Floats]:
            return [seen(start + BENDS * (end - start)) for start, end in ends.reshape(-1, 2, 3)]

        paint_lines(painter, lines(card.corners[scene.CUBE_EDGES]), colour, 2 if selected else 1.2)
        if selected:
            for ends, axis_colour in zip(axes_of(card), AXIS_COLOURS, strict=True):
                paint_lines(painter, lines(ends), axis_colour, 2)
        if selected and objects.picking:
            painter.setPen(PAIR_COLOUR)
            for place in to_screen(tracked.pixels):
                painter.drawEllipse(QPointF(*place), 1.5, 1.5)
        elif sketch := objects.models.sketch(card.bounds, camera, pose):
            (left, top), _, (right, bottom), _ = to_screen(sketch.box.corners)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(left, top, right - left, bottom - top), as_image(sketch.pixels))
        corners = seen(card.corners)
        if len(corners := corners[np.isfinite(corners).all(1)]):
            below = np.array([[corners[:, 0].mean(), corners[:, 1].max() + 26]])
            paint_tag(painter, tracked.name, colour, below, selected)
        if selected and objects.picked:
            paint_picks(painter, seen(np.array(objects.picked)))


def _paint_box(painter: QPainter, box: Box, to_screen: ToScreen, colour: str, width: float) -> None:
    paint_lines(painter, [to_screen(box.corners[[0, 1, 2, 3, 0]])], colour, width)
