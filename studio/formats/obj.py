"""OBJ meshes with their MTL materials, tidied into the plain form that trimesh reads correctly."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
from trimesh.util import decode_text

from studio.formats.companions import Companions, Missing
from studio.formats.mesh_limits import check_counts
from studio.formats.mesh_source import left_out
from studio.formats.obj_bulk import Bulk, read_bulk
from studio.formats.parts import Found, with_moved_texture
from studio.formats.polygons import fans, unfolded
from studio.formats.scene import found_in, load_scene
from studio.geometry.arrays import Floats
from studio.runtime.errors import StudioError

LIBRARY = "materials.mtl"
MAP_OPTIONS = re.compile(r"(?im)^(map_kd)(?: +-(?:[a-z]+(?: +(?:[-+\d.e]+|on|off)(?= ))+|imfchan +\w))+")
POLYGON = re.compile(r"\nf((?: +\S+){4,})")


def read_obj(companions: Companions, data: bytes, without: Collection[str] = ()) -> Found:
    """One part for each material, in the file's own numbers. The names are those of its objects or groups."""
    check_counts(data.count(b"\nf "), data.count(b"\nv "))
    bulk = read_bulk(data)
    # Patterns that begin with a line break, and not with ^, are found many times faster.
    text = "\n" + _tidied(bulk.outline if bulk else data)
    if "#" in text:
        text = re.sub(r"(\n(?:v[tn]?|f) [^#\n]*)#.*", r"\1", text)
    if re.search(r"\n[vf](?: +\S+){0,2} *(?=\n|$)", text):
        raise StudioError("it is cut off or damaged, as a vertex or a face has fewer than three numbers")
    if re.search(r"\nf(?: .*)? 0(?=[/\s])", text):
        raise StudioError("a face uses vertex 0, but an OBJ counts its vertices from 1")
    if re.search(r"\nv [^,\n]*,", text):
        raise StudioError("its numbers have commas. Export it again with decimal points")
    if re.search(r"\nf [^-\n]*-", text):
        text = _with_absolute_indices(text)
    materials = _materials(companions, text)
    names, text = _groups(text, without)
    found = _parts(companions, text, materials, bulk)
    if recut := _with_concave_polygons_cut(text):
        found = Found(_parts(companions, recut, materials).parts, found.basis or found.parts)
    return replace(found, names=names)


def _materials(companions: Companions, text: str) -> str:
    libraries = []
    for line in dict.fromkeys(re.findall(r"\nmtllib +(\S.*)", text)):
        # One line may list several libraries, and a library's name may have spaces.
        for name in re.split(r"(?i)(?<=\.mtl) +", line.strip()):
            try:
                libraries.append(_tidied(companions.read(name)))
            except Missing:
                companions.notes.append(f"'{name}' is missing from its folder, so its colours and textures are lost")
    return "".join(libraries)


def _parts(companions: Companions, text: str, materials: str, bulk: Bulk | None = None) -> Found:
    supplied = {LIBRARY: MAP_OPTIONS.sub(r"\1", materials).encode()}
    loaded = load_scene(companions, f"mtllib {LIBRARY}{text}".encode(), "obj", supplied)
    moves, amendments = _texture_moves(materials), {}
    for name, geometry in loaded["geometry"].items():
        if bulk:
            bulk.fill(geometry)
        material = getattr(getattr(geometry.get("visual"), "material", None), "name", None)
        if material in moves:
            amendments[name] = partial(with_moved_texture, moves[material])
    return found_in(loaded, "obj", amendments)


def _texture_moves(materials: str) -> dict[str, Floats]:
    """By material, the matrix (2, 3) of its texture's -s and -o options."""
    moves: dict[str, Floats] = {}
    for block in re.split(r"(?im)^newmtl +", materials)[1:]:
        if options := MAP_OPTIONS.search(block):
            move = np.eye(2, 3)
            for letter, numbers in re.findall(r" -([so])((?: +[-+]?[\d.][-+\d.e]*){1,2})", options[0]):
                for row, number in enumerate(numbers.split()):
                    move[row, row if letter == "s" else 2] = float(number)
            moves[" ".join(block.partition("\n")[0].split())] = move
    return moves


def _groups(text: str, without: Collection[str]) -> tuple[tuple[str, ...], str]:
    """The names of the objects, else the groups, else the materials; and the text less the faces that are left out."""
    for keyword in ("o", "g", "usemtl"):
        heads = list(re.finditer(rf"\n{keyword} +(\S.*)", text))
        starts = [0, *(head.start() for head in heads)]
        spans = list(zip(["unnamed", *(head[1] for head in heads)], starts, [*starts[1:], len(text)], strict=True))
        names = tuple(dict.fromkeys(name for name, start, end in spans if text.find("\nf ", start, end) >= 0))
        if len(names) > 1:
            break
    if gone := left_out(names, without):
        text = "".join(re.sub(r"\nf .*", "", text[a:b]) if name in gone else text[a:b] for name, a, b in spans)
    return names, text


def _with_concave_polygons_cut(text: str) -> str | None:
    """None if there are none."""
    polygons = [line.split() for line in POLYGON.findall(text)]
    if not polygons:
        return None
    words = np.array([word for polygon in polygons for word in polygon], object)
    vertices = np.array(re.findall(r"\nv +(\S+) +(\S+) +(\S+)", text), float)
    lengths = np.array(list(map(len, polygons)))
    places = unfolded(vertices, np.array([int(word.partition("/")[0]) - 1 for word in words]), *fans(lengths))
    if places is None:
        return None
    lines = iter(f"\nf {' '.join(triangle)}" for triangle in words[places])
    return POLYGON.sub(lambda polygon: "".join(next(lines) for _ in polygon[1].split()[2:]), text)


def _tidied(data: bytes) -> str:
    """Without comment lines, indents, tabs and continued lines."""
    lines = (line.strip() for line in decode_text(data).lstrip("\ufeff").replace("\t", " ").splitlines())
    return "".join(f"{line}\n" for line in lines if not line.startswith("#")).replace("\\\n", " ")


def _with_absolute_indices(text: str) -> str:
    """A negative index counts back from its own line, but trimesh counts back from the end of the file."""
    counts = {"v": 0, "vt": 0, "vn": 0}

    def absolute(corner: str) -> str:
        indices = zip(corner.split("/"), counts.values(), strict=False)
        return "/".join(str(count + 1 + int(index)) if "-" in index else index for index, count in indices)

    lines = []
    for line in text.splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword in counts:
            counts[keyword] += 1
        lines.append("f " + " ".join(map(absolute, rest.split())) if keyword == "f" else line)
    return "\n".join(lines)
