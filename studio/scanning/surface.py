"""A closed surface round the negative part of a sampled distance: a surface net."""

from itertools import product

import numpy as np
from scipy import ndimage

from studio.geometry.arrays import Floats, Mask
from studio.geometry.mesh import Part, triangles_of
from studio.geometry.simplify import group_means

CRUMB = 0.05
"""Pieces under this share of the largest are dropped."""


def surface(distances: Floats) -> Part:
    """From distances [x, y, z] in voxels, some of them negative. Sample i lies at i, and the faces look outward."""
    distances = np.pad(distances.clip(-2, 2), 1, constant_values=2)
    solid = _sound(distances < 0)
    distances = np.where(solid, np.minimum(distances, -0.05), np.maximum(distances, 0.05))
    cells, crossings = [], []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        starts = np.argwhere(np.diff(solid, axis=axis))
        low, high = distances[tuple(starts.T)], distances[tuple((starts + step).T)]
        across, along = np.roll(step, 1), np.roll(step, 2)
        around = starts[:, None] - np.array([across + along, along, 0 * step, across])
        cells.append(np.where((low < 0)[:, None, None], around, around[:, ::-1]))
        crossings.append(starts + np.outer(low / (low - high), step))
    keys = np.ravel_multi_index(tuple(np.concatenate(cells).reshape(-1, 3).T), solid.shape)
    quads = np.unique(keys, return_inverse=True)[1]
    vertices = group_means(np.concatenate(crossings).repeat(4, axis=0), quads) - 1
    return Part(vertices, triangles_of(quads.reshape(-1, 4)))


def without_crumbs(solid: Mask) -> Mask:
    pieces = ndimage.label(solid)[0]
    sizes = np.bincount(pieces[solid], minlength=1)
    return solid & (sizes >= CRUMB * sizes.max())[pieces]


def _sound(solid: Mask) -> Mask:
    """With no crumbs, no cavities, and no voxels that meet only along an edge, where four faces would."""
    solid, count = without_crumbs(solid), -1
    while count != (count := int(solid.sum())):
        for axis in range(3):
            planes, ends = np.moveaxis(solid, axis, 0), (slice(-1), slice(1, None))
            square = [planes[:, rows, columns] for rows, columns in product(ends, ends)]
            crossed = (square[0] == square[3]) & (square[1] == square[2]) & (square[0] != square[1])
            for corner in square:
                corner |= crossed
    return ndimage.binary_fill_holes(solid)
