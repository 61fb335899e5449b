"""What the pointer does in either view: select, drag, draw and place."""

from dataclasses import replace

import numpy as np

from studio.coverage.aiming import aimed, aimed_at
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import datasheet_camera
from studio.geometry.arrays import Floats
from studio.gui.stage import SLACK, Point
from studio.gui.state.session import Session
from studio.gui.venue.state.covering import Covering
from studio.gui.venue.state.eyes import Eye, on_level
from studio.gui.venue.state.grips import REACH, Grip, Held, Role, as_outline, grip_at
from studio.gui.venue.state.landmarking import Landmarking
from studio.gui.venue.state.scheme import Drawn, Pick, Scheme, is_closed
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.state.tools import CAMERA, CROP, LANDMARK, MARKER, SCANNED, SELECT, SIGN, Tool, mounting
from studio.runtime.errors import StudioError

PLACERS = LANDMARK, MARKER, SCANNED, SIGN
"""The tools that put one thing down, and then give way to Select."""
FIRST_LENS = datasheet_camera(1920, 1080, np.radians(90))
FIRST_TILT = np.radians(25)
NUDGES = 0.01, 0.05, 0.1, 0.5, 1.0
"""In metres: corners are rounded to the first that is as large as a screen pixel."""


class Sketching:
    def __init__(self, session: Session, scheme: Scheme, covering: Covering, landmarking: Landmarking) -> None:
        self._landmarking = landmarking
        self._session, self._scheme, self._covering = session, scheme, covering
        self.tool = SELECT
        self.corners: list[Floats] = []
        """Those (3,) that have been clicked so far."""
        self._pointer: Floats | None = None
        self._anchor: Floats | None = None
        self._pressed: Point | None = None
        self._dragged = False
        self._held: Held | None = None

    @property
    def trail(self) -> Floats:
        """The line (n, 3) that is being drawn, as far as the pointer."""
        start, end = self._anchor, self._pointer
        if self._dragged and start is not None and end is not None and not self.corners:
            box = [start, [end[0], *start[1:]], end, [start[0], *end[1:]], start]
            return np.array(box if self.tool.fewest > 2 else [start, end])
        return np.reshape([*self.corners, *([end] if end is not None and self.corners else [])], (-1, 3))

    def choose(self, tool: Tool) -> None:
        self._drop_gesture()
        self.tool = tool

    def abandon(self) -> None:
        """Drops the gesture in progress or, if there is none, the tool."""
        if self.tool is not SELECT or self._pressed:
            # The key that does this also cancels the worker's jobs, which was not meant.
            self._covering.resume()
        self.choose(self.tool if self.corners or self._pressed else SELECT)

    def grip_at(self, eye: Eye, pixel: Point) -> tuple[Pick, Grip] | None:
        items = self._scheme.items
        if self.tool is not SELECT:
            own = {CAMERA: PlacedCamera, LANDMARK: Standing}.get(self.tool)
            items = {pick: item for pick, item in items.items() if pick.kind is own}
        return grip_at(items, self._scheme.pick, eye, pixel, self._covering.storey().floor)

    def press(self, eye: Eye, pixel: Point) -> bool:
        """Whether a drag from here is the tool's. Otherwise it moves the view."""
        self._pressed, self._dragged = pixel, False
        if found := self.grip_at(eye, pixel):
            self._scheme.select(found[0])
            self._held = Held(self._scheme.items[found[0]], found[1], pixel)
        elif self.tool is not SELECT:
            self._anchor = self._pointer = self._place(eye, pixel)
        return self._held is not None or self._anchor is not None

    def move(self, eye: Eye, pixel: Point) -> None:
        self._dragged |= self._pressed is not None and bool(np.hypot(*np.subtract(pixel, self._pressed)) > SLACK)
        if held := self._held:
            if self._dragged and (target := held.target(eye, pixel)) is not None:
                reshaping = held.grip.role in (Role.CORNER, Role.MIDDLE)
                item = held.moved_to(self._snapped(eye, target) if reshaping else target)
                if isinstance(item, Standing) and isinstance(held.item, Standing) and held.grip.role is Role.BODY:
                    item = self._landmarking.lowered(item, held.item)
                self._scheme.preview(item)
        elif self.corners or self._anchor is not None:
            self._pointer = self._place(eye, pixel)
            self._session.changed()

    def release(self, eye: Eye, pixel: Point) -> None:
        held, anchor, dragged, trail = self._held, self._anchor, self._dragged and not self.corners, self.trail
        if self._pressed is None:
            return
        end = trail[-1] if dragged and len(trail) else None
        self._held, self._anchor, self._pressed, self._dragged = None, None, None, False
        self._session.changed()
        if held:
            self._scheme.put(held.verb, self._scheme.selected)
        elif anchor is None:
            if not dragged:
                self._scheme.select(None)
                self._covering.probe_along(eye, pixel)
        elif self.tool is CAMERA:
            self._scheme.add(self.new_camera(anchor, end))
        elif self.tool in PLACERS:
            self._put_down(eye, pixel, anchor if end is None else end)
        elif end is not None:
            self.corners = list(trail[:4])
            self.finish()
        elif self.tool is not CROP:
            self._add_corner(trail[-1] if self.corners else anchor)

    def take_back(self, eye: Eye, pixel: Point) -> None:
        """Removes the last clicked corner, or the selected outline's corner under the pointer."""
        item, found = self._scheme.selected, self.grip_at(eye, pixel)
        if self.corners:
            self.remove()
        elif isinstance(item, Drawn) and found:
            role, _, _, corner = found[1]
            if role is Role.CORNER and len(item.outline) > 2 + is_closed(item):
                self._scheme.put("reshape", replace(item, outline=item.outline[:corner] + item.outline[corner + 1 :]))

    def remove(self) -> None:
        """The last clicked corner, or else the selected item."""
        if self.corners:
            self.corners.pop()
            self._session.changed()
        else:
            self._scheme.put("delete", None)

    def finish(self, closed: bool = False) -> None:
        tool, corners = self.tool, np.reshape(self.corners, (-1, 3))
        if len(corners) < tool.fewest:
            return
        self._drop_gesture()
        if np.linalg.matrix_rank(corners[:, :2] - corners[0, :2], 1e-3) < tool.fewest - 1:
            raise StudioError("That outline has no size. Draw it again, or zoom in first.")
        if tool.draw:
            self._scheme.add(tool.draw(as_outline(corners), closed, self._covering.storey(corners.mean(0))))
        elif tool is CROP:
            (left, front), (right, back) = as_outline(np.stack([corners.min(0), corners.max(0)]))
            bottom, top = self._covering.bounds[:, 2].tolist()
            self._scheme.change_venue("crop the venue", crop=((left, front, bottom), (right, back, top)))
            self.tool = SELECT

    def new_camera(self, place: Floats, target: Floats | None = None) -> PlacedCamera:
        """With the lens and range of the selected or else the last camera. With no target it looks to the middle."""
        cameras, middle = self._scheme.cameras, self._covering.bounds.mean(0)
        like = self._scheme.camera or (cameras[-1] if cameras else None)
        position = np.append(place[:2], mounting(self._covering.storey(place)))
        pan = np.arctan2(*(middle - position)[1::-1])
        pose = aimed(position, pan, FIRST_TILT) if target is None else aimed_at(position, target)
        return PlacedCamera("", like.camera if like else FIRST_LENS, pose, like.range if like else None)

    def _put_down(self, eye: Eye, pixel: Point, place: Floats) -> None:
        tool, self.tool = self.tool, SELECT
        if tool is MARKER:
            self._landmarking.place_marker(place)
        elif tool is SIGN:
            self._landmarking.add_sign(place)
        elif tool is SCANNED:
            self._landmarking.place_scanned(eye, pixel, place)
        else:
            self._landmarking.place(eye, pixel, place)

    def _add_corner(self, corner: Floats) -> None:
        """A click on the first corner closes the outline, and a second click on the last ends it."""
        if len(self.corners) > 2 and np.array_equal(corner, self.corners[0]):
            self.finish(closed=True)
        elif self.corners and np.array_equal(corner, self.corners[-1]):
            self.finish()
        else:
            self.corners.append(corner)

    def _place(self, eye: Eye, pixel: Point) -> Floats | None:
        if (point := on_level(eye, pixel, self._covering.storey().floor)) is None:
            return None
        return point.round(2) if self.tool in (CAMERA, *PLACERS) else self._snapped(eye, point)

    def _snapped(self, eye: Eye, point: Floats) -> Floats:
        """At a corner that is near, or else in line with the last or first one, or else on a round number."""
        stored, pixel = self._scheme.stored, eye.pixel_at(point)
        drawn = [item.outline for item in stored.items.values() if isinstance(item, Drawn)] if stored else []
        own = [corner[:2] for corner in self.corners]
        corners = np.vstack([np.full(2, np.inf), *own, *drawn])
        distances = np.linalg.norm(corners - point[:2], axis=1)
        if distances.min() < 0.7 * REACH * pixel:
            return np.append(corners[distances.argmin()], point[2])
        step = next((each for each in NUDGES if each >= pixel), NUDGES[-1])
        place = np.round(point[:2] / step) * step
        for corner in own[:1] + own[-1:]:
            place = np.where(np.abs(point[:2] - corner) < 0.5 * REACH * pixel, corner, place)
        return np.append(place, point[2])

    def _drop_gesture(self) -> None:
        self.corners, self._pointer, self._anchor = [], None, None
        self._held, self._pressed, self._dragged = None, None, False
        self._scheme.preview(None)
