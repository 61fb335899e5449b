"""The tools that act on the photo and in the 3D view, and the gesture in progress."""

from collections.abc import Callable
from enum import Enum
from functools import partial

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.box import Box
from studio.gui.stage import SLACK, Point, Stage, dragged_box, in_photo, overlap
from studio.gui.state.labelling import Labelling
from studio.gui.state.moving import Moving
from studio.gui.state.pairing import Pairing
from studio.gui.state.session import Session
from studio.project.masks import PackedMask
from studio.runtime.errors import StudioError
from studio.segmentation.manual import fill_polygon, paint_stroke

SMALLEST_BOX = 3
"""In photo pixels."""
SAME_OBJECT = 0.2
"""A box that overlaps the selected label less than this, as intersection over union, marks another copy."""


class Tool(Enum):
    SELECT = "select"
    BRUSH = "brush"
    ERASER = "eraser"
    POLYGON = "polygon"
    MOVE = "move"
    PAIR = "pair"


class Drawing:
    """Points are in the pixels of the view's stage, which is None for a photo with no camera.

    A gesture changes nothing in the project until it ends.
    """

    def __init__(self, session: Session, labelling: Labelling) -> None:
        self._session, self._labelling = session, labelling
        self.moving, self.pairing = Moving(session, labelling), Pairing(session, labelling)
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
        """The box being dragged."""
        photo = self._session.photo
        if self.tool is not Tool.SELECT or not photo or not self.points or self._near(self.points[0], self.points[-1]):
            return None
        return dragged_box(self.points[0], self.points[-1], photo.width, photo.height)

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.abandon()

    def resize_brush(self, factor: float) -> None:
        self.brush_size = min(max(self.brush_size * factor, 2), 120)
        self._session.changed()

    def abandon(self) -> None:
        self.points = []
        self.moving.abandon()
        self.pairing.abandon()
        self._session.changed()

    def press(self, point: Point, stage: Stage | None) -> bool:
        """Returns whether the tool takes the drag that follows. If not, a view may use it, or call `tap`."""
        if self.tool is Tool.MOVE:
            return stage is not None and self.moving.grab(point, stage)
        if self.tool is Tool.PAIR:
            return stage is not None and self.pairing.grab(point, stage)
        if stage and not stage.is_photo:
            return False
        if self.tool is not Tool.POLYGON:
            self.points = [point]
        elif len(self.points) > 2 and self._near(point, self.points[0]):
            self.close_polygon(include=True)
        else:
            self.points.append(point)
        return True

    def drag(self, point: Point) -> None:
        if self.tool is Tool.MOVE:
            self.moving.drag(point)
        elif self.tool is Tool.PAIR:
            self.pairing.drag(point)
        elif self.points and self.tool is not Tool.POLYGON:
            self.points.append(point)

    def release(self, stage: Stage | None) -> None:
        if self.tool is Tool.MOVE:
            self.moving.release()
        elif self.tool is Tool.PAIR:
            self.pairing.release()
        elif self.tool is not Tool.POLYGON and self.points:
            self._finish(stage)

    def tap(self, point: Point, stage: Stage | None) -> None:
        """A left click that `press` did not take."""
        if stage is None:
            raise StudioError("Set the photo's camera first.")
        if self.tool is Tool.PAIR and self.pairing.pick(point, stage):
            return
        if not self._select(point, stage) and self.tool is Tool.MOVE and stage.is_photo and not stage.selected:
            self.moving.place(point, stage)

    def right_click(self, point: Point, stage: Stage | None) -> None:
        if self.tool is Tool.PAIR and stage:
            self.pairing.dismiss(point, stage)
        elif stage and not stage.is_photo:
            return
        elif self.tool is Tool.POLYGON:
            self.close_polygon(include=False)
        elif self.tool is Tool.SELECT:
            self._click(point, include=False)

    def close_polygon(self, include: bool) -> None:
        if self.tool is Tool.POLYGON and len(self.points) > 2:
            points, self.points = self.points, []
            self._redraw("draw polygon", np.array(points), partial(fill_polygon, value=include))

    def _finish(self, stage: Stage | None) -> None:
        box, points, self.points = self.box, self.points, []
        label = self._session.label
        if self.tool is not Tool.SELECT:
            stroke = partial(paint_stroke, radius=self.radius, value=self.tool is Tool.BRUSH)
            self._redraw("paint" if self.tool is Tool.BRUSH else "erase", np.array(points), stroke)
        elif box is not None:
            if min(box.width, box.height) >= SMALLEST_BOX:
                self._labelling.draw_box(box, fresh=self._lies_elsewhere(box, stage))
        elif not (stage and self._select(points[0], stage)):
            # A click that was meant to select must not wipe a pose that has no mask to mend.
            kept = bool(label and (label.accepted or (label.camera_from_object and not label.mask)))
            if not (kept and stage and stage.hit(points[0], stage.selected)):
                self._click(points[0], include=True, fresh=kept)

    def _select(self, point: Point, stage: Stage) -> bool:
        """Selects the label under the point, and tells whether that is another one."""
        placed = stage.object_at(point)
        if placed is None or placed is stage.selected or placed.label is None:
            return False
        self._session.select_object(self._session.document.meshes[placed.label.mesh_id], placed.label)
        return True

    def _lies_elsewhere(self, box: Box, stage: Stage | None) -> bool:
        label = self._session.label
        if not label or not (label.camera_from_object or self._labelling.is_working_on(label)):
            return False
        places = [label.prompt.box, label.mask and label.mask.box]
        if stage and stage.selected:
            sketch = stage.selected.shape.sketch(stage.viewpoint.camera, stage.selected.camera_from_object)
            places.append(sketch.box if sketch else None)
        return all(overlap(box, place) < SAME_OBJECT for place in places if place)

    def _click(self, point: Point, include: bool, fresh: bool = False) -> None:
        photo = self._session.photo
        if photo and in_photo(point, photo.width, photo.height):
            self._labelling.click(point, include, fresh=fresh)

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
