"""glTF and GLB meshes, which are in metres and keep colours in linear light."""

import base64
import json
import struct
from functools import partial
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from studio.formats.colour import linear_from_srgb
from studio.formats.companions import Companions
from studio.formats.mesh_limits import check_assembly, check_bytes, check_counts
from studio.formats.parts import Found, with_moved_texture
from studio.formats.scene import found_in, load_scene
from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError

COMPRESSIONS = (
    *("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"),
    *("KHR_mesh_quantization", "KHR_texture_basisu"),
)
READ_MODES, FAN = (0, 1, 4, 5), 6
"""The kinds of primitive that trimesh reads, and the one kind of surface that it does not."""


def read_gltf(companions: Companions, data: bytes) -> Found:
    kind, text, buffer = "gltf", data, b""
    if data.startswith(b"glTF"):
        total, length = struct.unpack_from("<II", data, 8)
        if total > len(data):
            raise StudioError(f"it is cut off after {len(data)} of {total} bytes")
        kind, text, buffer = "glb", data[20 : 20 + length], data[28 + length :]
    tree = json.loads(text)
    for extension in set(tree.get("extensionsRequired", ())) & set(COMPRESSIONS):
        raise StudioError(f"it is compressed with {extension}; export it without compression")
    _check_size(tree)
    _check_embedded_textures(companions, tree, buffer)
    if "EXT_mesh_gpu_instancing" in tree.get("extensionsUsed", ()):
        companions.notes.append("only one copy of each GPU instance is read. Export it without GPU instancing")
    loaded = load_scene(companions, data, kind)
    primitives = [each for mesh in tree.get("meshes", ()) for each in mesh["primitives"]]
    if any(each.get("mode") == FAN for each in primitives):
        companions.notes.append("its triangle fans are left out. Export it with plain triangles")
    amendments, read = {}, (each for each in primitives if each.get("mode", 4) in READ_MODES)
    for name, primitive in zip(loaded["geometry"], read, strict=True):
        material = tree["materials"][primitive["material"]] if "material" in primitive and "materials" in tree else {}
        texture = material.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})
        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        if transform.get("texCoord", texture.get("texCoord")):
            companions.notes.append(f"the texture of '{name}' is misplaced, as only the first UV map is read")
        if transform:
            amendments[name] = partial(with_moved_texture, _texture_move(transform))
    return found_in(loaded, kind, amendments)


def _check_size(tree: dict[str, Any]) -> None:
    counts = [accessor["count"] for accessor in tree.get("accessors", ())]
    check_counts(0, min(counts, default=0))
    # Accessors may overlap or have no data at all, so the file's size does not bound them.
    check_bytes(4 * sum(counts), "unpacked, it")
    check_bytes(sum(view["byteLength"] for view in tree.get("bufferViews", ())), "unpacked, it")
    sizes = [
        sum(counts[each.get("indices", each["attributes"].get("POSITION", 0))] // 3 for each in mesh["primitives"])
        for mesh in tree.get("meshes", ())
    ]
    check_counts(sum(sizes))
    nodes = [*tree.get("nodes", ()), {"children": tree.get("scenes", [{}])[tree.get("scene", 0)].get("nodes", ())}]
    check_assembly(
        -1, lambda at: sizes[nodes[at]["mesh"]] if "mesh" in nodes[at] else 0, lambda at: nodes[at].get("children", ())
    )


def _texture_move(transform: dict[str, Any]) -> Floats:
    """The matrix (2, 3) of KHR_texture_transform, which counts v downwards, for v that counts upwards."""
    (x, y), (width, height) = transform.get("offset", (0, 0)), transform.get("scale", (1, 1))
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    flip = np.array([[1, 0, 0], [0, -1, 1], [0, 0, 1]])
    return (flip @ [[cos * width, sin * height, x], [-sin * width, cos * height, y], [0, 0, 1]] @ flip)[:2]


def glb_bytes(mesh: Mesh) -> bytes:
    # Vertices have 32 bits, but a node's translation has 64.
    scene, shift = trimesh.Scene(), mesh.bounds[0] * mesh.far_from_origin
    for index, part in enumerate(mesh.parts):
        geometry = trimesh.Trimesh(part.vertices - shift, part.faces, process=False)
        if part.texture is not None:
            material = trimesh.visual.material.PBRMaterial(
                baseColorTexture=Image.fromarray(part.texture), metallicFactor=0.0
            )
            geometry.visual = trimesh.visual.TextureVisuals(uv=part.uv, material=material)
        if part.colours is not None:
            # trimesh writes its own vertex colours as bytes, which in linear light cannot tell dark shades apart.
            geometry.vertex_attributes["_COLOR_0"] = linear_from_srgb(part.colours / 255).astype(np.float32)
        placement = trimesh.transformations.translation_matrix(shift) if shift.any() else None
        scene.add_geometry(geometry, geom_name=part.name or f"part {index + 1}", transform=placement)
    return trimesh.exchange.gltf.export_glb(scene, include_normals=False, tree_postprocessor=_name_colours)


def _name_colours(tree: dict[str, Any]) -> None:
    for attributes in (primitive["attributes"] for mesh in tree["meshes"] for primitive in mesh["primitives"]):
        if "_COLOR_0" in attributes:
            attributes["COLOR_0"] = attributes.pop("_COLOR_0")


def _check_embedded_textures(companions: Companions, tree: dict[str, Any], buffer: bytes) -> None:
    """trimesh leaves out, in silence, a picture that it cannot open."""
    for index, image in enumerate(tree.get("images", ())):
        name = image.get("name", f"number {index + 1}")
        if image.get("uri", "").startswith("data:"):
            companions.texture(name, base64.b64decode(image["uri"].partition(",")[2]))
        elif "bufferView" in image and buffer and image.get("mimeType") != "image/ktx2":
            view = tree["bufferViews"][image["bufferView"]]
            start = view.get("byteOffset", 0)
            companions.texture(name, buffer[start : start + view["byteLength"]])
