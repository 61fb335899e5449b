"""Unfinished files and folders, known in one place so that they go however their writer ends."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

listeners: list[Callable[[Path], None]] = []
"""Told of each scratch path before it exists, so that another process can tidy up if this one is killed."""
_open: set[Path] = set()


@contextmanager
def unfinished(path: Path) -> Iterator[Path]:
    """Whatever is at `path` when the block ends is removed."""
    if not is_unfinished(path):
        for listener in listeners:
            listener(path.absolute())
    _open.add(path)
    try:
        yield path
    finally:
        discard(path)
        _open.discard(path)


def is_unfinished(path: Path) -> bool:
    """Whether it lies in a scratch folder."""
    return not _open.isdisjoint(path.parents)


def discard(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def discard_all() -> None:
    """For a process that is about to end without leaving its blocks."""
    for path in list(_open):
        discard(path)
