"""Markers drawn over their photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from studio.formats.photo import write_picture
from studio.geometry.arrays import Floats, Pixels
from studio.markers.drawing import marker_colour, wireframe
from studio.markers.result import Marker
from studio.operations.inputs import CameraLike, PathLike, PhotoLike, camera_for, load_photo
from studio.operations.strokes import Tag, draw_axes, draw_lines, tagged

AXIS_LENGTH = 0.75
"""In sides of the marker."""


def marker_overlay(
    photo: PhotoLike, markers: Sequence[Marker], *, camera: CameraLike | None = None, out: PathLike | None = None
) -> Pixels:
    """The photo with each marker's bent grid and its id. Saved to `out`.

    With the `camera`, poses show as axes: x red, y green and z blue. An ambiguous one is labelled so.
    """
    picture = load_photo(photo)
    canvas, lens = picture.pixels.copy(), None if camera is None else camera_for(picture, camera)[0]
    # Sizes follow the photo's, so that it reads when seen whole, but lines do not bury a small marker.
    unit = max(canvas.shape[:2]) / 640
    for marker in markers:
        colour, stroke = marker_colour(marker.id), min(unit, _side(marker) / 60)
        draw_lines(canvas, wireframe(marker), colour, max(round(0.7 * stroke), 1))
        draw_lines(canvas, [np.vstack([marker.outline, marker.outline[:1]])], colour, max(round(2 * stroke), 1))
        if lens and marker.pose:
            width = float(np.linalg.norm(np.diff(marker.pose.surface[0], axis=0), axis=1).sum())
            draw_axes(canvas, lens, marker.pose.camera_from_marker, AXIS_LENGTH * width, max(round(2 * stroke), 1))
    extents = np.array([[each.outline.min(0), each.outline.max(0)] for each in markers])
    canvas = tagged(canvas, (_tag(marker, extents, unit) for marker in markers))
    if out is not None:
        write_picture(Path(out), canvas)
    return canvas


def _side(marker: Marker) -> float:
    """In pixels."""
    return float(np.linalg.norm(marker.corners - np.roll(marker.corners, 1, axis=0), axis=1).mean())


def _tag(marker: Marker, extents: Floats, unit: float) -> Tag:
    """Above the marker, or on it if that place is within one of the markers' `extents` (n, 2, 2), as on a board."""
    size = max(round(np.clip(_side(marker) / 4, 8 * unit, 13 * unit)), 10)
    above = np.array([marker.outline[:, 0].mean(), marker.outline[:, 1].min() - size])
    taken = ((extents[:, 0] < above) & (above < extents[:, 1])).all(1).any()
    text = f"{marker.id}" + " ambiguous" * bool(marker.pose and marker.pose.ambiguous)
    return Tag(text, marker.outline.mean(0) if taken else above, marker_colour(marker.id), size)
