"""The log of errors that nobody expected."""

import faulthandler
import platform
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from studio.runtime.assets import data_folder

LOG_BYTES = 1_000_000
"""A longer log becomes `errors.old`, and a new one starts."""


def log_path() -> Path:
    return data_folder() / "errors.log"


def headed(details: str) -> str:
    """With the versions that a bug report needs."""
    return f"Pose Studio {version('pose-studio')}, Python {platform.python_version()}, {platform.platform()}\n{details}"


def record(details: str) -> Path | None:
    """Adds to the log, and returns where that is, unless it cannot be written."""
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if log_size() > LOG_BYTES:
            path.replace(path.with_suffix(".old"))
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {headed(details).rstrip()}\n\n")
    except OSError:
        return None
    return path


def gist(details: str) -> str:
    """The line of a traceback that names the error, cut to the length of a message."""
    lines = details.strip().splitlines() or ["no reason was given"]
    last_frame = max((number for number, line in enumerate(lines) if line.startswith('  File "')), default=0)
    return next((line for line in lines[last_frame:] if line[:1].strip()), lines[-1])[:200].rstrip(".")


def record_crashes() -> None:
    """If native code crashes this process, the log gets the place."""
    with suppress(OSError):
        faulthandler.enable(log_path().open("a"))


def log_size() -> int:
    with suppress(OSError):
        return log_path().stat().st_size
    return 0


def logged_since(size: int) -> str:
    with suppress(OSError):
        return log_path().read_bytes()[size:].decode(errors="replace")
    return ""
