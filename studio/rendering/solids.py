"""Whether a mesh hides all its own back faces, which then need not be drawn."""

import numpy as np

from studio.geometry.mesh import Mesh
from studio.geometry.simplify import row_groups


def is_solid(mesh: Mesh) -> bool:
    """Whether it is closed, and every body in it has its faces turned outwards."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    corners = mesh.corners - mesh.centre
    firsts = np.cumsum([0, *(len(part.vertices) for part in mesh.parts[:-1])])
    faces = np.concatenate([part.faces + first for part, first in zip(mesh.parts, firsts, strict=True)])
    faces = row_groups(mesh.vertices)[faces]
    edges = (np.ones(faces.size, np.int32), (faces.ravel(), np.roll(faces, 1, axis=1).ravel()))
    walked = coo_array(edges, shape=(faces.max() + 1,) * 2).tocsr()
    if (walked != walked.T).nnz:
        return False
    bodies = connected_components(walked, directed=False)[1][faces[:, 0]]
    return bool(np.bincount(bodies, np.linalg.det(corners)).min() >= 0)
