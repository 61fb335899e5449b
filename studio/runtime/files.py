"""Writing files and folders whole or not at all, and noticing that a file has changed."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import takewhile
from pathlib import Path

from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.scratch import is_unfinished, unfinished

FULL_BELOW = 1 << 20
"""Free bytes under which a library's unexplained failure is put down to the disk."""
REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Free some space, or choose another disk."),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Choose a folder that you may write to."),
}
_group: ContextVar[tuple[ExitStack, dict[Path, Path]] | None] = ContextVar("group", default=None)


class NotWritten(StudioError):
    """The system refused a write. Its `__cause__` is the `OSError`."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    with ExitStack() as own, _explained(path):
        held, finished = _group.get() or (own, None)
        if path.exists() and not path.is_file():
            raise StudioError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not an ordinary file'}.")
        scratch = held.enter_context(_beside(path))
        # Libraries give no reason, or a wrong one, when they cannot make the file.
        scratch.touch()
        yield scratch
        if not is_unfinished(path):
            # Network drives tell of a full disk only now, and a power cut must not leave an empty file.
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
        if finished is None:
            scratch.replace(path)
        else:
            finished[scratch] = path


@contextmanager
def together() -> Iterator[None]:
    """Files that `replacing` writes in this block, or decorated function, take their places once all are whole."""
    finished: dict[Path, Path] = {}
    with ExitStack() as held:
        held.callback(_group.reset, _group.set((held, finished)))
        yield
        for scratch, path in finished.items():
            with _explained(path):
                scratch.replace(path)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty scratch folder, which takes the place of `path` and all that it holds if the block succeeds."""
    path = path.resolve()
    if Path.cwd().is_relative_to(path):
        raise StudioError(f"Cannot write {path}: it is replaced as a whole, and you are in it. Name a new folder.")
    with _explained(path), _beside(path) as scratch:
        scratch.mkdir()
        yield scratch
        # The earlier folder is no scratch, which would be removed, until the new one stands.
        earlier = scratch.with_name(f"{scratch.name}.earlier")
        try:
            if path.exists():
                path.rename(earlier)
            scratch.rename(path)
        finally:
            if earlier.exists():
                earlier.rename(scratch if path.exists() else path)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private folder for the block, in the system's place for them."""
    advice = "Free some space there, or name another folder in TMPDIR."
    with _explained("temporary files", advice):
        parent = Path(tempfile.gettempdir())
    with _explained(f"temporary files in {parent}", advice), unfinished(parent / f"studio-{_token()}") as folder:
        folder.mkdir(0o700)
        try:
            yield folder
        except (StudioError, Cancelled):
            raise
        except Exception as error:
            if shutil.disk_usage(folder).free < FULL_BELOW:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise


def check_room(scratch: Path) -> None:
    """Raises the `OSError` that a library kept to itself, if the file that it wrote can grow no more."""
    size = scratch.stat().st_size
    with scratch.open("ab") as file:
        file.write(bytes(1 << 16))
    os.truncate(scratch, size)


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


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    """Of a file that is to be written. The `suffixes` are in lower case."""
    if path.suffix.lower() not in suffixes:
        choice = "one of " * (len(suffixes) > 1) + ", ".join(suffixes)
        raise StudioError(f"Cannot write {path}: the name must end in {choice}.")


def file_version(path: Path) -> tuple[object, ...]:
    """Changes when the file does. A missing file is left for its reader to report."""
    if not path.is_file():
        return ()
    status = path.stat()
    return path.resolve(), status.st_mtime_ns, status.st_size


def write_text(path: Path, text: str) -> None:
    """As UTF-8, with a line break added at the end."""
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A hidden scratch path. The folders that are made for it go again if nothing is left in them."""
    made = list(takewhile(lambda folder: not folder.exists(), path.parents))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Cut, so that the longest name that the system allows can be written too.
        with unfinished(path.with_name(f".{path.stem[:40]}.unfinished-{_token()}{path.suffix}")) as scratch:
            yield scratch
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


@contextmanager
def _explained(what: Path | str, advice: str = "") -> Iterator[None]:
    """A failure in a scratch folder is told under the name that the user gave."""
    try:
        yield
    except (OSError, NotWritten) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        assert isinstance(cause, OSError)
        advice = advice or REMEDIES.get(cause.errno or 0, "")
        raise NotWritten(f"Cannot write {what}: {cause.strerror or cause}. {advice}".rstrip()) from cause


def _token() -> str:
    return secrets.token_hex(4)
