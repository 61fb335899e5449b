"""Grids of pixels that say where the points of a flat marker lie in a photo."""

from functools import cache

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.bending import sheet_grid

NODES, HALF = 10, 0.6
"""The decoder's grid reaches this many sides from the middle."""


def ring_reach(cells: int) -> float:
    """How far the middles of the ring of paper around a marker lie from its own, in sides."""
    return 0.5 + 0.5 / cells


def cell_middles(cells: int) -> Floats:
    """((cells + 2)², 2): those of a marker of unit side, and of the ring of paper around it."""
    return sheet_grid(cells + 2, ring_reach(cells))


def resampled(grids: Floats, half: float, nodes: int, new_half: float) -> Floats:
    """Square grids (..., k, k, channels) that reach `half`, as grids of `nodes` that reach `new_half`."""
    weights = _interpolation(grids.shape[-2], half, nodes, new_half).astype(grids.dtype)
    return np.moveaxis(weights @ np.moveaxis(grids, -1, -3) @ weights.T, -3, -1)


def similarities(grids: Floats, half: float) -> tuple[Floats, Floats]:
    """The middles and the tops of markers with these grids (n, k, k, 2), both (n,) as x + iy.

    A top runs from left to right along the marker, and is as long as a side that is not foreshortened.
    """
    flat = sheet_grid(grids.shape[1], half) @ [1, -1j]
    points = grids.reshape(len(grids), len(flat), 2) @ [1, 1j]
    turned, sheared = (points @ each / (flat @ flat.conj()).real for each in (flat.conj(), flat))
    return points.mean(1), turned * (1 + np.abs(sheared) / np.maximum(np.abs(turned), 1e-9))


def as_pairs(points: Floats) -> Floats:
    """x + iy (...) as (..., 2)."""
    return np.stack([points.real, points.imag], axis=-1)


@cache
def _interpolation(old: int, half: float, nodes: int, new_half: float) -> Floats:
    places = (np.linspace(-new_half, new_half, nodes) / half + 1) * (old - 1) / 2
    before = np.floor(places).astype(int).clip(0, old - 2)
    share = (places - before)[:, None]
    return np.eye(old)[before] * (1 - share) + np.eye(old)[before + 1] * share
