"""A mesh's symmetries."""

from studio.geometry.symmetry import Symmetries
from studio.operations.inputs import MeshLike, load_mesh
from studio.operations.loaded import symmetries_of
from studio.runtime.progress import SILENT, Progress


def detect_symmetries(mesh: MeshLike, unit: str | None = None, progress: Progress = SILENT) -> Symmetries:
    """The turns that leave the mesh's shape and colours as they are."""
    progress.report("Finding symmetries")
    return symmetries_of(load_mesh(mesh, unit))
