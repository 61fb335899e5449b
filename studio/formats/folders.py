"""Folders that are written as a whole."""

import json
from pathlib import Path


def is_vacant(path: Path) -> bool:
    """Whether nothing, or an empty folder, is there."""
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def write_json(path: Path, value: object) -> None:
    """For files in a scratch folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, allow_nan=False) + "\n", encoding="utf-8")
