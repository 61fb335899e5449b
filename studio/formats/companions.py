"""The files that a mesh file names: materials, textures and buffers."""

import io
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from studio.formats.failures import cause_of
from studio.formats.mesh_limits import MOST_TEXELS, check_bytes
from studio.formats.picture import open_picture, rgb_pixels
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError


class Missing(StudioError):
    """A file that a mesh file names is not in its folder tree."""


class Companions:
    """Opens them for one reading of one mesh file, and keeps what there is to tell of it."""

    def __init__(self, mesh_path: Path) -> None:
        self.mesh_path = mesh_path
        self.notes: list[str] = []
        """Each follows the file's name and a colon, and has no full stop."""
        self.files: dict[Path, bytes] = {}
        self._textures: dict[bytes, Pixels] = {}

    def read(self, name: str) -> bytes:
        """The file that the mesh file calls `name`, looked for only in the mesh file's own folder tree.

        Exporters write paths of the machine that they ran on, so the name's leading folders are dropped one by one
        until a file is found. Case is ignored where it has to be, as Windows would ignore it.
        """
        name = name.strip().strip('"')
        root = self.mesh_path.parent.resolve()
        for spelling in (name, unquote(name)):
            steps = PureWindowsPath(spelling).parts
            for start in range(len(steps)):
                found = _descend(root, steps[start:])
                if found and found.is_file():
                    if found not in self.files:
                        check_bytes(sum(map(len, self.files.values())) + found.stat().st_size, f"with '{name}' it")
                        self.files[found] = found.read_bytes()
                    return self.files[found]
        raise Missing(f"it needs '{name}', which is missing from its folder and the folders inside it")

    def texture(self, name: str, data: bytes | None = None) -> Pixels:
        """(height, width, 3), as stored: texture coordinates ignore EXIF orientation. `data` is an embedded file."""
        data = self.read(name) if data is None else data
        if data not in self._textures:
            room = MOST_TEXELS - sum(each.size // 3 for each in self._textures.values())
            try:
                with open_picture(io.BytesIO(data)) as image:
                    if image.width * image.height > room:
                        raise StudioError(f"the textures together have more than {MOST_TEXELS:,} pixels")
                    self._textures[data] = rgb_pixels(image)
            except Exception as error:
                raise StudioError(f"its texture '{name}' is unreadable, as {cause_of(error)}") from error
        return self._textures[data]


def _descend(root: Path, steps: tuple[str, ...]) -> Path | None:
    """Follows only names that folders list, so that neither `..` nor a drive nor a URL leads anywhere."""
    path = root
    for step in steps:
        children = {child.name: child for child in path.iterdir()} if path.is_dir() else {}
        child = children.get(step) or {name.casefold(): each for name, each in children.items()}.get(step.casefold())
        if child is None or not (path := child.resolve()).is_relative_to(root):
            return None
    return path
