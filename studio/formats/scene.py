"""Parts from trimesh's loaders.

The loaders' own output is used, because `trimesh.Trimesh` rounds colours to bytes and invents a grey and a texture.
"""

import io
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from trimesh.exchange.load import mesh_loaders
from trimesh.geometry import triangulate_quads
from trimesh.scene.transforms import SceneGraph
from trimesh.units import unit_conversion
from trimesh.visual.material import MultiMaterial, PBRMaterial

from studio.formats.colour import colour_bytes, colour_fractions, srgb_from_linear
from studio.formats.companions import Companions
from studio.formats.mesh_limits import check_counts
from studio.formats.parts import Found
from studio.formats.picture import rgb_pixels
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError

LINEAR_COLOUR_KINDS = ("gltf", "glb", "step")
TEXTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".dds", ".ktx2", ".psd")

Loaded = dict[str, Any]

# With no handler, what trimesh logs of a damaged file would be printed with its traceback.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


class _Resolver:
    """Hands trimesh the files that a mesh names, and keeps the failures, which trimesh swallows."""

    def __init__(self, companions: Companions, supplied: dict[str, bytes], *, only_pictures: bool) -> None:
        self._only_pictures = only_pictures
        self._companions, self._supplied = companions, supplied
        self.failures: list[Exception] = []

    def get(self, name: str) -> bytes:
        if name in self._supplied:
            return self._supplied[name]
        try:
            data = self._companions.read(name)
            if name.lower().endswith(TEXTURE_SUFFIXES) or self._only_pictures:
                self._companions.texture(name)
        except (StudioError, OSError) as error:
            self.failures.append(error)
            raise
        return data

    __getitem__ = get


def load_scene(companions: Companions, data: bytes, kind: str, supplied: dict[str, bytes] | None = None) -> Loaded:
    """What trimesh's loader for `kind` (a suffix without the dot) makes of `data`, the mesh file's content.

    `supplied` stands in for files that it names.
    """
    resolver = _Resolver(companions, supplied or {}, only_pictures=kind in ("obj", "dae"))
    loaded = mesh_loaders[kind](file_obj=io.BytesIO(data), file_type=kind, resolver=resolver)
    if resolver.failures:
        raise resolver.failures[0]
    return loaded if "geometry" in loaded else {"geometry": {companions.mesh_path.stem: loaded}}


def found_in(loaded: Loaded, kind: str, amendments: Mapping[str, Callable[[Part], Part]] | None = None) -> Found:
    """One part for each use of each triangle mesh, in the scene's frame and the file's order.

    `amendments` add, by the name of a geometry, what trimesh does not read.
    """
    graph = SceneGraph(base_frame=loaded.get("base_frame", "world"), repair_rigid=None)
    for edge in loaded.get("graph", [{"frame_to": f"{name} node", "geometry": name} for name in loaded["geometry"]]):
        graph.update(**edge)
    placements = graph.geometry_nodes
    textures: dict[int, Pixels] = {}

    def texture_of(image: Image.Image) -> Pixels:
        if id(image) not in textures:
            textures[id(image)] = rgb_pixels(image)
        return textures[id(image)]

    used = {
        name: each for name, each in loaded["geometry"].items() if name in placements and len(each.get("faces", ()))
    }
    check_counts(*(sum(len(used[name][key]) * len(placements[name]) for name in used) for key in ("faces", "vertices")))
    parts, basis = [], []
    for name, geometry in used.items():
        plain = _part(name, geometry, kind in LINEAR_COLOUR_KINDS, texture_of)
        part = amendments[name](plain) if amendments and name in amendments else plain
        for node in placements[name]:
            title = _title(graph, node, name, geometry) if kind in ("gltf", "glb", "3mf") else part.name
            parts.append(replace(_placed(part, graph[node][0]), name=title))
            basis.append(parts[-1] if part is plain else _placed(plain, graph[node][0]))
    if kind in ("step", "dae"):
        parts = _numbered(parts)
    unit = next((each.get("metadata", {}).get("units") for each in loaded["geometry"].values()), None)
    return Found(parts, basis if amendments else None, unit_conversion(unit, "meters") if unit else None)


def _title(graph: SceneGraph, node: str, name: str, geometry: Loaded) -> str:
    """The names of the nodes down to it, as in "car/door". trimesh numbers the nodes that have none."""
    steps, parents = [node], graph.transforms.parents
    while steps[0] in parents and len(steps) <= len(parents):
        steps.insert(0, parents[steps[0]])
    # Each material of a node's mesh gets a node of its own.
    steps = [str(step) for step in steps[1 : -1 if geometry.get("metadata", {}).get("from_gltf_primitive") else None]]
    own = steps[-1] if steps else name
    own = own if not own.isdigit() else f"part {own}" if name.isdigit() or name.startswith("GLTF") else name
    return "/".join([*(step for step in steps[:-1] if not step.isdigit()), own])


def _numbered(parts: list[Part]) -> list[Part]:
    """So that one of several copies can be left out."""
    totals, seen, named = Counter(part.name for part in parts), Counter[str](), []
    for part in parts:
        seen[part.name] += 1
        named.append(replace(part, name=f"{part.name}/{seen[part.name]}") if totals[part.name] > 1 else part)
    return named


def _part(name: str, geometry: Loaded, linear: bool, texture_of: Callable[[Image.Image], Pixels]) -> Part:
    vertices, visual = np.asarray(geometry["vertices"], float), geometry.get("visual")
    if isinstance(getattr(visual, "material", None), MultiMaterial):
        return _of_several_colours(Part(vertices, np.asarray(geometry["faces"]), name=str(name)), visual)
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


def _of_several_colours(part: Part, visual: Any) -> Part:
    """A STEP solid whose surfaces differ in colour. They share no vertices."""
    bases = [_material(material)[1] for material in visual.material.materials]
    palette = colour_bytes(srgb_from_linear(np.array([np.ones(3) if base is None else base for base in bases])))
    colours = np.zeros(part.vertices.shape, np.uint8)
    colours[part.faces] = palette[visual.face_materials][:, None]
    return replace(part, colours=colours)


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
