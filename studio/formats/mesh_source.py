"""A mesh file together with the parts to leave out of it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.runtime.errors import StudioError


@dataclass(frozen=True)
class MeshSource:
    """Serves wherever the path of a mesh does."""

    path: Path
    without: tuple[str, ...] = ()

    @staticmethod
    def of(path: "str | os.PathLike[str]", without: str | Sequence[str] | None = None) -> "MeshSource":
        """With these parts left out, as well as any that `path` already lacks."""
        names = {*([without] if isinstance(without, str) else without or ())}
        return MeshSource(Path(path), tuple(sorted(names.union(path.without if isinstance(path, MeshSource) else ()))))

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


def left_out(names: Sequence[str], without: Collection[str]) -> set[str]:
    """Those of a file's part `names` that `without` means. "door" also means "car/door" and "door/handle"."""
    chosen = set()
    for word in without:
        meant = [word] if word in names else [name for name in names if f"/{word}/" in f"/{name}/"]
        if not meant:
            listed = ", ".join(f"'{name}'" for name in names[:20]) + f" and {len(names) - 20} more" * (len(names) > 20)
            raise StudioError(f"it has no part named '{word}', only {listed}")
        chosen.update(meant)
    if chosen and chosen == set(names):
        raise StudioError("all of its parts are left out")
    return chosen
