"""Rays against triangles, with Embree. Positions are from the space's origin."""

from typing import NamedTuple

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from studio.coverage.space import Triangles
from studio.geometry.arrays import Floats, Mask, normalised


class Hits(NamedTuple):
    distances: Floats
    """(n,), in steps. Infinite where nothing is hit."""
    normals: Floats
    """(n, 3): unit vectors that face the rays' origins. Zero where nothing is hit."""
    colours: Floats | None
    """(n, 3): sRGB from 0 to 255, if the triangles have colours."""


class Surface:
    """Origins are (3,) or (n, 3). Steps are (n, 3), and a ray's length is counted in its own step."""

    def __init__(self, triangles: Triangles) -> None:
        self._faces, self._colours = triangles.faces, triangles.colours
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

    def hit(self, origins: Floats, steps: Floats) -> Hits:
        """`reach` with no limit, and what is there."""
        found = self._scene.run(*_rays(origins, steps), output=True)
        hit, colours = found["primID"] != -1, None
        normals = normalised(np.where(hit[:, None], found["Ng"], 0))
        normals *= -np.sign(np.einsum("ni,ni->n", normals, steps))[:, None]
        if self._colours is not None and hit.any():
            weights = np.where(hit, [1 - found["u"] - found["v"], found["u"], found["v"]], 0)
            colours = np.einsum("kn,nkc->nc", weights, self._colours[self._faces[found["primID"]]])
        return Hits(np.where(hit, found["tfar"], np.inf), normals, colours)


def _rays(origins: Floats, steps: Floats) -> tuple[Floats, Floats]:
    return np.broadcast_to(_single(origins), steps.shape), _single(steps)


def _single(values: Floats) -> Floats:
    return np.asarray(values, np.float32)
