"""Drawn shapes as triangles, and triangles cut by them. Triangles are corners (m, 3, 3) in the venue's frame.

Those that are cut may have colours too, as `paint` gives them.
"""

from itertools import pairwise

import numpy as np

from studio.coverage.venue import Shape
from studio.geometry.arrays import Floats, Indices, Mask, normalised
from studio.runtime.errors import StudioError

NO_TRIANGLES: Floats = np.zeros((0, 3, 3))
_ON = 1e-6
"""In metres: this near to a plane is on it."""


def footprint(shape: Shape) -> Floats:
    """Convex quadrilaterals (n, 4, 2), anticlockwise, that make up the shape from above."""
    outline = np.array(shape.outline, float).reshape(-1, 2)
    called = f"The {shape.kind} shape" + (f" '{shape.name}'" if shape.name else "")
    if not np.isfinite([*outline.ravel(), shape.bottom, shape.top, shape.thickness]).all():
        raise StudioError(f"{called} must be given in finite numbers.")
    if shape.top <= shape.bottom and shape.kind != "floor":
        raise StudioError(f"{called} must have its top above its bottom.")
    if shape.kind == "wall" and shape.thickness <= 0:
        raise StudioError(f"{called} must have a thickness above zero.")
    pieces = _strips(outline, shape.thickness / 2) if shape.kind == "wall" else _trapezoids(outline)
    if not len(pieces):
        raise StudioError(f"{called} has no {'length' if shape.kind == 'wall' else 'area'}.")
    return pieces


def shape_bounds(shape: Shape) -> Floats:
    """The lowest and the highest corner, (2, 3)."""
    corners = footprint(shape).reshape(-1, 2)
    return np.array([[*corners.min(0), shape.bottom], [*corners.max(0), max(shape.top, shape.bottom)]])


def halved(quadrilaterals: Floats) -> Floats:
    """Two triangles for each of (n, 4, 3)."""
    return quadrilaterals[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, quadrilaterals.shape[2])


def sheet(pieces: Floats, z: float) -> Floats:
    """Level triangles over a footprint."""
    return halved(_lifted(pieces, z))


def prism(shape: Shape) -> Floats:
    """The shape's surface."""
    pieces = footprint(shape)
    rings = pieces if shape.kind == "wall" else np.array([shape.outline], float)
    low, high = _lifted(rings, shape.bottom), _lifted(rings, shape.top)
    sides = np.stack([low, np.roll(low, -1, 1), np.roll(high, -1, 1), high], 2).reshape(-1, 4, 3)
    return np.concatenate([halved(sides), sheet(pieces[:, ::-1], shape.bottom), sheet(pieces, shape.top)])


def cropped(corners: Floats, bounds: Floats) -> Floats:
    """What lies in the box with these corners (2, 3)."""
    for axis in range(3):
        corners = _split(corners, bounds[0, axis] - corners[..., axis])[0]
        corners = _split(corners, corners[..., axis] - bounds[1, axis])[0]
    return corners


def near(corners: Floats, bounds: Floats) -> Indices:
    """The indices of the triangles whose own boxes meet the one with these corners (2, 3)."""
    chosen = np.arange(len(corners))
    for axis in range(3):
        a, b, c = corners[chosen, :, axis].T
        low, high = bounds[0, axis] - _ON, bounds[1, axis] + _ON
        chosen = chosen[((a >= low) | (b >= low) | (c >= low)) & ((a <= high) | (b <= high) | (c <= high))]
    return chosen


def contains(shape: Shape, points: Floats) -> Mask:
    """Whether each of the points (n, 3) is in the shape."""
    low, high = shape_bounds(shape)
    inside, close = np.zeros(len(points), bool), np.flatnonzero(((points >= low) & (points <= high)).all(1))
    for piece in footprint(shape):
        inward = (np.roll(piece, -1, 0) - piece)[:, ::-1] * (-1, 1)
        inside[close] |= (((points[close, None, :2] - piece) * inward).sum(2) >= 0).all(1)
    return inside


