"""Triangle meshes with their colours."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.pose import Pose, sphere_points

NO_COLOUR = 180
"""The grey of a surface that the mesh gives no colour."""
CHUNK = 16_384
"""Rows of a large array to work on at a time, so that they stay in the processor's cache."""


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

    def face_normals(self, chosen: Indices | slice = slice(None)) -> Floats:
        """(m, 3), each as long as twice its face's area."""
        first, second, third = (self.vertices.take(corner, 0) for corner in self.faces[chosen].T)
        return np.cross(second - first, third - first)

    @cached_property
    def areas(self) -> Floats:
        """(m,)"""
        normals = (self.face_normals(rows) for rows in chunks(len(self.faces)))
        return np.concatenate([np.sqrt(np.einsum("ij,ij->i", each, each), dtype=float) for each in normals]) / 2


@dataclass(frozen=True, eq=False)
class Mesh:
    """An object in its file's own frame, in metres. Meshes with the same content are equal."""

    parts: tuple[Part, ...]
    basis: "Mesh | None" = None
    """The plainer reading of the same file, which `digest` is taken from: with polygons cut into fans, and without
    texture transforms and the colours of OFF and 3MF. Stored projects and networks know the file by that."""
    names: tuple[str, ...] = ()
    """Of the file's parts, whether they were left out or not."""
    notes: tuple[str, ...] = ()
    """Sentences on what the user should know about the file."""
    files: tuple[Path, ...] = ()
    """All that were read for it."""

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
        each = [part.vertices for part in self.parts]
        return each[0] if len(each) == 1 else np.concatenate(each)

    @property
    def corners(self) -> Floats:
        """Of every triangle, (m, 3, 3)."""
        return np.concatenate([part.vertices[part.faces] for part in self.parts]).astype(float)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, (2, 3)."""
        columns = (self.vertices[rows].T.copy() for rows in chunks(len(self.vertices)))
        ends = np.array([(each.min(1), each.max(1)) for each in columns], float)
        return np.array([ends[:, 0].min(0), ends[:, 1].max(0)])

    @property
    def extent(self) -> Floats:
        """The size along x, y and z."""
        return self.bounds[1] - self.bounds[0]

    @property
    def far_from_origin(self) -> bool:
        """Whether 32-bit coordinates would show in its shape."""
        return bool(np.abs(self.bounds).max() > 1000 * self.extent.max())

    @cached_property
    def centre(self) -> Floats:
        """The barycentre of the surface, which unlike that of the volume exists for open meshes too."""
        moments = (
            part.areas[rows] @ sum(part.vertices.take(corner, 0) for corner in part.faces[rows].T)
            for part in self.parts
            for rows in chunks(len(part.faces))
        )
        return sum(moments, np.zeros(3)) / (3 * sum(part.areas.sum() for part in self.parts))

    @cached_property
    def radius(self) -> float:
        """The distance from `centre` to the farthest vertex."""
        offsets = (self.vertices[rows] - self.centre for rows in chunks(len(self.vertices)))
        return float(np.sqrt(max(np.einsum("ij,ij->i", each, each).max() for each in offsets)))

    @cached_property
    def hull(self) -> Floats:
        """Up to 100 vertices (n, 3) that nearly span the convex hull: the outermost one in each of 100 directions."""
        vertices = self.vertices[:: len(self.vertices) // 100_000 + 1].copy()
        return vertices[np.unique([(vertices @ direction).argmax() for direction in sphere_points(100)])]

    @property
    def digest(self) -> str:
        """Identifies the content, whatever the file was called."""
        return (self.basis or self)._content

    @cached_property
    def _content(self) -> str:
        digest = hashlib.sha256()
        for part in self.parts:
            for rows in chunks(len(part.vertices)):
                digest.update((part.vertices[rows].astype("<f4") + 0).tobytes())
            for array in (part.faces.astype("<i4", copy=False), part.colours, part.texture):
                digest.update(b"-" if array is None else array.tobytes())
            digest.update(b"-" if part.uv is None else part.uv.astype("<f4").tobytes())
        return digest.hexdigest()

    def scaled(self, factor: float) -> "Mesh":
        if factor == 1:
            return self
        parts = tuple(replace(part, vertices=part.vertices * factor) for part in self.parts)
        return replace(self, parts=parts, basis=self.basis and self.basis.scaled(factor))

    def moved(self, a_from_mesh: Pose) -> "Mesh":
        return Mesh(tuple(replace(part, vertices=a_from_mesh.apply(part.vertices)) for part in self.parts))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and (self.digest, self._content) == (other.digest, other._content)

    def __hash__(self) -> int:
        return hash(self.digest)


def triangles_of(quadrilaterals: Indices) -> Indices:
    """The faces (2n, 3) that cover quadrilaterals (n, 4), wound the same way."""
    return quadrilaterals[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, max(count, 1), CHUNK))
