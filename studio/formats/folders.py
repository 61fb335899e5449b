"""Folders of photos, and folders that are written as a whole."""

import json
from collections.abc import Sequence
from pathlib import Path

from studio.formats.suffixes import PHOTO_SUFFIXES
from studio.runtime.errors import StudioError
from studio.runtime.files import write_text

MANIFEST = "pose-studio-export.json"
"""Marks a folder as an export, and gives the original names."""


def is_vacant(path: Path) -> bool:
    """Whether nothing, or an empty folder, is there."""
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, allow_nan=False))


def photos_among(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder replaced by its photos in the order of their names."""
    photos = []
    for path in paths:
        inside = [path]
        if path.is_dir():
            # A leading dot marks the copies of metadata that macOS leaves on memory cards.
            inside = [each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in PHOTO_SUFFIXES]
        if not inside:
            raise StudioError(f"{path} has no photos in it.")
        photos += inside
    return photos
