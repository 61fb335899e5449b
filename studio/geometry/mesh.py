"""Triangle meshes with their colours."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.pose import Pose, sphere_points


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material. The surface colour is `colours` times `texture`, each where it is given."""

    vertices: Floats
    """(n, 3), in metres, in the mesh's frame."""
    faces: Indices
    """(m, 3)"""
    colours: Pixels | None = None
    """(n, 3), sRGB."""
    uv: Floats | None = None
    """(n, 2); (0, 0) is the bottom left of the texture, which repeats. Given exactly when `texture` is."""
    texture: Pixels | None = None
    """(height, width, 3), sRGB, top row first."""
    name: str = ""

    def face_normals(self) -> Floats:
        """(m, 3), each as long as twice its face's area."""
        first, second, third = (self.vertices[self.faces[:, corner]] for corner in range(3))
        return np.cross(second - first, third - first)


@dataclass(frozen=True, eq=False)
class Mesh:
    """An object in its file's own frame, in metres. Meshes with the same content are equal."""

    parts: tuple[Part, ...]

    @property
    def triangles(self) -> int:
        return sum(len(part.faces) for part in self.parts)

    @property
    def textured(self) -> bool:
        return any(part.texture is not None for part in self.parts)

    @property
    def coloured(self) -> bool:
        return self.textured or any(part.colours is not None for part in self.parts)

    @cached_property
    def vertices(self) -> Floats:
        return np.concatenate([part.vertices for part in self.parts])

    @property
    def corners(self) -> Floats:
        """Of every triangle, (m, 3, 3)."""
        return np.concatenate([part.vertices[part.faces] for part in self.parts]).astype(float)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, (2, 3)."""
        return np.array([self.vertices.min(0), self.vertices.max(0)], float)

    @property
    def extent(self) -> Floats:
        """The size along x, y and z."""
        return self.bounds[1] - self.bounds[0]

    @cached_property
    def centre(self) -> Floats:
        """The barycentre of the surface, which unlike that of the volume exists for open meshes too."""
        areas = np.concatenate([np.linalg.norm(part.face_normals(), axis=1) for part in self.parts])
        middles = np.concatenate([sum(part.vertices[corner] for corner in part.faces.T) for part in self.parts]) / 3
        return areas.astype(float) @ middles / areas.sum(dtype=float)

    @cached_property
    def radius(self) -> float:
        """The distance from `centre` to the farthest vertex."""
        return float(np.linalg.norm(self.vertices - self.centre, axis=1).max())

    @cached_property
    def hull(self) -> Floats:
        """Up to 100 vertices (n, 3) that nearly span the convex hull: the outermost one in each of 100 directions."""
        vertices = self.vertices[:: len(self.vertices) // 100_000 + 1]
        return vertices[np.unique([(vertices @ direction).argmax() for direction in sphere_points(100)])]

    @cached_property
    def digest(self) -> str:
        """Identifies the content, whatever the file was called."""
        digest = hashlib.sha256()
        for part in self.parts:
            for array in (part.vertices.astype("<f4") + 0, part.faces.astype("<i4"), part.colours, part.texture):
                digest.update(b"-" if array is None else array.tobytes())
            digest.update(b"-" if part.uv is None else part.uv.astype("<f4").tobytes())
        return digest.hexdigest()

    def scaled(self, factor: float) -> "Mesh":
        return Mesh(tuple(replace(part, vertices=part.vertices * factor) for part in self.parts))

    def moved(self, a_from_mesh: Pose) -> "Mesh":
        return Mesh(tuple(replace(part, vertices=a_from_mesh.apply(part.vertices)) for part in self.parts))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)
