"""The tools that act on the photo, and the gesture in progress."""

from collections.abc import Callable
from enum import Enum
from functools import partial

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.box import Box
from studio.gui.state.labelling import Labelling
from studio.gui.state.session import Session
from studio.project.masks import PackedMask
from studio.segmentation.manual import fill_polygon, paint_stroke

Point = tuple[float, float]
SLACK = 5
"""How far, in screen pixels, the pointer may move during a click."""
SMALLEST_BOX = 3
"""In photo pixels."""


class Tool(Enum):
    SELECT = "select"
    BRUSH = "brush"
    ERASER = "eraser"
    POLYGON = "polygon"


class Drawing:
    """Points are in photo pixels. A gesture changes nothing in the project until it ends."""

    def __init__(self, session: Session, labelling: Labelling) -> None:
        self._session, self._labelling = session, labelling
        self.tool = Tool.SELECT
        self.points: list[Point] = []
        self.brush_size = 12.0
        """The brush's radius in screen pixels, so that zooming in gives a finer one."""
        self.pixel = 1.0
        """The size of a screen pixel in photo pixels."""

    @property
    def radius(self) -> float:
        return max(self.brush_size * self.pixel, 0.5)

    @property
    def box(self) -> Box | None:
        """The box being dragged, cut to the photo."""
        photo = self._session.photo
        if self.tool is not Tool.SELECT or not photo or not self.points or self._near(self.points[0], self.points[-1]):
            return None
        ends = np.clip([self.points[0], self.points[-1]], -0.5, [photo.width - 0.5, photo.height - 0.5])
        return Box(*ends.min(0).tolist(), *np.ptp(ends, axis=0).tolist())

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.abandon()

    def resize_brush(self, factor: float) -> None:
        self.brush_size = min(max(self.brush_size * factor, 2), 120)
        self._session.changed()

    def abandon(self) -> None:
        self.points = []
        self._session.changed()

    def press(self, point: Point) -> None:
        if self.tool is not Tool.POLYGON:
            self.points = [point]
        elif len(self.points) > 2 and self._near(point, self.points[0]):
            self.close_polygon(include=True)
        else:
            self.points.append(point)

    def drag(self, point: Point) -> None:
        if self.points and self.tool is not Tool.POLYGON:
            self.points.append(point)

    def release(self) -> None:
        if self.tool is Tool.POLYGON or not self.points:
            return
        box, points, self.points = self.box, self.points, []
        if self.tool is not Tool.SELECT:
            stroke = partial(paint_stroke, radius=self.radius, value=self.tool is Tool.BRUSH)
            self._redraw("paint" if self.tool is Tool.BRUSH else "erase", np.array(points), stroke)
        elif box is None:
            self._click(points[0], include=True)
        elif min(box.width, box.height) >= SMALLEST_BOX:
            self._labelling.draw_box(box)

    def right_click(self, point: Point) -> None:
        if self.tool is Tool.POLYGON:
            self.close_polygon(include=False)
        elif self.tool is Tool.SELECT:
            self._click(point, include=False)

    def close_polygon(self, include: bool) -> None:
        if self.tool is Tool.POLYGON and len(self.points) > 2:
            points, self.points = self.points, []
            self._redraw("draw polygon", np.array(points), partial(fill_polygon, value=include))

    def _click(self, point: Point, include: bool) -> None:
        photo = self._session.photo
        if photo and -0.5 <= point[0] < photo.width - 0.5 and -0.5 <= point[1] < photo.height - 0.5:
            self._labelling.click(point, include)

    def _near(self, first: Point, second: Point) -> bool:
        return bool(np.hypot(*np.subtract(first, second)) <= SLACK * self.pixel)

    def _redraw(self, title: str, points: Floats, draw: Callable[[Mask, Floats], Mask]) -> None:
        """Works on the rectangle that holds the mask and the points, since a whole photo can take too long."""
        photo, label = self._session.photo, self._session.label
        if photo is None:
            return
        mask = label.mask if label else None
        reach = np.concatenate([points - self.radius, points + self.radius, *([mask.box.corners] if mask else [])])
        size = [photo.width, photo.height]
        left, top = np.clip(np.floor(reach.min(0)), 0, size).astype(int).tolist()
        right, bottom = np.clip(np.ceil(reach.max(0)) + 1, 0, size).astype(int).tolist()
        width, height = right - left, bottom - top
        if width and height:
            before = mask.unpack(width, height, left, top) if mask else np.zeros((height, width), bool)
            after = PackedMask.pack(draw(before, points - [left, top]), left, top)
            if after != mask:
                self._labelling.set_mask(title, after)
