"""The report's maps: the floor from above, with x to the right and y up the page. Lengths on paper are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Flowable

from studio.coverage.colours import OCCUPIED, UNKNOWN, Colour
from studio.coverage.coverage import Coverage
from studio.coverage.layout import PlacedCamera
from studio.coverage.space import Cell
from studio.coverage.summary import FloorMap
from studio.formats.document import INK, MUTED, RULE, WHITE, Style, paint
from studio.formats.plan import Drawing
from studio.geometry.arrays import Floats, Pixels

NO_REQUIREMENT: Colour = (248, 244, 230)
NO_FLOOR: Colour = (150, 156, 166)
PIXELS_PER_POINT = 3.5
TICKS, KEY, BADGE = Style(6, colour=MUTED), Style(7.5), Style(6.5, True, WHITE, 0.5)
ROW = 12
BADGE_RADIUS, WEDGE_RADIUS = 5.8, 21


@dataclass(frozen=True, eq=False)
class Ground:
    """What all of a report's maps share."""

    coverage: Coverage
    plan: FloorMap
    drawing: Drawing | None
    """With its scale."""

    @cached_property
    def indices(self) -> np.ndarray:
        return self.plan.indices

    @cached_property
    def backdrop(self) -> Pixels:
        """[x, y, 3]: a cut through the venue at the height that is judged."""
        space, floored = self.coverage.space, np.isfinite(self.coverage.space.floor)
        level = np.where(floored, self.plan.level, int(np.median(self.plan.level[floored])) if floored.any() else 0)
        cells = space.cut(level)
        colours = np.full((*floored.shape, 3), 255, np.uint8)
        colours[floored] = UNKNOWN
        colours[cells == Cell.FREE] = NO_FLOOR
        colours[floored & (cells == Cell.FREE)] = NO_REQUIREMENT
        colours[cells == Cell.OCCUPIED] = OCCUPIED
        colours[self.plan.zone >= 0] = WHITE
        return colours

    @cached_property
    def key(self) -> list[tuple[str, Colour]]:
        """For those of the backdrop's colours that show."""
        named = [("Walls and obstacles", OCCUPIED), ("Low obstacle or no floor", NO_FLOOR)]
        named += [("Not scanned", UNKNOWN), ("No requirement", NO_REQUIREMENT)]
        return [(text, colour) for text, colour in named if (self.backdrop == colour).all(-1).any()]

    @cached_property
    def bounds(self) -> Floats:
        """(2, 2): the lowest and highest x and y shown. A camera that is far from the venue is left out."""
        space = self.coverage.space
        shown = np.argwhere((self.backdrop != 255).any(-1) | (self.plan.zone >= 0))
        shown = shown if len(shown) else np.array([(0, 0), space.floor.shape])
        box = np.array([shown.min(0), shown.max(0) + 1]) * space.size + space.origin[:2]
        side = np.ptp(box, axis=0).max()
        places = (placed.venue_from_camera.translation[:2] for placed in self.coverage.cameras)
        box = np.vstack([box, *(place for place in places if np.abs(place - box.mean(0)).max() < side)])
        return np.array([box.min(0) - 0.035 * side, box.max(0) + 0.035 * side])

    def picture(self, colours: Pixels, width: float, inked: bool) -> Pixels:
        """Of `bounds`, so many points wide, with a colour (n, 3) for each of `indices`."""
        space, cells = self.coverage.space, self.backdrop.copy()
        cells[*self.indices.T[:2]] = colours
        extent = np.ptp(self.bounds, axis=0)
        size = np.maximum(np.rint(extent / extent[0] * width * PIXELS_PER_POINT), 1).astype(int)
        corners = np.array([space.origin[:2], space.origin[:2] + np.array(cells.shape[:2]) * space.size])
        picture = self._laid(np.ascontiguousarray(cells.swapaxes(0, 1)[::-1]), corners, size)
        if inked and self.drawing is not None and self.drawing.scale:
            grey = cv2.cvtColor(self.drawing.pixels, cv2.COLOR_RGB2GRAY)
            ink = self._laid(grey, np.array(self.drawing.bounds) * self.drawing.scale, size, cv2.INTER_LINEAR)
            picture = (picture * (0.35 + 0.65 / 255 * ink[..., None])).astype(np.uint8)
        return picture

    def _laid(self, pixels: Pixels, corners: Floats, size: np.ndarray, sampling: int = cv2.INTER_NEAREST) -> Pixels:
        """A picture that spans `corners` (2, 2), as it lies in one of `size` that spans `bounds`."""
        step, extent = np.ptp(self.bounds, axis=0) / size, np.ptp(corners, axis=0)
        if (extent / step < pixels.shape[1::-1]).all():
            smaller = np.ceil(extent / step).astype(int).tolist()
            pixels = np.asarray(cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA), np.uint8)
        scale = extent / pixels.shape[1::-1] / step
        shift = np.array([corners[0, 0] - self.bounds[0, 0], self.bounds[1, 1] - corners[1, 1]]) / step
        matrix = np.column_stack([np.diag(scale), shift + scale / 2 - 0.5])
        return np.asarray(cv2.warpAffine(pixels, matrix, size.tolist(), flags=sampling, borderValue=WHITE), np.uint8)


