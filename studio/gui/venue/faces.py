"""Coloured voxels as the few triangles that can be seen of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats, Indices, Pixels
from studio.gui.scene import QUAD, SQUARE

LIGHT = 0.72, 0.84, 1.0
"""The brightness of the faces across each axis. From above, the colours are the legend's."""


class Painted(NamedTuple):
    """Points, or the corners of triangles that share none."""

    vertices: NDArray[np.float32]
    """(n, 3)"""
    colours: Pixels
    """(n, 3)"""

    def take(self, rows: Indices) -> "Painted":
        return Painted(self.vertices[rows], self.colours[rows])


def exposed_faces(colours: Pixels, corner: Floats, size: float, overlap: float = 0) -> Painted:
    """Of the voxels [x, y, z, RGBA] that have an alpha, the lowest of which begins at `corner` (3,).

    Faces of one colour in a row are joined. All wind anticlockwise as seen from outside. Rows `overlap` by that share
    of a voxel, for otherwise pinholes open where a short face meets a long one.
    """
    packed = np.where(colours[..., 3] > 0, np.ascontiguousarray(colours).view(np.uint32)[..., 0], 0)
    parts = []
    # Rows run horizontally, where they are longest.
    for axes, is_even in (((0, 2, 1), False), ((1, 2, 0), True), ((2, 0, 1), True)):
        turned = np.ascontiguousarray(np.pad(packed.transpose(axes), 1))
        for side in (0, 1):
            exposed = np.where((turned[2:] if side else turned[:-2]) == 0, turned[1:-1], 0)[:, 1:-1]
            slab, row, start = np.nonzero(exposed[..., 1:] != exposed[..., :-1])
            colour = exposed[slab, row, start + 1]
            runs = np.flatnonzero(colour)
            across, along = SQUARE[QUAD[:: 1 if is_even == side else -1]].T
            vertices = np.empty((len(runs), 6, 3), np.float32)
            vertices[..., axes[0]] = slab[runs, None] + side
            vertices[..., axes[1]] = row[runs, None] + (across * (1 + 2 * overlap) - overlap)
            vertices[..., axes[2]] = start[runs[:, None] + along]
            lit = colour[runs].view(np.uint8).reshape(-1, 4)[:, :3] * LIGHT[axes[0]]
            parts.append((vertices.reshape(-1, 3), lit.astype(np.uint8).repeat(6, axis=0)))
    corners, tints = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Painted((corners * size + corner).astype(np.float32), tints)
