"""The coloured pieces that venues are built of, in metres with z up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.geometry.cuboid import corners_between
from studio.geometry.mesh import Part, triangles_of

Colour = tuple[int, int, int]
Point = tuple[float, float, float]

WHITE, STONE, WOOD, DARK = (228, 226, 220), (168, 168, 172), (176, 136, 92), (62, 66, 76)
ACCENTS = ((58, 110, 165), (196, 84, 62), (226, 176, 70), (76, 144, 112), (132, 100, 160))
DOOR_WIDTH, DOOR_HEIGHT = 1.4, 2.2
_SIDES = np.array([[0, 2, 6, 4], [1, 5, 7, 3], [0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6]])
"""The bottom, the top and the four others, each anticlockwise from outside."""


def painted(vertices: Floats, faces: Indices, colour: Colour) -> Part:
    return Part(np.array(vertices), np.array(faces), np.full((len(vertices), 3), colour, np.uint8))


def joined(parts: Sequence[Part], name: str) -> Part:
    """Painted parts as one."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    return Part(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.colours for part in parts if part.colours is not None]),
        name=name,
    )


def block(low: Point, high: Point, colour: Colour, sides: slice = slice(None)) -> Part:
    corners = corners_between(np.array([low, high], float))[_SIDES[sides]].reshape(-1, 3)
    return painted(corners, triangles_of(np.arange(len(corners)).reshape(-1, 4)), colour)


def shell(length: float, width: float, height: float) -> list[Part]:
    """A floor, a roof and four walls, with no thickness and facing inward."""
    sides = (slice(1), (150, 144, 134)), (slice(1, 2), WHITE), (slice(2, None), (212, 208, 198))
    parts = [block((0, 0, 0), (length, width, height), colour, which) for which, colour in sides]
    return [replace(part, faces=part.faces[:, ::-1]) for part in parts]


def wall_with_door(x: float, length: float, height: float, door: float) -> list[Part]:
    """Along y from 0, with an opening whose middle is at y = `door`."""
    left, right = door - DOOR_WIDTH / 2, door + DOOR_WIDTH / 2
    spans = (0, left, 0), (left, right, DOOR_HEIGHT), (right, length, 0)
    return [block((x - 0.08, near, bottom), (x + 0.08, far, height), WHITE) for near, far, bottom in spans]


def table(x: float, y: float) -> list[Part]:
    """Its top is at z = 0.75."""
    feet = [(x + across, y + along) for across in (-0.72, 0.67) for along in (-0.34, 0.29)]
    legs = [block((left, front, 0), (left + 0.05, front + 0.05, 0.71), DARK) for left, front in feet]
    return [block((x - 0.8, y - 0.4, 0.71), (x + 0.8, y + 0.4, 0.75), WOOD), *legs]


def vase(foot: Point, height: float, colour: Colour, sections: int) -> Part:
    """A closed, turned shape of 2 × `sections`² triangles."""
    level, turn = np.meshgrid(*[np.linspace(0, 1, sections + 1)] * 2, indexing="ij")
    radius = np.interp(level, [0, 0.02, 0.35, 0.8, 0.98, 1], [0, 0.14, 0.3, 0.09, 0.15, 0])
    angle = 2 * np.pi * turn
    vertices = np.stack([radius * np.cos(angle), radius * np.sin(angle), level], axis=-1).reshape(-1, 3)
    first = np.arange(len(vertices)).reshape(level.shape)[:-1, :-1].reshape(-1, 1)
    return painted(vertices * height + foot, triangles_of(first + np.array([0, 1, sections + 2, sections + 1])), colour)
