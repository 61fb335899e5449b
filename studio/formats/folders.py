"""Writing folders whole or not at all."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from studio.runtime.errors import StudioError


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty scratch folder, which takes the place of `path` and all that it holds if the block succeeds."""
    path = path.resolve()
    if Path.cwd().is_relative_to(path):
        raise StudioError(f"Cannot write {path}: it is replaced as a whole, and you are in it. Name a new folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".unfinished", f".{path.name}.", path.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            if path.exists():
                path.rename(old)
            try:
                new.rename(path)
            finally:
                if old.exists() and not path.exists():
                    old.rename(path)
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror or error}.") from error


def is_vacant(path: Path) -> bool:
    """Whether nothing, or an empty folder, is there."""
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def write_json(path: Path, value: object) -> None:
    """For files in a scratch folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, allow_nan=False) + "\n", encoding="utf-8")
