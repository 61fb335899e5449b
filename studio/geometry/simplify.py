"""Levels of detail, by vertex clustering.

Unlike edge collapse, clustering bounds the error by a length that can be tied to a pixel, keeps texture coordinates
valid, and leaves vertices spread evenly enough to carry colours.
"""

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.geometry.mesh import Mesh, Part


def simplified(mesh: Mesh, cell: float) -> Mesh:
    """The mesh with the vertices in each cube of side `cell` (metres) merged into one."""
    cubes = ((mesh.vertices - mesh.bounds[0]) / cell).astype(np.int64)
    clusters = np.unique(np.ravel_multi_index(tuple(cubes.T), cubes.max(0) + 1), return_inverse=True)[1]
    # Clusters span the parts, so that no crack opens between two materials.
    positions = group_means(mesh.vertices, clusters)
    borders = np.cumsum([len(part.vertices) for part in mesh.parts])[:-1]
    parts = (_merged(part, own, positions) for part, own in zip(mesh.parts, np.split(clusters, borders), strict=True))
    kept = tuple(part for part in parts if len(part.faces))
    return Mesh(kept) if kept else mesh


def group_means(values: Floats | Indices, groups: Indices) -> Floats:
    """The mean of the rows of `values` (n, k) in each group; `groups` (n,) uses every number from 0 up."""
    return np.stack([np.bincount(groups, column) for column in values.T], axis=1) / np.bincount(groups)[:, None]


def _merged(part: Part, clusters: Indices, positions: Floats) -> Part:
    charts = _texture_charts(part)
    keys = clusters * (int(charts.max()) + 1) + charts
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    a, b, c = clusters[part.faces].T
    return Part(
        positions[clusters[first]],
        merged[part.faces[(a != b) & (b != c) & (c != a)]],
        None if part.colours is None else group_means(part.colours, merged).round().astype(np.uint8),
        None if part.uv is None else group_means(part.uv, merged),
        part.texture,
        part.name,
    )


def _texture_charts(part: Part) -> Indices:
    """A number per vertex that changes across texture seams, over which coordinates must not be averaged."""
    if part.uv is None:
        return np.zeros(len(part.vertices), np.int64)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    same = row_groups(np.hstack([part.vertices, part.uv]))
    faces = same[part.faces]
    links = (faces[:, :2].ravel(), faces[:, 1:].ravel())
    graph = coo_array((np.ones(len(links[0]), bool), links), shape=(len(same), len(same)))
    return connected_components(graph, directed=False)[1][same]


def row_groups(rows: Floats) -> Indices:
    """A number per row of (n, k), counting from 0, that is shared by equal rows."""
    packed = np.ascontiguousarray(rows + 0.0, np.float32)
    return np.unique(packed.view(f"V{packed.shape[1] * 4}").ravel(), return_inverse=True)[1]
