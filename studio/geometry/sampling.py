"""Random points on a mesh."""

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.mesh import Mesh


def surface_samples(mesh: Mesh, count: int, generator: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Points spread evenly by area and shuffled, with their unit normals and colours from 0 to 1; each (count, 3)."""
    areas = [part.areas for part in mesh.parts]
    totals = np.array([each.sum() for each in areas])
    rows = []
    for part, area, share in zip(mesh.parts, areas, generator.multinomial(count, totals / totals.sum()), strict=True):
        if share:
            faces = generator.choice(len(area), share, p=area / area.sum())
            corners, weights = part.faces[faces], generator.dirichlet([1, 1, 1], share)[..., None]
            colours = np.ones((share, 3)) if part.colours is None else (weights * part.colours[corners]).sum(1) / 255
            if part.texture is not None and part.uv is not None:
                size = np.array(part.texture.shape[1::-1])
                columns, lines = (np.floor((weights * part.uv[corners]).sum(1) * size).astype(int) % size).T
                colours = colours * part.texture[-1 - lines, columns] / 255
            normals = normalised(part.face_normals(faces))
            rows.append(np.hstack([(weights * part.vertices[corners]).sum(1), normals, colours]))
    samples = generator.permutation(np.concatenate(rows))
    return samples[:, :3], samples[:, 3:6], samples[:, 6:]
