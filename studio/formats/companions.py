"""The files that a mesh file names: materials, textures and buffers."""

import io
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from studio.formats.failures import cause_of
from studio.formats.picture import open_picture, rgb_pixels
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError


def read_companion(mesh_path: Path, name: str) -> bytes:
    """The file that the mesh file calls `name`, looked for only in the mesh file's own folder tree.

    Exporters write paths of the machine that they ran on, so the name's leading folders are dropped one by one
    until a file is found. Case is ignored where it has to be, as Windows would ignore it.
    """
    name = name.strip().strip('"')
    root = mesh_path.parent.resolve()
    for spelling in (name, unquote(name)):
        steps = PureWindowsPath(spelling).parts
        for start in range(len(steps)):
            found = _descend(root, steps[start:])
            if found and found.resolve().is_relative_to(root) and found.is_file():
                return found.read_bytes()
    raise StudioError(f"it needs '{name}', which is missing from its folder and the folders inside it")


def decode_texture(name: str, data: bytes) -> Pixels:
    """(height, width, 3), as stored: texture coordinates ignore EXIF orientation."""
    try:
        with open_picture(io.BytesIO(data)) as image:
            return rgb_pixels(image)
    except Exception as error:
        raise StudioError(f"its texture '{name}' is unreadable, as {cause_of(error)}") from error


def _descend(path: Path, steps: tuple[str, ...]) -> Path | None:
    """Follows only names that folders list, so that neither `..` nor a drive nor a URL leads anywhere."""
    for step in steps:
        children = {child.name: child for child in path.iterdir()} if path.is_dir() else {}
        child = children.get(step) or {name.casefold(): each for name, each in children.items()}.get(step.casefold())
        if child is None:
            return None
        path = child
    return path
