"""Tracked objects, candidates and keyframes, drawn over their pictures."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.cuboid import corners_between
from studio.markers.drawing import marker_colour
from studio.operations.strokes import AXES, BOX_EDGES, Tag, draw_axes, draw_lines, seen_segments, tagged
from studio.scanning.maps import Keyframe, Tracked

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
    canvas, tags, stroke = pixels.copy(), [], _stroke(pixels)
    for each in objects:
        box, colour = bounds[each.name], marker_colour(zlib.crc32(each.name.encode(errors="replace")) % 1000)
        side, pose = float(np.ptp(box, axis=0).max()), each.camera_from_object
        draw_lines(canvas, seen_segments(corners_between(box)[BOX_EDGES], camera, pose), colour, stroke)
        draw_axes(canvas, camera, pose, 0.4 * side, stroke)
        if model:
            corners = pose.apply(model.triangles * side + [*box.mean(0)[:2], box[1, 2]])
            _draw_triangles(canvas, corners, model.colours, camera)
        place = np.array([each.pixels[:, 0].mean(), each.pixels[:, 1].max() + 14 * stroke])
        tags.append(Tag(each.name + " (unscaled)" * (not each.scaled), place, colour, _letter_size(pixels)))
    return tagged(canvas, tags) if tags else canvas


def candidates_overlay(pixels: Pixels, boxes: Sequence[Box]) -> Pixels:
    """A photo with the boxes, numbered from 1."""
    canvas, tags = pixels.copy(), []
    for index, box in reversed(list(enumerate(boxes))):
        draw_lines(canvas, [box.corners[[0, 1, 2, 3, 0]]], marker_colour(index), _stroke(pixels))
        tags.append(Tag(str(index + 1), box.corners[0], marker_colour(index), _letter_size(pixels)))
    return tagged(canvas, tags)


def keyframe_overlay(keyframe: Keyframe) -> Pixels:
    """Its picture, with a dot on each of the map's points."""
    canvas = keyframe.picture.copy()
    for pixel in keyframe.pixels.round().astype(int).tolist():
        cv2.circle(canvas, pixel, 1, AXES[1], cv2.FILLED)
    return canvas


def _stroke(pixels: Pixels) -> int:
    return max(round(max(pixels.shape[:2]) / 400), 1)


def _letter_size(pixels: Pixels) -> int:
    return max(max(pixels.shape[:2]) // 45, 12)


def _draw_triangles(canvas: Pixels, corners: Floats, colours: Floats, camera: Camera) -> None:
    """From far to near. The `corners` (n, 3, 3) are in the camera's frame."""
    order = np.argsort(-np.linalg.norm(corners.mean(1), axis=1))
    order = order[normalised(corners[order])[..., 2].min(1) > np.cos(min(camera.widest_angle, 1.3))]
    outlines = (16 * camera.project(corners[order])).round().astype(np.int32)
    for outline, colour in zip(outlines, colours[order].tolist(), strict=True):
        cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_AA, 4)
