"""Checked parts from the arrays that mesh readers find."""

from dataclasses import dataclass, replace

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError


@dataclass(frozen=True)
class Found:
    """What a reader makes of a file, in the file's own numbers."""

    parts: list[Part]
    basis: list[Part] | None = None
    """See `Mesh.basis`."""
    metres_per_unit: float | None = None
    names: tuple[str, ...] | None = None
    """Of the file's parts, if the reader has itself left out those that it should."""


def check_indices(indices: Indices, count: int) -> None:
    if indices.min() < 0 or indices.max() >= count:
        raise StudioError("a face uses a vertex that is not in the file")


def checked(part: Part) -> Part:
    """The part without unused vertices, in the usual types of array. Refuses one that cannot be drawn."""
    check_indices(part.faces, len(part.vertices))
    used = np.zeros(len(part.vertices), bool)
    used[part.faces] = True
    if not used.all():
        part = with_vertices(part, np.flatnonzero(used), (np.cumsum(used) - 1)[part.faces])
    if not np.isfinite(part.vertices).all():
        raise StudioError("a vertex is not a finite number (NaN or infinity)")
    uv = None
    if part.uv is not None:
        if not np.isfinite(part.uv).all():
            raise StudioError("a texture coordinate is not a finite number (NaN or infinity)")
        # glTF stores 1 - v. Rounding likewise here lets a mesh keep its digest when it is saved and read again.
        uv = part.uv.astype(np.float32)
        uv[:, 1] = 1 - (1 - uv[:, 1])
    # Adding zero turns -0.0 into 0.0, for the digest's sake too.
    return replace(
        part, vertices=np.add(part.vertices, 0.0, dtype=float), faces=np.asarray(part.faces, np.int32), uv=uv
    )


def with_vertices(part: Part, chosen: Indices, faces: Indices) -> Part:
    """The part with only the `chosen` (n,) vertices, which may repeat, and `faces` (m, 3) that index those."""
    colours = None if part.colours is None else part.colours[chosen]
    uv = None if part.uv is None else part.uv[chosen]
    return replace(part, vertices=part.vertices[chosen], faces=faces, colours=colours, uv=uv)


def unshared(part: Part) -> Part:
    """With three vertices to each face, so that each corner can have its own colour or texture coordinates."""
    check_indices(part.faces, len(part.vertices))
    return with_vertices(part, part.faces.ravel(), np.arange(part.faces.size).reshape(-1, 3))


def with_moved_texture(move: Floats, part: Part) -> Part:
    """`move` (2, 3) takes (u, v, 1) to the new texture coordinates."""
    return part if part.uv is None else replace(part, uv=part.uv @ move[:, :2].T + move[:, 2])
