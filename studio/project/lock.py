"""One writer to a project."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studio.runtime.errors import StudioError


class ProjectInUse(StudioError):
    """Another window or command has the project open for writing."""


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Holds the system's lock on an empty file beside the project. It ends with the process, however that ends."""
    # Not on the project itself, where it would collide with SQLite's own locks on macOS and on network drives.
    marker = path.with_name(f".{path.name}.lock")
    lock = FileLock(marker, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise ProjectInUse(f"{path} is open in another window or command. Close it there, or work on a copy.") from None
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield
    finally:
        # Removed while still held, so that nobody locks a file that is about to go. Windows removes it on release.
        with suppress(OSError):
            marker.unlink()
        lock.release()
