"""Shading normals that are smooth on scans and sharp on the edges of machined parts."""

import numpy as np

from studio.geometry.arrays import Floats, Indices, normalised
from studio.geometry.mesh import Part
from studio.geometry.simplify import group_means, row_groups

CREASE = np.radians(32)
"""A face whose normal is farther than this from its corner's mean normal gets a vertex of its own there."""


def shading_vertices(part: Part) -> tuple[Indices, Floats, Indices]:
    """Vertices split at creases: each one's index in `part` (k,), its unit normal (k, 3), and the faces (m, 3)."""
    corners = part.faces.ravel()
    weighted = np.repeat(part.face_normals(), 3, axis=0)
    flat = normalised(weighted)
    places = np.unique(row_groups(part.vertices)[corners], return_inverse=True)[1]
    smooth = normalised(group_means(weighted, places))[places]
    sharp = (flat * smooth).sum(1) < np.cos(CREASE)
    # At a crease, faces share a vertex if their normals fall in one cell of a coarse grid.
    creased = np.bincount(places, sharp)[places] > 0
    sides = np.where(creased, (np.round(flat * 1.7) + 2) @ [25, 5, 1], 0).astype(np.int64)
    _, first, split = np.unique(corners.astype(np.int64) * 125 + sides, return_index=True, return_inverse=True)
    fans = np.unique(places * 125 + sides, return_inverse=True)[1]
    return corners[first], normalised(group_means(weighted, fans))[fans[first]], split.reshape(-1, 3)
