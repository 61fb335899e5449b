"""Mesh files of every kind, with the file's own origin and axes."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from studio.formats.completeness import check_off, check_stl
from studio.formats.failures import reading
from studio.formats.gltf import glb_bytes, read_gltf
from studio.formats.obj import read_obj
from studio.formats.parts import checked
from studio.formats.ply import read_ply
from studio.formats.scene import load_scene, scene_parts
from studio.formats.step import read_step
from studio.formats.suffixes import MESH_SUFFIXES
from studio.formats.units import METRES_PER_UNIT, UnitNeeded, metres_per, unit_name
from studio.geometry.mesh import Mesh, Part
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

PLY_UNIT = re.compile(rf"ply\r?\nformat .*\ncomment unit ({'|'.join(METRES_PER_UNIT)})\r?\n".encode())
"""PLY has no field for it. This is the comment that `write_ply` can add."""


@dataclass(frozen=True)
class MeshFile:
    mesh: Mesh
    """In the file's own numbers."""
    metres_per_unit: float | None
    unit: str | None
    """A key of `METRES_PER_UNIT`, or a length such as "0.1 m" for a rarer unit."""


def read_mesh(path: Path, unit: str | None = None) -> Mesh:
    """In metres. `unit` says what the file's numbers mean, whatever the file says. With neither, `UnitNeeded`."""
    given = None if unit is None else metres_per(unit)
    file = read_mesh_file(path)
    metres = given or file.metres_per_unit
    if metres is None:
        raise UnitNeeded(path, tuple(np.ptp(file.mesh.bounds, axis=0).tolist()))
    return file.mesh.scaled(metres)


def read_mesh_file(path: Path) -> MeshFile:
    # The libraries' warnings are of things that are either harmless or refused below.
    with reading(path), warnings.catch_warnings(action="ignore"):
        if path.suffix.lower() not in MESH_SUFFIXES:
            raise StudioError(f"a mesh file ends in one of {', '.join(MESH_SUFFIXES)}")
        data = path.read_bytes()
        if not data:
            raise StudioError("it is empty")
        parts, metres = _parts_and_unit(path, data)
        mesh = Mesh(tuple(checked(part) for part in parts if len(part.faces)))
        if not any(part.face_normals().any() for part in mesh.parts):
            raise StudioError("it has no triangles with any area; it may hold only points or lines, or be cut off")
    return MeshFile(mesh, metres, None if metres is None else unit_name(metres))


def write_mesh(path: Path, mesh: Mesh) -> None:
    """As GLB, in metres, with parts, colours and textures."""
    if path.suffix.lower() != ".glb":
        raise StudioError(f"Cannot write {path}: meshes are written as GLB, so the name must end in .glb.")
    with replacing(path) as scratch:
        scratch.write_bytes(glb_bytes(mesh))


def _parts_and_unit(path: Path, data: bytes) -> tuple[list[Part], float | None]:
    kind = path.suffix.lower().removeprefix(".")
    match kind:
        case "ply":
            stated = PLY_UNIT.match(data)
            return read_ply(path, data), metres_per(stated[1].decode()) if stated else None
        case "obj":
            return read_obj(path, data), None
        case "gltf" | "glb":
            return read_gltf(path, data), 1.0
        case "step" | "stp":
            return read_step(path, data)
        case "stl":
            check_stl(data)
        case "off":
            check_off(data)
    loaded = load_scene(path, data, kind)
    units = (geometry.get("metadata", {}).get("units") for geometry in loaded["geometry"].values())
    unit = next(units, None)
    return scene_parts(loaded, kind), trimesh.units.unit_conversion(unit, "meters") if unit else None
