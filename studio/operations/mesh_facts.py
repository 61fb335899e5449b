"""What a mesh file holds."""

from pathlib import Path
from typing import Any

from studio.formats.units import metres_per
from studio.operations.inputs import PathLike


def describe_mesh(path: PathLike, unit: str | None = None) -> dict[str, Any]:
    """Facts for JSON. `unit` among them is the file's own, or None.

    `bounds` (2, 3) and `size` are in metres. With no unit given or in the file they are in the file's own numbers, and
    `in_metres` is false. `file_bounds` always are.
    """
    from studio.formats.mesh import read_mesh_file, unit_doubts

    file = read_mesh_file(Path(path))
    mesh, metres = file.mesh, file.metres_per_unit if unit is None else metres_per(unit)
    return {
        "triangles": mesh.triangles,
        "bounds": (mesh.bounds * (metres or 1)).tolist(),
        "size": (mesh.extent * (metres or 1)).tolist(),
        "file_bounds": mesh.bounds.tolist(),
        "in_metres": metres is not None,
        "unit": file.unit,
        "textured": mesh.textured,
        "coloured": mesh.coloured,
        "parts": list(mesh.names),
        "notes": [*mesh.notes, *(unit_doubts(Path(path), mesh, metres) if metres else ())],
    }