class PlanMap(Flowable):
    """With `only`, a small map of that one camera, with no axes, zones or drawing."""

    def __init__(
        self,
        ground: Ground,
        colours: Pixels,
        key: Sequence[tuple[str, Colour]],
        tallest: float,
        marks: Sequence[tuple[str, Sequence[float]]] = (),
        only: int | None = None,
    ) -> None:
        super().__init__()
        self.ground, self.colours, self.tallest, self.marks, self.only = ground, colours, tallest, marks, only
        self.key = [*key, *(ground.key if only is None else ())]

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        bounds, full = self.ground.bounds, self.only is None
        extent, gutter = np.ptp(bounds, axis=0), full * (max(TICKS.width(f"{y:.1f}") for y in bounds[:, 1]) + 4)
        self.scale = min((width - gutter) / extent[0], self.tallest / extent[1])
        self.paper = extent * self.scale
        self.entries: list[tuple[float, int]] = []
        x, row = 0.0, 0
        for text, _colour in self.key:
            if x and x + KEY.width(text) + 11 > width - full * 110:
                x, row = 0, row + 1
            self.entries.append((x, row))
            x += KEY.width(text) + 22
        self.foot = (row + 1) * ROW
        self.corner = np.array([gutter + full * (width - gutter - self.paper[0]) / 2, self.foot + (18 if full else 4)])
        self.width, self.height = width, self.corner[1] + self.paper[1] + full * 4
        return self.width, self.height

    def draw(self) -> None:
        page, full = self.canv, self.only is None
        picture = self.ground.picture(self.colours, self.paper[0], full)
        page.drawImage(ImageReader(Image.fromarray(picture)), *self.corner, *self.paper)
        self._pen(RULE, 0.5)
        page.rect(*self.corner, *self.paper)
        self._draw_key()
        if full:
            self._draw_axes()
            self._draw_scale_bar()
        frame = page.beginPath()
        frame.rect(*self.corner, *self.paper)
        page.clipPath(frame, stroke=0)
        cameras = [each for each in enumerate(self.ground.coverage.cameras) if full or each[0] == self.only]
        for _, placed in cameras:
            self._draw_wedge(placed)
        if full:
            self._draw_zones()
        for text, place in self.marks:
            self._draw_tag(text, *self._at(place))
        self._draw_badges(cameras)

    def _at(self, place: Any) -> Floats:
        return self.corner + (np.asarray(place)[..., :2] - self.ground.bounds[0]) * self.scale

    def _pen(self, colour: Colour, width: float) -> None:
        self.canv.setStrokeColor(paint(colour))
        self.canv.setLineWidth(width)

    def _draw_key(self) -> None:
        for (text, colour), (x, row) in zip(self.key, self.entries, strict=True):
            y = self.foot - (row + 1) * ROW + 3
            self.canv.setFillColor(paint(colour))
            self.canv.rect(x, y - 1, 7.5, 7.5, fill=1)
            KEY.draw(self.canv, x + 11, y, KEY.cut(text, self.width - x))

    def _draw_axes(self) -> None:
        step, (left, bottom) = _round_length(75 / self.scale), self.corner
        for axis, (low, high) in enumerate(self.ground.bounds.T):
            for tick in range(math.ceil(low / step), math.floor(high / step) + 1):
                at, text = self.corner[axis] + (tick * step - low) * self.scale, f"{tick * step:.12g}"
                if axis:
                    self.canv.line(left - 2.5, at, left, at)
                    TICKS.draw(self.canv, left - 4 - TICKS.width(text), at - 2, text)
                else:
                    self.canv.line(at, bottom - 2.5, at, bottom)
                    TICKS.draw(self.canv, at - TICKS.width(text) / 2, bottom - 9, text)

    def _draw_scale_bar(self) -> None:
        metres = _round_length(75 / self.scale)
        text, length, y = f"{metres:g} m", metres * self.scale, self.foot - ROW + 3
        left = self.width - KEY.width(text) - 4 - length
        self._pen(INK, 0.5)
        for index in range(5):
            self.canv.setFillColor(paint(WHITE if index % 2 else INK))
            self.canv.rect(left + index * length / 5, y + 1, length / 5, 3, fill=1)
        KEY.draw(self.canv, left + length + 4, y, text)

    def _draw_zones(self) -> None:
        zones = [(zone.name, self._at(zone.outline)) for zone in self.ground.coverage.goals.zones if zone.outline]
        for _, corners in zones:
            outline = self.canv.beginPath()
            outline.moveTo(*corners[0])
            for corner in corners[1:]:
                outline.lineTo(*corner)
            outline.close()
            # White under the dashes keeps them clear on every colour.
            for colour, dashes in ((WHITE, []), (INK, [3, 2])):
                self._pen(colour, 1)
                self.canv.setDash(dashes)
                self.canv.drawPath(outline)
        self.canv.setDash([])
        for name, corners in zones:
            corners = corners.clip(self.corner, self.corner + self.paper)
            low, high = corners.min(0), corners.max(0)
            top = corners[corners[:, 1] > high[1] - 1, 0].mean()
            self._draw_tag(Style(6.5, True).cut(name, max(high[0] - low[0], 70)), top, high[1] - 7)

    def _draw_tag(self, text: str, x: float, y: float) -> None:
        style = Style(6.5, True, align=0.5)
        width = style.width(text) + 5
        x = float(np.clip(x, self.corner[0] + width / 2, self.corner[0] + self.paper[0] - width / 2))
        self._pen(INK, 0.4)
        self.canv.setFillColor(paint(WHITE))
        self.canv.roundRect(x - width / 2, y - 4.7, width, 9.4, 1.5, fill=1)
        style.draw(self.canv, x, y - 2.3, text)

    def _draw_wedge(self, placed: PlacedCamera) -> None:
        """Its field of view, or a ring if it looks nearly straight down or up."""
        forward, centre = placed.venue_from_camera.rotation[:, 2], self._at(placed.venue_from_camera.translation)
        self.canv.saveState()
        self._pen(INK, 0.5)
        self.canv.setFillColor(paint(WHITE), 0.45)
        if abs(forward[2]) > 0.96:
            self.canv.circle(*centre, WEDGE_RADIUS * 0.6, fill=1)
        else:
            pan, across = np.degrees([np.arctan2(forward[1], forward[0]), placed.camera.field_of_view[0]])
            self.canv.wedge(*(centre - WEDGE_RADIUS), *(centre + WEDGE_RADIUS), pan - across / 2, across, fill=1)
        self.canv.restoreState()

    def _draw_badges(self, cameras: Sequence[tuple[int, PlacedCamera]]) -> None:
        """The numbers of cameras that share a place move along their lines of view until they are clear."""
        taken = np.empty((0, 2))
        for index, placed in cameras:
            pose = placed.venue_from_camera
            home, pan = self._at(pose.translation), np.arctan2(pose.rotation[1, 2], pose.rotation[0, 2])
            tries = home + np.arange(0, 40, 2)[:, None] * [np.cos(pan), np.sin(pan)]
            clear = (np.linalg.norm(tries[:, None] - taken, axis=-1) > 2 * BADGE_RADIUS).all(1)
            place = tries[clear.argmax()]
            taken = np.vstack([taken, place])
            self._pen(WHITE, 0.7)
            self.canv.setFillColor(paint(INK))
            self.canv.circle(*place, BADGE_RADIUS, fill=1)
            BADGE.draw(self.canv, place[0], place[1] - 2.3, str(index + 1))


def _round_length(most: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is no more than this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(factor for factor in (1, 2, 5) if factor == 1 or factor * power <= most) * power