def erased(corners: Floats, shape: Shape) -> Floats:
    """What lies outside the shape."""
    chosen = near(corners, shape_bounds(shape))
    apart, rest = np.delete(corners, chosen, 0), corners[chosen]
    for piece in footprint(shape):
        planes = [((0.0, 0.0, -1.0), (*piece[0], shape.bottom)), ((0.0, 0.0, 1.0), (*piece[0], shape.top))]
        for start, (x, y) in zip(piece, normalised(np.roll(piece, -1, 0) - piece), strict=True):
            planes.append(((y, -x, 0.0), (*start, 0.0)))
        chosen = near(rest, np.array([[*piece.min(0), shape.bottom], [*piece.max(0), shape.top]]))
        kept, inside = [np.delete(rest, chosen, 0)], rest[chosen]
        for normal, point in planes:
            inside, outside = _split(inside, (inside[..., :3] - point) @ np.array(normal))
            kept.append(outside)
        rest = np.concatenate(kept)
    return np.concatenate([apart, rest])


def _split(corners: Floats, distances: Floats) -> tuple[Floats, Floats]:
    """The parts on or behind a plane and those before it, from the corners' signed distances (m, 3)."""
    distances = np.where(np.abs(distances) < _ON, 0, distances)
    before = distances > 0
    some, cut = before.any(1), before.any(1) & (distances < 0).any(1)
    lone_before = before[cut].sum(1) == 1
    lone = (before[cut] == lone_before[:, None]).argmax(1)
    order = (np.flatnonzero(cut), (lone + np.arange(3)[:, None]) % 3)
    (a, b, c), (p, q, r) = corners[order], distances[order][..., None]
    ab, ac = a + (b - a) * p / (p - q), a + (c - a) * p / (p - r)
    tips, stumps = np.stack([a, ab, ac], 1), np.stack([ab, b, c, ac], 1)
    return (
        np.concatenate([corners[~some], tips[~lone_before], halved(stumps[lone_before])]),
        np.concatenate([corners[some & ~cut], tips[lone_before], halved(stumps[~lone_before])]),
    )


def _lifted(points: Floats, z: float) -> Floats:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), z)], -1)


def _strips(line: Floats, half: float) -> Floats:
    long = (line[1:] != line[:-1]).any(1)
    starts, ends = line[:-1][long], line[1:][long]
    along = normalised(ends - starts) * half
    left = along[:, ::-1] * (-1, 1)
    # Strips overlap where they join, and stop short at free ends so that a doorway keeps its width.
    joined = (starts == np.roll(ends, 1, 0)).all(1)[:, None]
    starts, ends = starts - along * joined, ends + along * np.roll(joined, -1, 0)
    return np.stack([starts - left, ends - left, ends + left, starts + left], 1)


def _trapezoids(outline: Floats) -> Floats:
    """By the even-odd rule, in bands of y between the corners and the places where the outline crosses itself."""
    slanted = outline[:, 1] != np.roll(outline[:, 1], -1)
    a, b = outline[slanted], np.roll(outline, -1, 0)[slanted]
    low, high, slopes = np.minimum(a, b)[:, 1], np.maximum(a, b)[:, 1], (b - a)[:, 0] / (b - a)[:, 1]
    pieces = []
    for start, end in pairwise(np.unique(outline[:, 1])):
        edges = (low <= start) & (high >= end)
        x, slope = a[edges, 0] + slopes[edges] * (start - a[edges, 1]), slopes[edges]
        closing = slope - slope[:, None]
        meets = np.divide(x[:, None] - x, closing, out=np.zeros_like(closing), where=closing != 0)
        for y0, y1 in pairwise([0, *np.unique(meets[(meets > _ON) & (meets < end - start - _ON)]), end - start]):
            for i, j in np.argsort(x + slope * (y0 + y1) / 2).reshape(-1, 2):
                if x[j] - x[i] + (slope[j] - slope[i]) * (y0 + y1) / 2 > _ON:
                    pieces.append([(x[k] + slope[k] * y, start + y) for k, y in ((i, y0), (j, y0), (j, y1), (i, y1))])
    return np.array(pieces, float).reshape(-1, 4, 2)
