"""Levels of detail, by vertex clustering.

Unlike edge collapse, clustering bounds the error by a length that can be tied to a pixel, keeps texture coordinates
valid, and leaves vertices spread evenly enough to carry colours.
"""

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.geometry.mesh import Mesh, Part, chunks

TABLE = 2**26
"""Keys below this are numbered through a table, which is many times quicker than sorting them."""


def simplified(mesh: Mesh, cell: float) -> Mesh:
    """The mesh with the vertices in each cube of side `cell` (metres) merged into one."""
    _, height, depth = (mesh.extent / cell).astype(np.int64) + 1
    cubes = (((mesh.vertices[rows] - mesh.bounds[0]) / cell).astype(np.int64) for rows in chunks(len(mesh.vertices)))
    clusters = numbered(np.concatenate([each @ [height * depth, depth, 1] for each in cubes]))
    # Clusters span the parts, so that no crack opens between two materials.
    positions = group_means(mesh.vertices, clusters)
    borders = np.cumsum([len(part.vertices) for part in mesh.parts])[:-1]
    parts = (_merged(part, own, positions) for part, own in zip(mesh.parts, np.split(clusters, borders), strict=True))
    kept = tuple(part for part in parts if len(part.faces))
    return Mesh(kept) if kept else mesh


def numbered(keys: Indices) -> Indices:
    """Each of `keys` (n,), which are not negative, as its place among their distinct values."""
    if keys.max() >= min(TABLE, 30 * len(keys)):
        return np.unique(keys, return_inverse=True)[1]
    used = np.zeros(keys.max() + 1, bool)
    used[keys] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[keys].astype(np.int64)


def group_means(values: Floats | Indices, groups: Indices) -> Floats:
    """The mean of the rows of `values` (n, k) in each group; `groups` (n,) uses every number from 0 up."""
    return np.stack([np.bincount(groups, column) for column in values.T], axis=1) / np.bincount(groups)[:, None]


def _merged(part: Part, clusters: Indices, positions: Floats) -> Part:
    merged = numbered(clusters)
    if part.uv is not None:
        charts = _texture_charts(part.vertices, part.uv, part.faces)
        merged = numbered(merged * (int(charts.max()) + 1) + charts)
    homes = np.empty(merged.max() + 1, np.int64)
    homes[merged] = clusters
    a, b, c = (clusters.take(corner) for corner in part.faces.T)
    return Part(
        positions[homes],
        merged[part.faces[(a != b) & (b != c) & (c != a)]],
        None if part.colours is None else group_means(part.colours, merged).round().astype(np.uint8),
        None if part.uv is None else group_means(part.uv, merged),
        part.texture,
        part.name,
    )


def _texture_charts(vertices: Floats, uv: Floats, faces: Indices) -> Indices:
    """A number per vertex that changes across texture seams, over which coordinates must not be averaged."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    same = row_groups(np.hstack([vertices, uv]))
    faces = same[faces]
    links = (faces[:, :2].ravel(), faces[:, 1:].ravel())
    graph = coo_array((np.ones(len(links[0]), bool), links), shape=(len(same), len(same)))
    return connected_components(graph, directed=False)[1][same]


def row_groups(rows: Floats) -> Indices:
    """A number per row of (n, k), counting from 0, that is shared by equal rows."""
    # Far from the origin, 32 bits would not tell neighbours apart.
    packed = np.ascontiguousarray(rows - rows[:1] + 0.0, np.float32)
    return np.unique(packed.view(f"V{packed.shape[1] * 4}").ravel(), return_inverse=True)[1]
