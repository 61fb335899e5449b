"""Brush, eraser and polygon. Points are (n, 2) x and y in photo pixels, and may lie outside the photo."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.arrays import Floats, Mask

THINNEST_RADIUS = 0.71
"""Half a pixel's diagonal, so that any click changes a pixel and any stroke is unbroken."""


def paint_stroke(mask: Mask, points: ArrayLike, radius: float, value: bool) -> Mask:
    """A copy of `mask` with `value` wherever a pixel's centre is within `radius` of the line through `points`."""
    result = mask.copy()
    path, radius = np.asarray(points, float).reshape(-1, 2), max(radius, THINNEST_RADIUS)
    for start, end in pairwise([*path[:1], *path]):
        top, bottom = _span(np.array([start[1], end[1]]), radius, mask.shape[0])
        left, right = _span(np.array([start[0], end[0]]), radius, mask.shape[1])
        x, y = np.arange(left, right) - start[0], np.arange(top, bottom)[:, None] - start[1]
        dx, dy = end - start
        along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0, 1)
        result[top:bottom, left:right][(x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius**2] = value
    return result


def fill_polygon(mask: Mask, points: ArrayLike, value: bool) -> Mask:
    """A copy of `mask` with `value` wherever a pixel's centre is inside the polygon, by the even-odd rule."""
    # OpenCV's fill also takes every pixel that the outline touches, which makes objects half a pixel fatter.
    corners = np.asarray(points, float).reshape(-1, 2)
    height, width = mask.shape
    crossings = np.zeros((height, width + 1), bool)
    for (x0, y0), (x1, y1) in pairwise([*corners, *corners[:1]]):
        rows = np.arange(*np.ceil(np.clip(sorted((y0, y1)), 0, height)).astype(int))
        columns = np.ceil(np.clip(x0 + (rows - y0) * (x1 - x0) / (y1 - y0), 0, width)).astype(int)
        crossings[rows, columns] ^= True
    inside = np.logical_xor.accumulate(crossings, axis=1)[:, :width]
    return mask | inside if value else mask & ~inside


def _span(coordinates: Floats, margin: float, size: int) -> tuple[int, int]:
    """The range of pixels, along one axis, within `margin` of the coordinates' extent."""
    low, high = np.clip([np.ceil(coordinates.min() - margin), np.floor(coordinates.max() + margin) + 1], 0, size)
    return int(low), int(high)
