"""Point cloud files of every kind, with the file's own unit and axes."""

from pathlib import Path

from studio.formats.cloud_chunks import Cloud
from studio.formats.cloud_e57 import read_e57
from studio.formats.cloud_las import read_las
from studio.formats.cloud_pcd import read_pcd
from studio.formats.cloud_ply import has_faces, read_ply_cloud, write_cloud
from studio.formats.cloud_text import read_text_cloud
from studio.formats.failures import check_kind, reading
from studio.formats.suffixes import CLOUD_SUFFIXES, TEXT_CLOUD_SUFFIXES
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

__all__ = ["Cloud", "is_cloud", "read_cloud", "write_cloud"]

READERS = {
    ".ply": read_ply_cloud,
    ".pcd": read_pcd,
    ".las": read_las,
    ".laz": read_las,
    ".e57": read_e57,
    **dict.fromkeys(TEXT_CLOUD_SUFFIXES, read_text_cloud),
}


def is_cloud(path: Path) -> bool:
    """By the suffix and, for a PLY, by whether its header declares no faces."""
    if path.suffix.lower() != ".ply":
        return path.suffix.lower() in CLOUD_SUFFIXES
    with reading(path):
        return not has_faces(path)


def read_cloud(path: Path, progress: Progress = SILENT) -> Cloud:
    with reading(path):
        check_kind(path, "a point cloud", CLOUD_SUFFIXES)
        if not path.stat().st_size:
            raise StudioError("it is empty")
        return READERS[path.suffix.lower()](path, progress)
