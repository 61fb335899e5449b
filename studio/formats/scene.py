"""Parts from trimesh's loaders.

The loaders' own output is used, because `trimesh.Trimesh` rounds colours to bytes and invents a grey and a texture.
"""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from trimesh.exchange.load import mesh_loaders
from trimesh.geometry import triangulate_quads
from trimesh.scene.transforms import SceneGraph
from trimesh.visual.material import PBRMaterial

from studio.formats.colour import colour_bytes, colour_fractions, srgb_from_linear
from studio.formats.companions import decode_texture, read_companion
from studio.formats.picture import rgb_pixels
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError

LINEAR_COLOUR_KINDS = ("gltf", "glb", "step")
TEXTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".dds", ".ktx2", ".psd")

Loaded = dict[str, Any]


class _Resolver:
    """Hands trimesh the files that a mesh names, and keeps the failures, which trimesh swallows."""

    def __init__(self, mesh_path: Path, supplied: dict[str, bytes]) -> None:
        self._mesh_path, self._supplied = mesh_path, supplied
        self.failures: list[Exception] = []

    def get(self, name: str) -> bytes:
        if name in self._supplied:
            return self._supplied[name]
        try:
            data = read_companion(self._mesh_path, name)
            if name.lower().endswith(TEXTURE_SUFFIXES):
                decode_texture(name, data)
        except (StudioError, OSError) as error:
            self.failures.append(error)
            raise
        return data

    __getitem__ = get


def load_scene(path: Path, data: bytes, kind: str, supplied: dict[str, bytes] | None = None) -> Loaded:
    """What trimesh's loader for `kind` (a suffix without the dot) makes of `data`, the content of `path`.

    `supplied` stands in for files that it names.
    """
    resolver = _Resolver(path, supplied or {})
    loaded = mesh_loaders[kind](file_obj=io.BytesIO(data), file_type=kind, resolver=resolver)
    if resolver.failures:
        raise resolver.failures[0]
    return loaded if "geometry" in loaded else {"geometry": {path.stem: loaded}}


def scene_parts(loaded: Loaded, kind: str) -> list[Part]:
    """One part for each use of each triangle mesh, in the scene's frame and the file's order."""
    graph = SceneGraph(base_frame=loaded.get("base_frame", "world"), repair_rigid=None)
    for edge in loaded.get("graph", [{"frame_to": f"{name} node", "geometry": name} for name in loaded["geometry"]]):
        graph.update(**edge)
    placements = graph.geometry_nodes
    textures: dict[int, Pixels] = {}

    def texture_of(image: Image.Image) -> Pixels:
        if id(image) not in textures:
            textures[id(image)] = rgb_pixels(image)
        return textures[id(image)]

    parts = []
    for name, geometry in loaded["geometry"].items():
        if name in placements and len(geometry.get("faces", ())):
            part = _part(name, geometry, kind in LINEAR_COLOUR_KINDS, texture_of)
            parts += [_placed(part, graph[node][0]) for node in placements[name]]
    return parts


def _part(name: str, geometry: Loaded, linear: bool, texture_of: Callable[[Image.Image], Pixels]) -> Part:
    vertices, visual = np.asarray(geometry["vertices"], float), geometry.get("visual")
    image, base = _material(getattr(visual, "material", None))
    uv = getattr(visual, "uv", None)
    if image is not None and uv is None:
        raise StudioError(f"its part '{name}' has a texture but no texture coordinates")
    painted = geometry.get("vertex_colors")
    if painted is None and visual is not None:
        painted = visual.vertex_attributes.data.get("color")
    colours = None if painted is None else colour_fractions(painted)
    if linear and base is not None and (image is None or base.min() < 1):
        colours = base if colours is None else colours * base
    elif not linear:
        # Outside glTF colours do not multiply: a texture hides vertex colours, and those hide the material's.
        colours = None if image is not None else base if colours is None else colours
    if colours is not None:
        colours = np.broadcast_to(srgb_from_linear(colours) if linear else colours, vertices.shape)
    return Part(
        vertices,
        triangulate_quads(geometry["faces"]),
        None if colours is None else colour_bytes(colours),
        None if image is None else np.asarray(uv),
        None if image is None else texture_of(image),
        str(name),
    )


def _material(material: Any) -> tuple[Image.Image | None, Floats | None]:
    """The texture and the base colour (3,) that the file gives, without trimesh's stand-ins."""
    if material is None:
        return None, None
    if isinstance(material, PBRMaterial):
        image, base = material.baseColorTexture, material.baseColorFactor
    else:
        # A picture that came from no file has no format.
        image = material.image if getattr(material.image, "format", None) else None
        base = np.broadcast_to(material.kwargs["kd"], 3) if "kd" in material.kwargs else None
    return image, None if base is None else colour_fractions(base)


def _placed(part: Part, scene_from_part: Floats) -> Part:
    linear, shift = scene_from_part[:3, :3], scene_from_part[:3, 3]
    # A mirror would turn the faces inside out.
    faces = part.faces[:, ::-1] if np.linalg.det(linear) < 0 else part.faces
    return replace(part, vertices=part.vertices @ linear.T + shift, faces=faces)
