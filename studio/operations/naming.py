"""A project's photos and objects, by what a user would call them: a path, its ending, or a name without a suffix."""

from pathlib import Path
from typing import TypeVar

from studio.project.document import Document
from studio.project.records import MeshRecord, PhotoRecord
from studio.runtime.errors import StudioError

R = TypeVar("R", MeshRecord, PhotoRecord)


def photo_named(document: Document, name: str) -> PhotoRecord:
    return _named(list(document.photos.values()), name, "photo")


def object_named(document: Document, name: str) -> MeshRecord:
    return _named(list(document.meshes.values()), name, "object")


def _named(records: list[R], name: str, kind: str) -> R:
    path, parts = Path(name).resolve(), Path(name).parts
    found = [record for record in records if record.path == path] or [
        record
        for record in records
        if record.path.parts[-len(parts) :] == parts or name == getattr(record, "name", record.path.stem)
    ]
    if len(found) > 1:
        raise StudioError(f"'{name}' could be {found[0].path} or {found[1].path}. Give more of the {kind}'s path.")
    if not found:
        some = ", ".join(record.path.name for record in records[:8]) + ", …" * (len(records) > 8)
        raise StudioError(f"The project has no {kind} '{name}'. It has {some or 'none'}.")
    return found[0]
