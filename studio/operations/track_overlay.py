"""Tracked objects, candidates and keyframes, drawn over their pictures."""

import zlib
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.cuboid import corners_between
from studio.markers.drawing import marker_colour
from studio.operations.marker_overlay import AXES, DARK
from studio.operations.strokes import draw_lines
from studio.scanning.maps import Keyframe, Tracked

EDGES = np.array([pair for pair in combinations(range(8), 2) if (pair[0] ^ pair[1]).bit_count() == 1])
RIM = [[np.cos(turn) * 0.11, np.sin(turn) * 0.11, 0.26] for turn in np.arange(6) * np.pi / 3]
GEM_FACES = np.array([[[0, 0, tip], RIM[index - 1], RIM[index]] for tip in (0, 0.36) for index in range(6)])
GOLD, TOWARDS_LAMP = np.array([255, 200, 60]), normalised(np.array([0.5, -0.4, 0.75]))


class Model(NamedTuple):
    """What stands on a tracked object's box."""

    triangles: Floats
    """(n, 3, 3), from the middle of the box's top with z up, in longest sides of the box."""
    colours: Floats
    """(n, 3), from 0 to 255, with the light in them."""


def _gem() -> Model:
    normals = normalised(np.cross(*(GEM_FACES[:, 1:] - GEM_FACES[:, :1]).swapaxes(0, 1)))
    normals[:6] *= -1
    return Model(GEM_FACES, GOLD * (0.72 + 0.28 * normals @ TOWARDS_LAMP)[:, None])


GEM = _gem()


def track_overlay(
    pixels: Pixels, camera: Camera, objects: Sequence[Tracked], bounds: Mapping[str, Floats], model: Model | None = GEM
) -> Pixels:
    """A frame with each object's box, name and axes (x red, y green, z blue), and the model that stands on it.

    `bounds` are the maps', by name.
    """
    canvas, labels, stroke = pixels.copy(), [], _stroke(pixels)
    for each in objects:
        box, colour = bounds[each.name], marker_colour(zlib.crc32(each.name.encode(errors="replace")) % 1000)
        side = float(np.ptp(box, axis=0).max())
        draw_lines(canvas, _seen(corners_between(box)[EDGES], each, camera), colour, stroke)
        for axis, tint in zip(np.eye(3), AXES, strict=True):
            line = _seen(np.array([[0 * axis, 0.4 * side * axis]]), each, camera)
            draw_lines(canvas, line, DARK, 2 * stroke)
            draw_lines(canvas, line, tint, stroke)
        if model:
            corners = each.camera_from_object.apply(model.triangles * side + [*box.mean(0)[:2], box[1, 2]])
            _draw_triangles(canvas, corners, model.colours, camera)
        place = np.array([each.pixels[:, 0].mean(), each.pixels[:, 1].max() + 14 * stroke])
        labels.append((each.name + " (unscaled)" * (not each.scaled), place, colour))
    return _labelled(canvas, labels) if labels else canvas


def candidates_overlay(pixels: Pixels, boxes: Sequence[Box]) -> Pixels:
    """A photo with the boxes, numbered from 1."""
    canvas = pixels.copy()
    for index, box in reversed(list(enumerate(boxes))):
        draw_lines(canvas, [box.corners[[0, 1, 2, 3, 0]]], marker_colour(index), _stroke(pixels))
    return _labelled(canvas, [(f"{n + 1}", box.corners[0], marker_colour(n)) for n, box in enumerate(boxes)][::-1])


def keyframe_overlay(keyframe: Keyframe) -> Pixels:
    """Its picture, with a dot on each of the map's points."""
    canvas = keyframe.picture.copy()
    for pixel in keyframe.pixels.round().astype(int).tolist():
        cv2.circle(canvas, pixel, 1, AXES[1], cv2.FILLED)
    return canvas


def _stroke(pixels: Pixels) -> int:
    return max(round(max(pixels.shape[:2]) / 400), 1)


def _seen(segments: Floats, found: Tracked, camera: Camera) -> list[Floats]:
    """The pixels of segments (n, 2, 3), in short steps, since a lens bends them and the frame may cut them off."""
    lines = found.camera_from_object.apply(np.linspace(segments[:, 0], segments[:, 1], 32, axis=1))
    return [camera.project(line[seen]) for line, seen in zip(lines, camera.sees(lines), strict=True) if seen.any()]


def _draw_triangles(canvas: Pixels, corners: Floats, colours: Floats, camera: Camera) -> None:
    """From far to near. The `corners` (n, 3, 3) are in the camera's frame."""
    order = np.argsort(-np.linalg.norm(corners.mean(1), axis=1))
    order = order[normalised(corners[order])[..., 2].min(1) > np.cos(min(camera.widest_angle, 1.3))]
    outlines = (16 * camera.project(corners[order])).round().astype(np.int32)
    for outline, colour in zip(outlines, colours[order].tolist(), strict=True):
        cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_AA, 4)


def _labelled(canvas: Pixels, labels: Sequence[tuple[str, Floats, tuple[int, ...]]]) -> Pixels:
    """Each text is centred on its pixel, and moved into the picture if need be."""
    from studio.operations.picture_text import lettered

    picture, size = Image.fromarray(canvas), max(max(canvas.shape[:2]) // 45, 12)
    pen = ImageDraw.Draw(picture)
    for text, place, colour in labels:
        ink = lettered(text, size)
        half = np.add(ink.size, [0.8 * size, 0]) / 2
        middle = np.clip(place, half, picture.size - half)
        pen.rounded_rectangle([*(middle - half), *(middle + half)], size / 4, colour, DARK)
        pen.bitmap(tuple((middle - np.divide(ink.size, 2)).round().astype(int).tolist()), ink, DARK)
    return np.array(picture)
