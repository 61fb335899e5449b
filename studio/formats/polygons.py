"""Cutting polygons into triangles. Their corners come as one joined list, with the length of each polygon."""

import mapbox_earcut
import numpy as np

from studio.formats.mesh_limits import check_counts
from studio.formats.parts import check_indices
from studio.geometry.arrays import Floats, Indices
from studio.geometry.simplify import group_means


def fans(lengths: Indices) -> tuple[Indices, Indices]:
    """(m, 3) places in the list of corners, and (m,) the polygon of each triangle."""
    if (lengths == 3).all():
        return np.arange(3 * len(lengths), dtype=np.int32).reshape(-1, 3), np.arange(len(lengths))
    counts = np.maximum(lengths - 2, 0)
    check_counts(int(counts.sum()))
    owners = np.repeat(np.arange(len(lengths)), counts)
    first = (np.cumsum(lengths) - lengths)[owners]
    step = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return np.stack([first, first + step + 1, first + step + 2], axis=1), owners


def unfolded(vertices: Floats, corners: Indices, places: Indices, owners: Indices) -> Indices | None:
    """`places` from `fans`, with concave polygons cut so as to stay in their outlines. None if no fan folds over."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    if len(starts) == len(owners):
        return None
    check_indices(corners, len(vertices))
    counts = np.diff(starts, append=len(owners))
    polygons = np.repeat(np.arange(len(starts)), counts)
    first, second, third = (vertices[corners[column]] for column in places.T)
    normals = np.cross(second - first, third - first)
    planes = group_means(normals, polygons)
    folds = (normals * planes[polygons]).sum(1) < -1e-6 * (planes**2).sum(1)[polygons]
    if not folds.any():
        return None
    places = places.copy()
    for polygon in np.unique(polygons[folds]):
        rows, axis = places[starts[polygon] :][: counts[polygon]], np.abs(planes[polygon]).argmax()
        ring = rows[0, 0] + np.arange(len(rows) + 2)
        flat = (vertices[corners[ring]] - first[starts[polygon]])[:, [(axis + 1) % 3, (axis + 2) % 3]]
        cut = mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat, float), np.array([len(ring)], np.uint32))
        # The library's triangles run anticlockwise, and are fewer if corners lie in line. The rest get no area.
        triangles = ring[cut.reshape(-1, 3)[:, :: 1 if planes[polygon, axis] > 0 else -1]]
        rows[:] = ring[0]
        rows[: len(triangles)] = triangles
    return places
