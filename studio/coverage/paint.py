"""A mesh's colours, as three more numbers at each corner, so that cutting a triangle cuts its colours too."""

from collections.abc import Sequence

import numpy as np

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Mesh, Part

PLAIN = 226, 230, 236
"""Of surfaces that have no colour of their own."""


def painted(mesh: Mesh) -> Floats:
    """Corners (m, 3, 6) with sRGB from 0 to 255. A mesh of one colour tells nothing by it, and gives (m, 3, 3)."""
    if not mesh.coloured:
        return mesh.corners
    colours = np.concatenate([_colours(part) for part in mesh.parts])
    return mesh.corners if (colours == colours[0, 0]).all() else np.concatenate([mesh.corners, colours], 2)


def joined(sets: Sequence[Floats]) -> Floats:
    """Sets of corners as one. If any has colours, the others become plain."""
    if all(each.shape[2] == 3 for each in sets):
        return np.concatenate(sets)
    return np.concatenate(
        [each if each.shape[2] > 3 else np.dstack([each, np.broadcast_to(PLAIN, each.shape)]) for each in sets]
    )


def _colours(part: Part) -> Floats | Pixels:
    if part.texture is None or part.uv is None:
        plain = np.full((len(part.faces), 3, 3), PLAIN, np.uint8)
        return plain if part.colours is None else part.colours[part.faces]
    # Halfway to the triangle's middle, since a corner often lies on a seam of the texture.
    uv, size = part.uv[part.faces], np.array(part.texture.shape[1::-1])
    texels = np.floor((uv + uv.mean(1, keepdims=True)) / 2 * size).astype(int) % size
    tints = 1 if part.colours is None else part.colours[part.faces] / 255
    return np.asarray(part.texture[-1 - texels[..., 1], texels[..., 0]] * tints)
