"""DAE and 3MF. Each is looked through before trimesh reads it, for its size and for what trimesh passes over."""

import io
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from lxml import etree
from trimesh.exchange.threemf import root_model_path

from studio.formats.companions import Companions
from studio.formats.dae_polygons import cut_concave_polygons
from studio.formats.mesh_limits import check_assembly, check_bytes
from studio.formats.parts import Found, unshared
from studio.formats.scene import found_in, load_scene
from studio.geometry.arrays import Pixels
from studio.geometry.mesh import NO_COLOUR, Part
from studio.runtime.errors import StudioError

MOST_PACKING = 100
"""Real models shrink to about a tenth in an archive."""
DAE_SURFACES = ("{*}triangles", "{*}polylist", "{*}polygons", "{*}tristrips", "{*}trifans")
PRODUCTION_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"


def read_dae(companions: Companions, data: bytes) -> Found:
    root = _parsed(data)
    by_url = {f"#{each.get('id')}": each for each in root.iter("{*}node", "{*}geometry")}

    def triangles(element: Any) -> int:
        lists = (each for mesh in element.iterchildren("{*}mesh") for each in mesh.iterchildren(*DAE_SURFACES))
        return sum(int(each.get("count", 0)) for each in lists)

    def children(element: Any) -> list[Any]:
        uses = [
            by_url.get(each.get("url")) for each in element.iterchildren("{*}instance_node", "{*}instance_geometry")
        ]
        return [*element.iterchildren("{*}node"), *(each for each in uses if each is not None)]

    declared = min((check_assembly(scene, triangles, children) for scene in root.iter("{*}visual_scene")), default=0)
    found = found_in(load_scene(companions, data, "dae"), "dae")
    if sum(len(part.faces) for part in found.parts) < declared:
        companions.notes.append("some of its faces cannot be read, and are left out")
    if cut_concave_polygons(root):
        recut = found_in(load_scene(companions, etree.tostring(root), "dae"), "dae")
        return replace(recut, basis=found.parts)
    return found


def read_3mf(companions: Companions, data: bytes) -> Found:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(each.file_size for each in archive.infolist())
        check_bytes(size, "unpacked, it")
        if size > max(MOST_PACKING * len(data), 50_000_000):
            raise StudioError(f"it unpacks to more than {MOST_PACKING} times its size, which no real model does")
        # Without a size, `read` unpacks all that there is before it compares that with what was declared.
        files = {each.filename.lower(): archive.open(each).read(each.file_size) for each in archive.infolist()}
    colours = _corner_colours(files, companions.notes)
    loaded = load_scene(companions, data, "3mf")
    pairs = zip(loaded["geometry"], colours, strict=True)
    return found_in(loaded, "3mf", {name: partial(_painted, own) for name, own in pairs if own is not None})


def _corner_colours(files: dict[str, bytes], notes: list[str]) -> list[Pixels | None]:
    """For each object with a mesh, in trimesh's order."""
    models = [root_model_path({name: io.BytesIO(data) for name, data in files.items()})]
    counts: dict[tuple[str, str], int] = {}
    uses: dict[tuple[str, str], list[tuple[str, str]]] = {}
    colours = []
    for model in models:
        root = _parsed(files[model])
        palettes = {
            group.get("id"): [each.get("color") or each.get("displaycolor") for each in group.iterchildren("{*}*")]
            for group in root.iter("{*}basematerials", "{*}colorgroup")
        }
        if root.find(".//{*}texture2d") is not None:
            notes.append("its textures are not read. Export it as GLB to keep them")
        for element in root.iter("{*}object", "{*}build"):
            key, triangles = (model, element.get("id", "")), list(element.iter("{*}triangle"))
            counts[key] = len(triangles)
            uses[key] = [
                (each.get(PRODUCTION_PATH, model).strip("/").lower(), each.get("objectid"))
                for each in element.iter("{*}component", "{*}item")
            ]
            models += [path for path in dict(uses[key]) if path in files and path not in models]
            if element.find("{*}mesh") is not None:
                colours.append(_colours_of(element, triangles, palettes) if palettes else None)
    check_assembly((models[0], ""), lambda key: counts.get(key, 0), lambda key: uses.get(key, ()))
    return colours


def _colours_of(element: Any, triangles: list[Any], palettes: dict[str, list[str]]) -> Pixels | None:
    """(3 m, 3). A triangle's own colours come before its object's."""
    codes: list[str | None] = []
    for triangle in triangles:
        palette = palettes.get(triangle.get("pid", element.get("pid")), [])
        first = triangle.get("p1", element.get("pindex", 0))
        places = (int(triangle.get(corner, first)) for corner in ("p1", "p2", "p3"))
        codes += [palette[place] if place < len(palette) else None for place in places]
    if not any(codes):
        return None
    text = "".join(code[1:7] if code else f"{NO_COLOUR:x}" * 3 for code in codes)
    return np.frombuffer(bytes.fromhex(text), np.uint8).reshape(len(codes), 3)


def _painted(colours: Pixels, part: Part) -> Part:
    return replace(unshared(part), colours=colours)


def _parsed(data: bytes) -> Any:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
    definitions = root.getroottree().docinfo.internalDTD
    if definitions is not None and definitions.entities():
        raise StudioError("it defines XML entities, which can stand for other files")
    return root
