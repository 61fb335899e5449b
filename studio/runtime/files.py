"""Writing files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.runtime.errors import StudioError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_writable(path: Path, *in_use: str | os.PathLike[str] | None) -> None:
    """Fail now, before long work, if `replacing(path)` would fail for want of a folder or of permission.

    `in_use` are the job's other files, which `path` must not replace.
    """
    if path.resolve() in (Path(other).resolve() for other in in_use if other is not None):
        raise StudioError(f"Cannot write {path}: this command also uses that file. Choose another name.")
    if path.is_dir():
        raise StudioError(f"Cannot write {path}: it is a folder.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StudioError(f"Cannot write {path}: {folder} is not a folder that can be written to.")


def write_text(path: Path, text: str) -> None:
    """As UTF-8, with a line break added at the end."""
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")
