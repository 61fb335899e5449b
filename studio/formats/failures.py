"""Turning what goes wrong in a reader into a message that names the file and the cause."""

import importlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import yaml
from pydantic import ValidationError

from studio.runtime.errors import Cancelled, StudioError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Puts `path` in front of any error in the block. A `StudioError` raised there gives only the cause."""
    try:
        yield
    except Cancelled:
        raise
    # Parsers meet damaged files with every kind of exception, from AssertionError to struct.error.
    except Exception as error:
        raise StudioError(f"Cannot read {path}: {cause_of(error)}.") from error


def cause_of(error: Exception) -> str:
    """A clause without a full stop."""
    if isinstance(error, StudioError):
        return str(error).rstrip(".")
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at line {error.lineno} ({error.msg})" if error.doc.strip() else "it is empty"
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"it is not valid YAML at line {error.problem_mark.line + 1} ({error.problem})"
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ", ".join(f"item {step + 1}" if isinstance(step, int) else step for step in first["loc"])
        value = f" ('{first['input']}')" if isinstance(first["input"], str | float) else ""
        return f"{place}{value}: {first['msg']}" if place else first["msg"]
    return f"it is damaged or cut off ({' '.join(str(error).split())[:200] or type(error).__name__})"


def check_kind(path: Path, kind: str, suffixes: Collection[str]) -> None:
    """Use it inside `reading`. `kind` is such as "a mesh file"."""
    if path.suffix.lower() not in suffixes:
        raise StudioError(f"{kind} ends in one of {', '.join(suffixes)}")


def check_size(path: Path, most_bytes: int) -> None:
    """Use it inside `reading`."""
    if path.stat().st_size > most_bytes:
        raise StudioError(f"it is larger than {most_bytes // 10**6:,} MB")


def import_extra(module: str, extra: str) -> ModuleType:
    """An optional library, or an error that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StudioError(
            f'{extra.upper()} files need an optional library; run pip install ".[{extra}]" in the Pose Studio checkout'
        ) from error
