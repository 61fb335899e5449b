"""Writing PLY meshes as BOP's tools read them: one list of triangles, with vertex colours or one texture."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from studio.formats.photo import write_picture
from studio.formats.units import metres_per
from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.mesh import NO_COLOUR, Mesh, Part
from studio.runtime.files import replacing

ATLAS_SIDE = 4096
GUTTER = 2
"""Texels around each part of an atlas, so that filtering does not mix two of them."""


def write_ply(path: Path, mesh: Mesh, unit: str, *, state_unit: bool = False) -> None:
    """Binary, with normals. A texture goes beside it, as a PNG of the same name. The unit is stated in a comment."""
    parts = _on_one_texture(mesh.parts) if mesh.textured else mesh.parts
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])[:-1]
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)])
    normals = np.zeros_like(mesh.vertices)
    np.add.at(normals, faces, np.concatenate([part.face_normals() for part in parts])[:, None])
    columns = [mesh.vertices / metres_per(unit), normalised(normals)]
    kinds = ["double" if mesh.far_from_origin else "float"] * 3 + ["float"] * 3
    properties = list(zip(kinds, ("x", "y", "z", "nx", "ny", "nz"), strict=True))
    header = ["ply", "format binary_little_endian 1.0", *[f"comment unit {unit}"] * state_unit]
    if parts[0].texture is not None:
        write_picture(path.with_suffix(".png"), parts[0].texture)
        header.append(f"comment TextureFile {path.stem}.png")
        columns.append(np.concatenate([part.uv for part in parts]))
        properties += [("float", "texture_u"), ("float", "texture_v")]
    elif mesh.coloured:
        columns.append(np.concatenate([_colours(part) for part in parts]))
        properties += [("uchar", name) for name in ("red", "green", "blue")]
    header += [f"element vertex {len(normals)}", *(f"property {kind} {name}" for kind, name in properties)]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"]
    layout = np.dtype([(name, {"double": "<f8", "float": "<f4", "uchar": "u1"}[kind]) for kind, name in properties])
    triangles = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    triangles["count"], triangles["corners"] = 3, faces
    body = unstructured_to_structured(np.hstack(columns), layout).tobytes() + triangles.tobytes()
    with replacing(path) as scratch:
        scratch.write_bytes("\n".join(header).encode() + body)


def _colours(part: Part) -> Pixels:
    plain = NO_COLOUR if part.texture is None else 255
    return np.full((len(part.vertices), 3), plain, np.uint8) if part.colours is None else part.colours


def _on_one_texture(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """Parts that differ in texture or tint get a cell each in an atlas. Vertex colours there become their mean."""
    if all(part.texture is parts[0].texture and _colours(part).min() == 255 for part in parts):
        return parts
    across = math.ceil(math.sqrt(len(parts)))
    largest = max(max(part.texture.shape[:2]) for part in parts if part.texture is not None)
    side = max(min(max(largest, 256), ATLAS_SIDE // across - 2 * GUTTER), 1)
    pitch = side + 2 * GUTTER
    atlas, placed = np.zeros((across * pitch, across * pitch, 3), np.uint8), []
    for index, part in enumerate(parts):
        picture, uv = _cell(part, side)
        top, left = (pitch * place for place in divmod(index, across))
        atlas[top : top + pitch, left : left + pitch] = np.pad(picture, [(GUTTER,) * 2] * 2 + [(0, 0)], "edge")
        corner = np.array([left, len(atlas) - top - pitch]) + GUTTER
        placed.append(replace(part, colours=None, uv=(corner + uv * side) / len(atlas), texture=atlas))
    return tuple(placed)


def _cell(part: Part, side: int) -> tuple[Pixels, Floats]:
    """The part's surface as a square picture, with repeats written out, and its coordinates (n, 2) there."""
    tint = _colours(part).mean(0)
    if part.texture is None or part.uv is None:
        return np.full((side, side, 3), tint.round(), np.uint8), np.full((len(part.vertices), 2), 0.5)
    low = np.floor(part.uv.min(0))
    repeats = np.maximum(np.ceil(part.uv.max(0)) - low, 1)
    columns, rows = np.minimum(repeats, side).astype(int).tolist()
    tile = cv2.resize(part.texture, (math.ceil(side / columns), math.ceil(side / rows)), interpolation=cv2.INTER_AREA)
    picture = cv2.resize(np.tile(tile, (rows, columns, 1)), (side, side), interpolation=cv2.INTER_AREA)
    return (picture * tint / 255).round().astype(np.uint8), (part.uv - low) / repeats
