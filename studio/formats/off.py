"""OFF meshes, with colours by vertex or by face."""

import re
from dataclasses import replace

import numpy as np
from trimesh.geometry import triangulate_quads

from studio.formats.colour import colour_bytes, colour_fractions
from studio.formats.mesh_limits import check_counts
from studio.formats.parts import Found, unshared
from studio.formats.ply import CUT_OFF
from studio.formats.polygons import fans, unfolded
from studio.geometry.arrays import Pixels
from studio.geometry.mesh import NO_COLOUR, Part
from studio.runtime.errors import StudioError


def read_off(name: str, data: bytes) -> Found:
    flags, keyword, body = re.sub(rb"#.*", b"", data).partition(b"OFF")
    if not keyword:
        raise StudioError("it has no OFF header")
    vertex_count, face_count = map(int, body.split(maxsplit=2)[:2])
    check_counts(face_count, vertex_count)
    rows = [line.split() for line in body.splitlines() if line.strip()][1:]
    points, faces = rows[:vertex_count], rows[vertex_count : vertex_count + face_count]
    if len(rows) < vertex_count + face_count or any(len(row) <= int(row[0]) for row in faces):
        raise StudioError(CUT_OFF)
    if not faces:
        return Found([])
    vertices = np.array([row[:3] for row in points], float).reshape(vertex_count, 3)
    polygons = [list(map(int, row[1 : int(row[0]) + 1])) for row in faces]
    corners = np.array([index for polygon in polygons for index in polygon])
    places, owners = fans(np.array(list(map(len, polygons))))
    recut = unfolded(vertices, corners, places, owners)
    part = Part(vertices, corners[places if recut is None else recut], name=name)
    if (by_face := _colours([row[int(row[0]) + 1 :] for row in faces])) is not None:
        part = replace(unshared(part), colours=by_face[owners].repeat(3, axis=0))
    elif b"C" in flags:
        part = replace(part, colours=_colours([row[6 if b"N" in flags else 3 :] for row in points]))
    return Found([part], [Part(vertices, triangulate_quads(polygons))])


def _colours(rows: list[list[bytes]]) -> Pixels | None:
    """A lone number is a place in a palette that the file does not hold."""
    given = np.array([len(row) >= 3 for row in rows])
    if not given.any():
        return None
    colours = np.full((len(rows), 3), NO_COLOUR, np.uint8)
    colours[given] = colour_bytes(colour_fractions(np.array([row[:3] for row in rows if len(row) >= 3], float)))
    return colours
