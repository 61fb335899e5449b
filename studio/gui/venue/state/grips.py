"""The handles by which items are moved, aimed and reshaped."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from studio.coverage.aiming import aimed, aimed_at, angles
from studio.coverage.goals import Mount
from studio.coverage.layout import PlacedCamera
from studio.coverage.venue import Outline
from studio.geometry.arrays import Floats
from studio.gui.stage import Point
from studio.gui.venue.state.eyes import Eye, on_level, on_upright
from studio.gui.venue.state.scheme import Drawn, Item, Pick, is_closed
from studio.gui.venue.state.standing import Standing
from studio.operations.standing import facing

REACH = 9
"""How near, in screen pixels, the pointer must be to a handle or a line."""
STALK = 30
"""How far from a camera, in screen pixels, its other handles stay."""
LONGEST_AIM = 12.0
"""In metres: where the aiming handle is if the camera's axis has not met the floor by then."""


class Role(Enum):
    BODY = auto()
    AIM = auto()
    HEIGHT = auto()
    CORNER = auto()
    MIDDLE = auto()
    TURN = auto()
    TARGET = auto()


class Grip(NamedTuple):
    role: Role
    pixel: Floats
    point: Floats
    """What it moves, in the venue's frame."""
    corner: int = 0


def corners_of(item: Drawn, floor: float) -> Floats:
    """(n, 3), where the outline is shown."""
    return lifted(item.outline, item.z if isinstance(item, Mount) else floor)


def lifted(outline: Outline | Floats, z: float) -> Floats:
    return np.column_stack([np.reshape(outline, (-1, 2)), np.full(len(outline), z)])


def path_of(item: Drawn, floor: float) -> Floats:
    """Its corners, with the first again if it is closed."""
    corners = corners_of(item, floor)
    return np.vstack([corners, corners[:1]]) if is_closed(item) else corners


def as_outline(corners: Floats) -> Outline:
    return tuple((x, y) for x, y in np.round(corners[:, :2], 3).tolist())


def grips_of(item: Item, eye: Eye, floor: float) -> list[Grip]:
    """Those that win come first."""
    if isinstance(item, PlacedCamera):
        return _camera_grips(item, eye, floor)
    if isinstance(item, Standing):
        return _landmark_grips(item, eye)
    corners, path = corners_of(item, floor), path_of(item, floor)
    middles, sides = (path[1:] + path[:-1]) / 2, np.linalg.norm(np.diff(eye.project(path), axis=0), axis=1)
    grips = [Grip(Role.CORNER, eye.project(point), point, index) for index, point in enumerate(corners)]
    long = np.flatnonzero(sides > 5 * REACH).tolist()
    return grips + [Grip(Role.MIDDLE, eye.project(middles[index]), middles[index], index + 1) for index in long]


def on_show(items: Mapping[Pick, Item], selected: Pick | None, eye: Eye) -> dict[Pick, Item]:
    """In 3D, outlines on the floor would show through the walls, so only the selected one is there."""
    aloft = PlacedCamera, Standing, Mount
    return {pick: item for pick, item in items.items() if eye.is_plan or pick == selected or pick.kind in aloft}


def grip_at(
    items: Mapping[Pick, Item], selected: Pick | None, eye: Eye, pixel: Point, floor: float
) -> tuple[Pick, Grip] | None:
    """A handle of the selected item, or else the nearest camera or landmark, or else the nearest outline."""
    if selected and selected in items:
        for grip in grips_of(items[selected], eye, floor):
            if np.linalg.norm(grip.pixel - pixel) <= REACH:
                return selected, grip
    found = []
    for pick, item in on_show(items, selected, eye).items():
        if isinstance(item, Standing):
            path = np.stack([item.foot, item.corners.mean(0)])
            reach = max(REACH, 0.7 * item.radius / float(eye.pixel_at(item.foot)))
        elif isinstance(item, PlacedCamera):
            path, reach = item.venue_from_camera.translation[None], REACH
        else:
            path, reach = path_of(item, floor), REACH / 2
        if (distance := _distance(eye.project(path), pixel)) <= reach:
            rank = isinstance(item, Drawn), pick != selected, distance
            found.append((rank, pick, Grip(Role.BODY, np.array(pixel), path[0])))
    return min(found, key=lambda each: each[0])[1:] if found else None


