"""Smooth fields over a marker of unit side."""

from functools import cache

import numpy as np
from scipy.interpolate import BSpline

from studio.geometry.arrays import Floats
from studio.geometry.bending import sheet_grid

KNOTS = 6
"""Control points along a side."""
NODES = 7
"""Along a side: the points at which strain and curvature are measured."""

_SPLINE = BSpline((np.arange(KNOTS + 4) - 3) / (KNOTS - 3) - 0.5, np.eye(KNOTS), 3)


def basis(flat: Floats, by_x: int = 0, by_y: int = 0) -> Floats:
    """(..., KNOTS²): each control point's share in points (..., 2), or its derivative."""
    shares = _SPLINE(flat[..., 1], by_y)[..., None] * _SPLINE(flat[..., 0], by_x)[..., None, :]
    return shares.reshape(*flat.shape[:-1], -1)


def places_of(flat: Floats) -> Floats:
    """(..., 2 + KNOTS²): points (..., 2) with their `basis`, so that it is worked out once."""
    return np.concatenate([flat, basis(flat)], axis=-1)


@cache
def at_nodes(by_x: int, by_y: int) -> Floats:
    return basis(sheet_grid(NODES, 0.47), by_x, by_y)


@cache
def roughness() -> Floats:
    """(KNOTS², KNOTS²): the quadratic form that sums a field's squared second derivatives over the nodes."""
    curvatures = np.vstack([at_nodes(2, 0), 2**0.5 * at_nodes(1, 1), at_nodes(0, 2)])
    return curvatures.T @ curvatures
