"""PLY meshes.

trimesh's reader refuses binary files that mix triangles and quads, as Blender writes them, takes a cut-off text file
for a whole one, and knows only one texture.
"""

import re
import struct
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from studio.formats.colour import colour_bytes, colour_fractions
from studio.formats.companions import Companions
from studio.formats.mesh_limits import check_counts
from studio.formats.parts import Found, unshared
from studio.formats.polygons import fans, unfolded
from studio.geometry.arrays import Indices, Pixels
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError

TYPE_NAMES = {
    "b": "char int8",
    "B": "uchar uint8",
    "h": "short int16",
    "H": "ushort uint16",
    "i": "int int32",
    "I": "uint uint32",
    "q": "int64",
    "Q": "uint64",
    "f": "float float32",
    "d": "double float64",
}
TYPE_CODES = {name: code for code, names in TYPE_NAMES.items() for name in names.split()}
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
UV_NAMES = (("texture_u", "texture_v"), ("u", "v"), ("s", "t"))
COLOUR_NAMES = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
CUT_OFF = "it is cut off, holding less than its header declares"


class _Property(NamedTuple):
    name: str
    code: str
    length_code: str | None
    """Given for a list."""


class _Column(NamedTuple):
    values: np.ndarray
    """Those of all rows, joined."""
    lengths: Indices


@dataclass
class _Element:
    name: str
    rows: int
    properties: list[_Property] = field(default_factory=list)


Table = dict[str, _Column]


def check_ply_counts(head: bytes) -> None:
    """From the start of the file."""
    declared = dict(re.findall(rb"element +(vertex|face) +(-?\d+)", head.partition(b"end_header")[0].lower()))
    check_counts(int(declared.get(b"face", 0)), int(declared.get(b"vertex", 0)))


def read_ply(companions: Companions, data: bytes) -> Found:
    """One part for each texture."""
    encoding, elements, texture_names, start = ply_header(data)
    tables = ply_tables(data[start:], encoding, elements)
    vertex, face = tables.get("vertex", {}), tables.get("face", {})
    polygons = face.get("vertex_indices") or face.get("vertex_index")
    vertices = _stacked(vertex, (("x", "y", "z"),))
    if polygons is None or vertices is None:
        return Found([])
    indices = np.asarray(polygons.values, np.int64)
    corners, owners = fans(polygons.lengths)
    if not len(corners):
        return Found([])

    def parts(corners: Indices) -> list[Part]:
        part = Part(vertices, indices[corners], name=companions.mesh_path.stem)
        return _dressed(part, vertex, face, corners, owners, texture_names, companions)

    if texture_names and "texcoord" in face and not np.array_equal(face["texcoord"].lengths, 2 * polygons.lengths):
        raise StudioError("some of its faces have no texture coordinates")
    recut = unfolded(vertices, indices, corners, owners)
    return Found(parts(corners)) if recut is None else Found(parts(recut), parts(corners))


def _dressed(
    part: Part,
    vertex: Table,
    face: Table,
    corners: Indices,
    owners: Indices,
    texture_names: list[str],
    companions: Companions,
) -> list[Part]:
    """With its colours or textures."""
    if not texture_names:
        vertex_colours, face_colours = _colours(vertex), _colours(face)
        if face_colours is None or (vertex_colours is not None and np.ptp(vertex_colours, axis=0).any()):
            return [replace(part, colours=vertex_colours)]
        return [replace(unshared(part), colours=face_colours[owners].repeat(3, axis=0))]
    # Colours beside a texture are MeshLab's default grey or a copy of the texture, never a tint.
    part = replace(part, uv=_stacked(vertex, UV_NAMES))
    textures = [companions.texture(name) for name in texture_names]
    if "texcoord" in face:
        part = replace(unshared(part), uv=face["texcoord"].values.reshape(-1, 2)[corners.ravel()])
    if part.uv is None:
        raise StudioError(f"it names the texture '{texture_names[0]}' but has no texture coordinates")
    numbers = face["texnumber"].values[owners] if "texnumber" in face else np.zeros(len(owners), int)
    return [
        replace(part, faces=part.faces[numbers == number], texture=textures[number])
        if number >= 0
        else replace(part, faces=part.faces[numbers == number], uv=None)
        for number in np.unique(numbers)
    ]


