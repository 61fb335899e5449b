"""The map files that a project's landmarks refer to."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from studio.operations.inputs import file_digest
from studio.operations.map_mesh import map_mesh, sized_map
from studio.operations.standing import foot_of, stood
from studio.positioning.scanned import ScannedObject, SoughtMap
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LandmarkRecord
from studio.runtime.errors import StudioError


def scanned_object(path: Path) -> ScannedObject:
    """Of a map file as it is now."""
    digest = file_digest(path)
    return ScannedObject(
        path.resolve(), digest, tuple(map(tuple, _sought(path.resolve(), digest).mesh.bounds.tolist()))
    )


def checked_map(scanned: ScannedObject) -> SoughtMap:
    """The map and its mesh, unless the file is missing or no longer what was placed."""
    if not scanned.path.is_file():
        raise StudioError(f"The map {scanned.path} is missing. Relink it.")
    if file_digest(scanned.path) != scanned.digest:
        raise StudioError(
            f"The map {scanned.path} has changed since it was placed. "
            "Put the old file back, or adopt the new one and check how its landmark stands."
        )
    return _sought(scanned.path, scanned.digest)


def scanned_landmarks(document: Document) -> list[LandmarkRecord]:
    return [record for record in document.landmarks.values() if record.scanned]


def adopt_changed_map(project: Project, scanned: ScannedObject) -> None:
    """The landmarks of its file take the new content. Each keeps its foot and its turn."""
    changed = []
    for record in project.document.landmarks.values():
        if record.scanned and record.scanned.path == scanned.path:
            old = record.landmark.venue_from_object
            pose = stood(np.array(scanned.box), old.rotation, foot_of(np.array(record.scanned.box), old))
            changed.append(replace(record, scanned=scanned, landmark=replace(record.landmark, venue_from_object=pose)))
    if changed:
        project.apply(Edit("use changed map", put=changed))


@lru_cache(maxsize=32)
def _sought(path: Path, digest: str) -> SoughtMap:
    mapped = sized_map(path)
    return SoughtMap(mapped, map_mesh(mapped))
