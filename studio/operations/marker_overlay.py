"""Markers drawn over their photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from studio.formats.photo import write_picture
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.markers.drawing import marker_colour, wireframe
from studio.markers.result import Marker, MarkerPose
from studio.operations.inputs import CameraLike, PathLike, PhotoLike, choose_camera, load_photo
from studio.operations.strokes import draw_lines

AXES = (255, 60, 60), (50, 220, 70), (70, 130, 255)
DARK = (16, 18, 22)
AXIS_LENGTH = 0.75
"""In sides of the marker."""


def marker_overlay(
    photo: PhotoLike, markers: Sequence[Marker], *, camera: CameraLike | None = None, out: PathLike | None = None
) -> Pixels:
    """The photo with each marker's bent grid and its id. Saved to `out`.

    With the `camera`, poses show as axes: x red, y green and z blue. An ambiguous one is labelled so.
    """
    canvas = load_photo(photo).pixels.copy()
    height, width = canvas.shape[:2]
    lens = None if camera is None else choose_camera(width, height, None, camera, load_photo(photo).orientation)[0]
    # Sizes follow the photo's, so that it reads when seen whole, but lines do not bury a small marker.
    unit = max(width, height) / 640
    for marker in markers:
        colour, stroke = marker_colour(marker.id), min(unit, _side(marker) / 60)
        draw_lines(canvas, wireframe(marker), colour, max(round(0.7 * stroke), 1))
        draw_lines(canvas, [np.vstack([marker.outline, marker.outline[:1]])], colour, max(round(2 * stroke), 1))
        if lens and marker.pose:
            _draw_axes(canvas, marker.pose, lens, max(round(2 * stroke), 1))
    picture, extents = (
        Image.fromarray(canvas),
        np.array([[each.outline.min(0), each.outline.max(0)] for each in markers]),
    )
    for marker in markers:
        _draw_label(picture, marker, extents, max(round(np.clip(_side(marker) / 4, 8 * unit, 13 * unit)), 10))
    canvas = np.array(picture)
    if out is not None:
        write_picture(Path(out), canvas)
    return canvas


def _side(marker: Marker) -> float:
    """In pixels."""
    return float(np.linalg.norm(marker.corners - np.roll(marker.corners, 1, axis=0), axis=1).mean())


def _draw_axes(canvas: Pixels, pose: MarkerPose, camera: Camera, stroke: int) -> None:
    side = np.linalg.norm(np.diff(pose.surface[0], axis=0), axis=1).sum()
    # In short steps, as a lens bends them and the photo's edge may cut them off.
    steps = np.linspace(0, AXIS_LENGTH * side, 12)[:, None]
    axes = [pose.camera_from_marker.apply(steps * axis) for axis in np.eye(3)]
    lines: list[Floats] = [camera.project(points[camera.sees(points)]) for points in axes]
    draw_lines(canvas, [line for line in lines if len(line)], DARK, 2 * stroke)
    for line, colour in zip(lines, AXES, strict=True):
        draw_lines(canvas, [line] if len(line) else [], colour, stroke)


def _draw_label(picture: Image.Image, marker: Marker, extents: Floats, size: int) -> None:
    """Above the marker, or on it if that place is within one of the markers' `extents` (n, 2, 2), as on a board."""
    pen, text = ImageDraw.Draw(picture), f"{marker.id}" + " ambiguous" * bool(marker.pose and marker.pose.ambiguous)
    half = np.array([pen.textlength(text, font_size=size) / 2 + 0.35 * size, 0.65 * size])
    above = [marker.outline[:, 0].mean(), marker.outline[:, 1].min() - 0.9 * size]
    taken = ((extents[:, 0] < above) & (above < extents[:, 1])).all(1).any()
    middle = np.clip(marker.outline.mean(0) if taken else above, half, np.array(picture.size) - half)
    pen.rounded_rectangle([*(middle - half), *(middle + half)], 0.25 * size, marker_colour(marker.id), DARK)
    pen.text(tuple(middle), text, DARK, anchor="mm", font_size=size, stroke_width=size / 50)