@dataclass(frozen=True, eq=False)
class Held:
    """An item as it was when one of its handles was pressed."""

    item: Item
    grip: Grip
    pressed: Point

    @property
    def verb(self) -> str:
        verbs = {Role.AIM: "aim", Role.TURN: "turn", Role.TARGET: "point a sign of"}
        return (verbs | dict.fromkeys((Role.CORNER, Role.MIDDLE), "reshape")).get(self.grip.role, "move")

    def target(self, eye: Eye, pixel: Point) -> Floats | None:
        """Where the handle's point (3,) has been dragged to."""
        point = self.grip.point
        if self.grip.role is Role.HEIGHT:
            return point + np.array([0, 0, on_upright(eye, pixel, point) - on_upright(eye, self.pressed, point)])
        start, end = (on_level(eye, each, point[2]) for each in (self.pressed, pixel))
        return None if start is None or end is None else point + end - start

    def moved_to(self, target: Floats) -> Item:
        item, (role, _, point, corner) = self.item, self.grip
        if isinstance(item, PlacedCamera):
            pose = item.venue_from_camera
            if role is not Role.AIM:
                return replace(item, venue_from_camera=replace(pose, translation=target.round(3)))
            pan, tilt, _ = angles(aimed_at(pose.translation, target))
            return replace(item, venue_from_camera=aimed(pose.translation, pan, tilt, angles(pose)[2]))
        if isinstance(item, Standing):
            if role is Role.TURN:
                angle = np.radians(np.degrees(np.arctan2(*(target - item.foot)[1::-1])).round())
                return item.moved(item.foot, angle - facing(item.venue_from_object))
            return item.pointing(corner, target) if role is Role.TARGET else item.moved(target.round(3))
        corners = np.array(item.outline)
        if role is Role.BODY:
            corners = corners + (target - point)[:2]
        else:
            corners = np.vstack([corners[:corner], target[:2], corners[corner + (role is Role.CORNER) :]])
        return replace(item, outline=as_outline(corners))


def _camera_grips(placed: PlacedCamera, eye: Eye, floor: float) -> list[Grip]:
    position, forward = placed.venue_from_camera.translation, placed.venue_from_camera.rotation[:, 2]
    drop = position[2] - floor
    aim = position + forward * (min(drop / -forward[2], LONGEST_AIM) if forward[2] < 0 < drop else LONGEST_AIM)
    body, knob = eye.project(np.stack([position, aim]))
    if (length := np.linalg.norm(knob - body)) < STALK:
        knob = body + STALK * ((knob - body) / length if length > 1e-3 else np.array([1, 0]))
    grips = [Grip(Role.BODY, body, position), Grip(Role.AIM, knob, aim)]
    return grips if eye.is_plan else [*grips, Grip(Role.HEIGHT, body - [0, STALK], position)]


def _landmark_grips(item: Standing, eye: Eye) -> list[Grip]:
    foot, angle = item.foot, facing(item.venue_from_object)
    pixel = float(eye.pixel_at(foot))
    knob = foot + (item.radius + STALK * pixel) * np.array([np.cos(angle), np.sin(angle), 0])
    grips = [Grip(Role.BODY, eye.project(foot), foot), Grip(Role.TURN, eye.project(knob), knob)]
    if not eye.is_plan:
        grips.append(Grip(Role.HEIGHT, grips[0].pixel - [0, STALK + item.radius / pixel], foot))
    targets = {index: np.array(sign.towards) for index, sign in enumerate(item.signs) if sign.towards}
    return grips + [Grip(Role.TARGET, eye.project(point), point, index) for index, point in targets.items()]


def _distance(path: Floats, pixel: Point) -> float:
    """From a polyline (n, 2), which may be a single point."""
    starts, sides = path - pixel, np.diff(path, axis=0, append=path[-1:])
    along = np.clip(-(starts * sides).sum(1) / np.maximum((sides**2).sum(1), 1e-9), 0, 1)
    return float(np.linalg.norm(starts + along[:, None] * sides, axis=1).min())