def ply_header(data: bytes) -> tuple[str, list[_Element], list[str], int]:
    """The encoding, the elements, the textures' names, and where the body begins."""
    end = re.search(rb"end_header[ \t]*(\r\n|\n|\r)", data)
    if end is None or b"ply" not in data[:8].lower():
        raise StudioError("it has no whole PLY header")
    encoding, textures = "", []
    elements: list[_Element] = []
    for line in data[: end.start()].decode(errors="replace").splitlines():
        match line.lower().split():
            case ["format", name, *_]:
                encoding = name
            case ["comment", "texturefile", _, *_]:
                textures.append(line.split(maxsplit=2)[2].strip())
            case ["element", name, rows]:
                elements.append(_Element(name, int(rows)))
            case ["property", "list", length_kind, kind, name]:
                elements[-1].properties.append(_Property(name, TYPE_CODES[kind], TYPE_CODES[length_kind]))
            case ["property", kind, name]:
                elements[-1].properties.append(_Property(name, TYPE_CODES[kind], None))
    return encoding, elements, textures, end.end()


def ply_tables(body: bytes, encoding: str, elements: list[_Element]) -> dict[str, Table]:
    order = BYTE_ORDERS[encoding]
    if encoding == "ascii":
        # Once parsed, a text body is a binary one in which every value is a double.
        try:
            body = np.array(body.split(), float).tobytes()
        except ValueError as error:
            raise StudioError(f"it has text where a number belongs ({error})") from error
    tables, offset = {}, 0
    for element in elements:
        if not element.rows or not element.properties:
            continue
        stored = element.properties
        if encoding == "ascii":
            stored = [_Property(each.name, "d", each.length_code and "d") for each in stored]
        table, offset = _table(body, offset, order, stored, element.rows)
        with np.errstate(invalid="ignore", over="ignore"):
            tables[element.name] = {
                name: _Column(table[name].values.astype("d" if code in "fd" else "q"), table[name].lengths)
                for name, code, _ in element.properties
            }
    if encoding == "ascii" and offset != len(body):
        raise StudioError("it holds more numbers than its header declares")
    return tables


def _table(body: bytes, offset: int, order: str, properties: list[_Property], rows: int) -> tuple[Table, int]:
    """Reads all rows at once where each list is as long as in the first row, as it nearly always is."""
    first, _ = _walk(body, offset, order, properties, 1)
    layout: list[tuple[str, str, tuple[int]]] = []
    for name, code, length_code in properties:
        layout += [(f"{name} length", order + length_code, (1,))] if length_code else []
        layout += [(name, order + code, (len(first[name].values),))]
    row = np.dtype(layout)
    if offset + rows * row.itemsize <= len(body):
        records = np.frombuffer(body, row, rows, offset)
        if all((records[f"{p.name} length"] == first[p.name].lengths).all() for p in properties if p.length_code):
            table = {name: _Column(records[name].ravel(), np.broadcast_to(first[name].lengths, rows)) for name in first}
            return table, offset + rows * row.itemsize
    if not any(each.length_code for each in properties):
        raise StudioError(CUT_OFF)
    return _walk(body, offset, order, properties, rows)


def _walk(body: bytes, offset: int, order: str, properties: list[_Property], rows: int) -> tuple[Table, int]:
    values: dict[str, list[float]] = {each.name: [] for each in properties}
    lengths: dict[str, list[int]] = {each.name: [] for each in properties}
    try:
        for _ in range(rows):
            for name, code, length_code in properties:
                length = 1
                if length_code:
                    length = int(struct.unpack_from(order + length_code, body, offset)[0])
                    offset += struct.calcsize(order + length_code)
                layout = f"{order}{length}{code}"
                values[name] += struct.unpack_from(layout, body, offset)
                lengths[name].append(length)
                offset += struct.calcsize(layout)
    except struct.error as error:
        raise StudioError(CUT_OFF) from error
    return {name: _Column(np.array(values[name]), np.array(lengths[name])) for name in values}, offset


def _stacked(table: Table, spellings: tuple[tuple[str, ...], ...]) -> np.ndarray | None:
    names = next((names for names in spellings if set(names) <= set(table)), None)
    return None if names is None else np.stack([table[name].values for name in names], axis=1)


def _colours(table: Table) -> Pixels | None:
    values = _stacked(table, COLOUR_NAMES)
    return None if values is None else colour_bytes(colour_fractions(values))
