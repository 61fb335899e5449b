"""Rays against triangles, with Embree. Positions are from the space's origin."""

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from studio.coverage.space import Triangles
from studio.geometry.arrays import Floats, Mask, normalised


class Surface:
    """Origins are (3,) or (n, 3). Steps are (n, 3), and a ray's length is counted in its own step."""

    def __init__(self, triangles: Triangles) -> None:
        # Robust, so that no ray slips between two triangles that share an edge.
        self._scene = EmbreeScene(robust=True)
        if len(triangles.faces):
            # embreex copies number by number, and triangles that share no corners have fewer without their indices.
            TriangleMesh(self._scene, _single(triangles.vertices).take(triangles.faces, 0))
        # The first ray builds the tree, which two threads must not both do.
        self.blocks(np.zeros(3), np.ones((1, 3)))

    def blocks(self, origins: Floats, steps: Floats) -> Mask:
        """Whether each ray hits within one step."""
        return self._scene.run(*_rays(origins, steps), dists=np.ones(len(steps), np.float32), query="OCCLUDED") != -1

    def reach(self, origins: Floats, steps: Floats, most: Floats | float) -> Floats:
        """How many steps each ray goes before it hits. Infinite if that is `most` or more."""
        limits = np.full(len(steps), most, np.float32)
        found = self._scene.run(*_rays(origins, steps), dists=limits.copy(), query="DISTANCE")
        return np.where(found < limits, found, np.inf)

    def hit(self, origins: Floats, steps: Floats) -> tuple[Floats, Floats]:
        """`reach` with no limit, and the unit normals (n, 3) by the triangles' winding; zero where nothing is hit."""
        found = self._scene.run(*_rays(origins, steps), output=True)
        hit = found["primID"] != -1
        return np.where(hit, found["tfar"], np.inf), normalised(np.where(hit[:, None], found["Ng"], 0))


def _rays(origins: Floats, steps: Floats) -> tuple[Floats, Floats]:
    return np.broadcast_to(_single(origins), steps.shape), _single(steps)


def _single(values: Floats) -> Floats:
    return np.asarray(values, np.float32)
