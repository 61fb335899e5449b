"""The tools that mark evidence in the photo and in the 3D view, and the gesture in progress."""

from dataclasses import replace
from enum import Enum

import numpy as np

from studio.geometry.box import Box
from studio.gui.calibrate.state.evidence import Evidence, is_solid
from studio.gui.calibrate.state.points import Points
from studio.gui.stage import Point, Stage, dragged_box, in_photo, overlap
from studio.gui.state.drawing import SAME_OBJECT, SMALLEST_BOX
from studio.gui.state.pairing import MARKER_REACH, on_stage
from studio.gui.state.session import Session
from studio.project.records import LineRecord, TargetRecord
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt

FEW_VERTICES = 2000
"""On a mesh with no more than these, vertices are corners worth snapping to."""


class Tool(Enum):
    BOX = "box"
    POINTS = "points"
    EDGE = "edge"


class Marking:
    """A gesture changes nothing in the project until it ends."""

    def __init__(self, session: Session, evidence: Evidence, points: Points) -> None:
        self._session, self._evidence, self._points = session, evidence, points
        self.tool = Tool.BOX
        self.locked = False
        """While the picture on show is not the photo itself."""
        self.edge: list[Point] = []
        self.held: int | None = None
        """The row of the point that is being dragged."""
        self.stroke: tuple[Point, Point] | None = None
        """Where the drag began and where it is."""

    @property
    def box(self) -> Box | None:
        return dragged_box(*self.stroke, *self._size) if self.stroke and self.tool is Tool.BOX else None

    def choose(self, tool: Tool) -> None:
        self.abandon()
        self.tool = tool

    def abandon(self) -> None:
        self.edge, self.held, self.stroke = [], None, None
        self._points.abandon()
        self._session.changed()

    def press(self, point: Point, stage: Stage | None) -> bool:
        if stage is None or not stage.is_photo or self.locked:
            return False
        self.held = self._point_at(point, stage) if self.tool is Tool.POINTS else None
        if self.held is not None or (self.tool is Tool.BOX and self._boxed()):
            self.stroke = point, point
        return self.stroke is not None

    def drag(self, point: Point) -> None:
        if self.stroke:
            self.stroke = self.stroke[0], point

    def release(self, stage: Stage | None) -> None:
        box, stroke, held = self.box, self.stroke, self.held
        self.stroke = self.held = None
        if stroke is None or stage is None:
            return
        if stage.is_click(*stroke):
            if held is None:
                self._prompt(stroke[0], include=True)
        elif held is not None:
            self._points.move(held, stroke[1])
        elif box and min(box.width, box.height) >= SMALLEST_BOX and (target := self._boxed()):
            if target.prompt.box and overlap(box, target.prompt.box) < SAME_OBJECT:
                target = TargetRecord(target.photo_id, mesh_id=target.mesh_id, sides=target.sides)
            self._evidence.save("draw box", replace(target, prompt=Prompt(box)))

    def tap(self, point: Point, stage: Stage | None) -> None:
        if stage and not stage.is_photo:
            if self.tool is Tool.POINTS:
                self._pick(point, stage)
        elif self.locked:
            raise StudioError("Evidence is marked in the photo as it was taken. U switches the undistorted view off.")
        elif in_photo(point, *self._size) and self.tool is Tool.POINTS:
            self._points.offer(pixel=point)
        elif in_photo(point, *self._size) and self.tool is Tool.EDGE:
            if not (stage and self.edge and stage.is_click(self.edge[-1], point)):
                self.edge.append(point)
            elif len(self.edge) > 1:
                self.finish_edge()
            self._session.changed()

    def right_click(self, point: Point, stage: Stage | None) -> None:
        if stage is None or not stage.is_photo or self.locked:
            return
        if self.tool is Tool.BOX:
            self._prompt(point, include=False)
        elif self.tool is Tool.EDGE:
            self.finish_edge()
        elif (index := self._point_at(point, stage)) is not None:
            self._points.remove(index)
        else:
            self.abandon()

    def finish_edge(self) -> None:
        pixels = tuple(self.edge)
        self.abandon()
        if len(pixels) > 1:
            self._evidence.save("add straight edge", LineRecord(self._evidence.photo.id, pixels))

    def _boxed(self) -> TargetRecord | None:
        """What a dragged box would mark: the selected mesh or box, or else a new copy of the project's mesh."""
        if (target := self._evidence.target) and is_solid(target):
            return target
        mesh = self._session.mesh
        return TargetRecord(self._evidence.photo.id, mesh_id=mesh.id) if mesh else None

    def _prompt(self, point: Point, include: bool) -> None:
        """Only inside the object's box, so that a stray click does not change its mask."""
        target = self._evidence.target
        if target and (box := target.prompt.box) and ((box.corners[0] <= point) & (point <= box.corners[2])).all():
            prompt = target.prompt
            if include:
                prompt = replace(prompt, include=(*prompt.include, point))
            else:
                prompt = replace(prompt, exclude=(*prompt.exclude, point))
            self._evidence.save("click", replace(target, prompt=prompt))

    def _pick(self, point: Point, stage: Stage) -> None:
        if stage.selected is None:
            return
        shape, hit = stage.selected.shape, stage.hit(point, stage.selected)
        found = hit.point_in_object.round(6) if hit else None
        if len(shape.vertices) <= FEW_VERTICES:
            gaps = np.linalg.norm(on_stage(shape.vertices, stage) - point, axis=1)
            if found is not None:
                gaps[np.linalg.norm(shape.vertices - found, axis=1) > 0.25 * shape.radius] = np.inf
            if (gaps < MARKER_REACH).any():
                found = shape.vertices[np.nanargmin(gaps)].astype(float).round(7)
        if found is not None:
            x, y, z = found.tolist()
            self._points.offer(picked=(x, y, z))

    def _point_at(self, point: Point, stage: Stage) -> int | None:
        gaps = [float(np.hypot(*np.subtract(row.pair.pixel, point))) for row in self._points.rows]
        return gaps.index(min(gaps)) if gaps and min(gaps) < MARKER_REACH * stage.viewpoint.pixel else None

    @property
    def _size(self) -> tuple[int, int]:
        return self._evidence.photo.width, self._evidence.photo.height
