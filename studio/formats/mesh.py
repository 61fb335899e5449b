"""Mesh files of every kind, with the file's own origin and axes."""

import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from studio.formats.companions import Companions
from studio.formats.failures import check_kind, reading
from studio.formats.gltf import glb_bytes, read_gltf
from studio.formats.mesh_limits import check_bytes, check_counts
from studio.formats.mesh_source import left_out
from studio.formats.obj import read_obj
from studio.formats.off import read_off
from studio.formats.parts import Found, checked
from studio.formats.ply import check_ply_counts, read_ply
from studio.formats.step import read_step
from studio.formats.stl import declared_triangles, read_stl
from studio.formats.suffixes import MESH_SUFFIXES
from studio.formats.units import METRES_PER_UNIT, UnitNeeded, metres_per, unit_name
from studio.formats.xml_meshes import read_3mf, read_dae
from studio.geometry.mesh import Mesh, Part, chunks
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, replacing

PLY_UNIT = re.compile(rf"ply\r?\nformat .*\ncomment unit ({'|'.join(METRES_PER_UNIT)})\r?\n".encode())
"""PLY has no field for it. This is the comment that `write_ply` can add."""
HEAD_BYTES = 65_536
USUAL_SIZES = (0.004, 15.0)
"""In metres. An object outside these is more likely to have the wrong unit."""


@dataclass(frozen=True)
class MeshFile:
    mesh: Mesh
    """In the file's own numbers."""
    metres_per_unit: float | None
    unit: str | None
    """A key of `METRES_PER_UNIT`, or a length such as "0.1 m" for a rarer unit."""


def read_mesh(path: Path, unit: str | None = None, without: Collection[str] = ()) -> Mesh:
    """In metres. `unit` says what the file's numbers mean, whatever the file says. With neither, `UnitNeeded`."""
    given = None if unit is None else metres_per(unit)
    file = read_mesh_file(path, without)
    metres = given or file.metres_per_unit
    if metres is None:
        raise UnitNeeded(path, tuple(file.mesh.extent.tolist()))
    return replace(file.mesh, notes=file.mesh.notes + unit_doubts(path, file.mesh, metres)).scaled(metres)


def unit_doubts(path: Path, mesh: Mesh, metres: float) -> tuple[str, ...]:
    """A note if `mesh`, in its file's own numbers, has an unlikely size in a unit that is `metres` long."""
    if USUAL_SIZES[0] <= (size := mesh.extent.max() * metres) <= USUAL_SIZES[1]:
        return ()
    return (f"{path.name}: read in {unit_name(metres)}, it is {size:.3g} m long. If it is not, give its real unit.",)


def read_mesh_file(path: Path, without: Collection[str] = ()) -> MeshFile:
    """`without` names parts to leave out. The rest stay where they are in the file's frame."""
    companions = Companions(path)
    # The libraries' warnings are of things that are either harmless or refused below.
    with reading(path), warnings.catch_warnings(action="ignore"):
        check_kind(path, "a mesh file", MESH_SUFFIXES)
        _check_size(path)
        found = _found(companions, path.read_bytes(), without)
        mesh = _mesh_of(found.parts)
        names = found.names or tuple(dict.fromkeys(part.name for part in mesh.parts))
        if mesh.parts and found.names is None and (gone := left_out(names, without)):
            mesh = Mesh(tuple(part for part in mesh.parts if part.name not in gone))
        if not any(part.face_normals(rows).any() for part in mesh.parts for rows in chunks(len(part.faces))):
            raise StudioError("it has no triangles with any area; it may hold only points or lines, or be cut off")
        if np.abs(mesh.bounds).max() > 1e15:
            raise StudioError("it is damaged, as a vertex lies impossibly far away")
        basis = None if without or found.basis is None else _mesh_of(found.basis)
        notes = tuple(f"{path.name}: {note}." for note in dict.fromkeys([*companions.notes, *_coarseness(mesh)]))
    mesh = Mesh(mesh.parts, basis, names, notes, (path, *companions.files))
    metres = found.metres_per_unit
    return MeshFile(mesh, metres, None if metres is None else unit_name(metres))


def write_mesh(path: Path, mesh: Mesh) -> None:
    """As GLB, in metres, with parts, colours and textures."""
    check_suffix(path, [".glb"])
    with replacing(path) as scratch:
        scratch.write_bytes(glb_bytes(mesh))


def _check_size(path: Path) -> None:
    """By the file's length and its header alone."""
    if not (size := path.stat().st_size):
        raise StudioError("it is empty")
    check_bytes(size)
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if path.suffix.lower() == ".ply":
        check_ply_counts(head)
    elif path.suffix.lower() == ".stl":
        check_counts(declared_triangles(head, size) or 0)


def _found(companions: Companions, data: bytes, without: Collection[str]) -> Found:
    match companions.mesh_path.suffix.lower():
        case ".ply":
            stated = PLY_UNIT.match(data)
            metres = metres_per(stated[1].decode()) if stated else None
            return replace(read_ply(companions, data), metres_per_unit=metres)
        case ".obj":
            return read_obj(companions, data, without)
        case ".gltf" | ".glb":
            return read_gltf(companions, data)
        case ".stl":
            return read_stl(companions, data)
        case ".off":
            return read_off(companions.mesh_path.stem, data)
        case ".dae":
            return read_dae(companions, data)
        case ".3mf":
            return read_3mf(companions, data)
    return read_step(companions, data)


def _mesh_of(parts: list[Part]) -> Mesh:
    return Mesh(tuple(checked(part) for part in parts if len(part.faces)))


def _coarseness(mesh: Mesh) -> list[str]:
    """A note if the file's 32-bit numbers are so large that their rounding shows in the shape."""
    share = np.spacing(np.float32(np.abs(mesh.bounds).max())) / mesh.extent.max()
    if share < 0.002 or not np.array_equal(mesh.vertices, mesh.vertices.astype(np.float32)):
        return []
    return [f"it is so far from its origin that the file rounds it to {share:.1%} of its size. Export it nearer"]
