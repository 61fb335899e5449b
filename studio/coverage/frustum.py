"""Which voxel centres lie in a camera's picture and range, found a column at a time rather than by projecting each."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from studio.coverage.layout import PlacedCamera
from studio.geometry.arrays import Floats, Mask
from studio.geometry.box import Box
from studio.geometry.camera import Camera

CHART_SIZE = 256
OUTSIDE, BORDER, INSIDE = range(3)


class _Chart(NamedTuple):
    """Which directions a lens sees, on a square grid over their stereographic projection."""

    cells: NDArray[np.uint8]
    reach: float
    """Half the square's side."""
    sides: Floats
    """(n, 3): the inward normals of planes through the camera that hold all it sees."""


def spans(placed: PlacedCamera, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest z in view on the vertical lines through `x` and `y`, all counted from the camera.

    The two broadcast. The answer is exact for a pinhole; for another lens it is too wide, and `through_lens` trims it.
    """
    camera = placed.camera
    if camera.distorted:
        sides = _chart(camera).sides
    else:
        sides = _pyramid(camera.rays(np.array([[0, 0], [camera.width, camera.height]]) - 0.5))
    room = np.float64(np.inf if placed.range is None else placed.range) ** 2 - x * x - y * y
    high = np.where(room < 0, -np.inf, np.sqrt(np.abs(room)))
    low = -high
    for along_x, along_y, upward in sides @ placed.venue_from_camera.rotation.T:
        # An upright plane is taken as very slightly leaning, so that it needs no case of its own.
        upward = upward if abs(upward) > 1e-12 else 1e-12
        crossing = x * (-along_x / upward) + y * (-along_y / upward)
        low, high = (np.maximum(low, crossing), high) if upward > 0 else (low, np.minimum(high, crossing))
    return low, high


def through_lens(placed: PlacedCamera, x: Floats, y: Floats, z: Floats, asked: Mask) -> Mask:
    """Those of `asked` (layers, columns) that `Camera.sees`. `x` and `y` are per column and `z` per layer, as above."""
    chart, rotation = _chart(placed.camera), placed.venue_from_camera.rotation
    right, down, forward = (_summed(z * axis[2], x * axis[0] + y * axis[1]) for axis in rotation.T)
    scale = np.maximum(np.sqrt(_summed(z * z, x * x + y * y)) + forward, 1e-12)
    np.divide(CHART_SIZE / 2 / chart.reach, scale, out=scale)
    column, row = ((part * scale + CHART_SIZE / 2).clip(0, CHART_SIZE - 1).astype(np.int32) for part in (right, down))
    kinds = chart.cells.take(row * CHART_SIZE + column)
    seen, border = asked & (kinds == INSIDE), np.flatnonzero(asked & (kinds == BORDER))
    layers, columns = np.divmod(border, len(x))
    seen.put(border, placed.camera.sees(np.stack([x[columns], y[columns], z[layers]], axis=-1) @ rotation))
    return seen


def _summed(layers: Floats, columns: Floats) -> Floats:
    return layers.astype(np.float32)[:, None] + columns.astype(np.float32)


def _pyramid(rays: Floats) -> Floats:
    """The `sides` around points (n, 3) at depth 1."""
    (left, top, _), (right, bottom, _) = rays.min(0), rays.max(0)
    return np.array([[1, 0, -left], [-1, 0, right], [0, 1, -top], [0, -1, bottom]])


@lru_cache(64)
def _chart(camera: Camera) -> _Chart:
    corners = camera.directions(Box(0, 0, camera.width, camera.height).corners)
    reach = 1.1 * float(np.tan(np.arccos(corners[:, 2].min()) / 2))
    u, v = np.meshgrid(*[((np.arange(CHART_SIZE) + 0.5) * 2 / CHART_SIZE - 1) * reach] * 2)
    directions = np.stack([2 * u, 2 * v, 1 - u * u - v * v], axis=-1)
    seen = camera.sees(directions).view(np.uint8)
    # What lies off the chart is looked up in its outermost cells, so those are never `INSIDE`.
    cells = cv2.dilate(seen, None, iterations=2) + cv2.erode(seen, None, borderValue=0)
    near = directions[cells != OUTSIDE]
    bounded = len(near) and near[:, 2].min() > 0.05 and not (seen[[0, -1]].any() or seen[:, [0, -1]].any())
    return _Chart(cells, reach, _pyramid(near / near[:, 2:]) if bounded else np.empty((0, 3)))
