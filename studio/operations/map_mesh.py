"""A mesh for an object that has only a map."""

from functools import lru_cache
from pathlib import Path

from studio.geometry.mesh import Mesh
from studio.operations.inputs import PathLike
from studio.operations.maps import load_map
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, check_writable
from studio.scanning.maps import ObjectMap

SUFFIXES = ".glb", ".ply"


def map_mesh(map: ObjectMap | PathLike, out: PathLike | None = None) -> Mesh:
    """A coarse, closed and coloured mesh in the map's frame. `out` is a GLB or PLY file, which states its unit."""
    if out is not None:
        check_suffix(Path(out), SUFFIXES)
        check_writable(Path(out), None if isinstance(map, ObjectMap) else map)
    mesh = _mesh(sized_map(map))
    if out is not None:
        from studio.formats.mesh import write_mesh
        from studio.formats.ply_writer import write_ply

        if Path(out).suffix.lower() == ".ply":
            write_ply(Path(out), mesh, "m", state_unit=True)
        else:
            write_mesh(Path(out), mesh)
    return mesh


def sized_map(map: ObjectMap | PathLike) -> ObjectMap:
    """Refuses one whose lengths are not metres."""
    if not (mapped := load_map(map)).scaled:
        raise StudioError(
            f"{'The map' if isinstance(map, ObjectMap) else map} has no real size yet. "
            "Give it one known length, in the Track workspace or with 'studio map MAP --size LENGTH'."
        )
    return mapped


@lru_cache(maxsize=16)
def _mesh(mapped: ObjectMap) -> Mesh:
    from studio.scanning.meshing import mesh_of

    return mesh_of(mapped)
