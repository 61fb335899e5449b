"""Lines, axes and labels over a photo."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from studio.calibration.guides import drawn_segment
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

Colour = tuple[int, int, int]
AXES = (255, 60, 60), (50, 220, 70), (70, 130, 255)
DARK = (16, 18, 22)
BOX_EDGES = np.array([pair for pair in combinations(range(8), 2) if (pair[0] ^ pair[1]).bit_count() == 1])
"""(12, 2), as indices into `corners_between`."""
SUBPIXEL_BITS = 4


class Tag(NamedTuple):
    text: str
    place: Floats
    """(2,): the pixel of its middle."""
    colour: Colour
    size: int
    """Of its letters, in pixels."""


def draw_lines(canvas: Pixels, lines: Iterable[Floats], colour: Colour, stroke: int) -> None:
    """Smooth polylines, each (n, 2) in pixels, `stroke` pixels wide."""
    fixed = [np.round(np.clip(line, -1e5, 1e5) * 2**SUBPIXEL_BITS).astype(np.int32) for line in lines]
    cv2.polylines(canvas, fixed, False, colour, stroke, cv2.LINE_AA, SUBPIXEL_BITS)


def seen_segments(segments: Floats, camera: Camera, camera_from_object: Pose) -> list[Floats]:
    """The lines in the photo of segments (n, 2, 3), which a lens bends and the photo's edge may cut off."""
    return [line for start, end in segments for line in drawn_segment(camera, camera_from_object, start, end)]


def draw_axes(canvas: Pixels, camera: Camera, camera_from_object: Pose, length: float, stroke: int) -> None:
    """x red, y green and z blue."""
    axes = [seen_segments(np.array([[0 * axis, length * axis]]), camera, camera_from_object) for axis in np.eye(3)]
    draw_lines(canvas, (line for axis in axes for line in axis), DARK, 2 * stroke)
    for axis, colour in zip(axes, AXES, strict=True):
        draw_lines(canvas, axis, colour, stroke)


def tagged(canvas: Pixels, tags: Iterable[Tag]) -> Pixels:
    """A copy with the tags, each moved into the picture if need be."""
    from studio.operations.picture_text import lettered

    picture = Image.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    for text, place, colour, size in tags:
        ink = lettered(text, size)
        half = np.add(ink.size, [0.8 * size, 0]) / 2
        middle = np.clip(place, half, picture.size - half)
        pen.rounded_rectangle([*(middle - half), *(middle + half)], size / 4, colour, DARK)
        pen.bitmap(tuple((middle - np.divide(ink.size, 2)).round().astype(int).tolist()), ink, DARK)
    return np.array(picture)
