"""glTF and GLB meshes, which are in metres and keep colours in linear light."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from studio.formats.colour import linear_from_srgb
from studio.formats.companions import decode_texture
from studio.formats.scene import load_scene, scene_parts
from studio.geometry.mesh import Mesh, Part
from studio.runtime.errors import StudioError

COMPRESSIONS = (
    *("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"),
    *("KHR_mesh_quantization", "KHR_texture_basisu"),
)


def read_gltf(path: Path, data: bytes) -> list[Part]:
    kind, text, buffer = "gltf", data, b""
    if data.startswith(b"glTF"):
        total, length = struct.unpack_from("<II", data, 8)
        if total > len(data):
            raise StudioError(f"it is cut off after {len(data)} of {total} bytes")
        kind, text, buffer = "glb", data[20 : 20 + length], data[28 + length :]
    tree = json.loads(text)
    for extension in set(tree.get("extensionsRequired", ())) & set(COMPRESSIONS):
        raise StudioError(f"it is compressed with {extension}; export it without compression")
    _check_embedded_textures(tree, buffer)
    return scene_parts(load_scene(path, data, kind), kind)


def glb_bytes(mesh: Mesh) -> bytes:
    scene = trimesh.Scene()
    for index, part in enumerate(mesh.parts):
        geometry = trimesh.Trimesh(part.vertices, part.faces, process=False)
        if part.texture is not None:
            material = trimesh.visual.material.PBRMaterial(
                baseColorTexture=Image.fromarray(part.texture), metallicFactor=0.0
            )
            geometry.visual = trimesh.visual.TextureVisuals(uv=part.uv, material=material)
        if part.colours is not None:
            # trimesh writes its own vertex colours as bytes, which in linear light cannot tell dark shades apart.
            geometry.vertex_attributes["_COLOR_0"] = linear_from_srgb(part.colours / 255).astype(np.float32)
        scene.add_geometry(geometry, geom_name=part.name or f"part {index + 1}")
    return trimesh.exchange.gltf.export_glb(scene, include_normals=False, tree_postprocessor=_name_colours)


def _name_colours(tree: dict[str, Any]) -> None:
    for attributes in (primitive["attributes"] for mesh in tree["meshes"] for primitive in mesh["primitives"]):
        if "_COLOR_0" in attributes:
            attributes["COLOR_0"] = attributes.pop("_COLOR_0")


def _check_embedded_textures(tree: dict[str, Any], buffer: bytes) -> None:
    """trimesh leaves out, in silence, a picture that it cannot open."""
    for index, image in enumerate(tree.get("images", ())):
        name = image.get("name", f"number {index + 1}")
        if image.get("uri", "").startswith("data:"):
            decode_texture(name, base64.b64decode(image["uri"].partition(",")[2]))
        elif "bufferView" in image and buffer and image.get("mimeType") != "image/ktx2":
            view = tree["bufferViews"][image["bufferView"]]
            start = view.get("byteOffset", 0)
            decode_texture(name, buffer[start : start + view["byteLength"]])
