"""Which cameras, meshes, photos and venue of another copy of a project are the same as ours."""

import filecmp
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.geometry.cuboid import cuboid
from studio.operations.instances import Bulk, same_instance
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.records import (
    Label,
    LandmarkRecord,
    LayoutRecord,
    MeshRecord,
    PhotoRecord,
    Record,
    TargetRecord,
    VenueRecord,
)


class Counterparts:
    """Two records are the same if they share an id, or if each side added the same values or file."""

    def __init__(self, ours: Document, our_folder: Path, theirs: Document, their_folder: Path) -> None:
        self._ours, self._theirs, self._folders = ours, theirs, (our_folder, their_folder)
        # Their calibration is never dropped for a camera of ours that only has the same values.
        cameras = {(each.camera, made): each.id for each in ours.cameras.values() for made in (None, each.calibration)}
        meshes = {mesh.digest: mesh.id for mesh in ours.meshes.values() if mesh.id not in theirs.meshes}
        photos: dict[str, list[PhotoRecord]] = defaultdict(list)
        for photo in ours.photos.values():
            if photo.id not in theirs.photos:
                photos[photo.path.name].append(photo)

        self._ids: dict[str, str] = {}
        for key in theirs.cameras.keys() - ours.cameras.keys():
            self._ids[key] = cameras.get((theirs.cameras[key].camera, theirs.cameras[key].calibration), key)
        for key in sorted(theirs.meshes.keys() - ours.meshes.keys()):
            self._ids[key] = meshes.pop(theirs.meshes[key].digest, key)
        for key in theirs.photos.keys() - ours.photos.keys():
            path = self._nearby(theirs.photos[key].path)
            self._ids[key] = next((photo.id for photo in photos[path.name] if _same_file(photo.path, path)), key)
        # A project has one venue at most, so theirs stands for ours whatever it holds.
        for key in theirs.venues.keys() - ours.venues.keys():
            self._ids[key] = next(iter(ours.venues), key)
        self._their_ids = {our_id: their_id for their_id, our_id in self._ids.items()}

    def our_id(self, their_id: str) -> str:
        return self._ids.get(their_id, their_id)

    def translated(self, record: Record) -> Record:
        """Their record with our ids and, where we have the file too, our path."""
        ids: dict[str, Any] = {name: tuple(map(self.our_id, getattr(record, name))) for name in record.mentions}
        ids |= {name: self.our_id(key) for name in (*record.parents, *record.uses) if (key := getattr(record, name))}
        match record := replace(record, **ids):
            case PhotoRecord():
                own = self._ours.photos.get(self.our_id(record.id))
                return replace(record, id=self.our_id(record.id), path=own.path if own else self._nearby(record.path))
            case MeshRecord():
                return self._mesh(record)
            case VenueRecord():
                return self._venue(record)
            case LandmarkRecord(scanned=ScannedObject() as scanned):
                maps = (each.scanned for each in self._ours.landmarks.values() if each.scanned)
                path = next((each.path for each in maps if each.digest == scanned.digest), self._nearby(scanned.path))
                return replace(record, scanned=replace(scanned, path=path))
        return self._ours.cameras.get(self.our_id(record.id), record)

    def theirs_for(self, table: str, our_id: str) -> Record | None:
        """Their version of a record, translated."""
        record = self._theirs.find(table, our_id) or self._theirs.find(table, self._their_ids.get(our_id, our_id))
        return record and self.translated(record)

    def needs(self, record: Record) -> tuple[Record, ...]:
        """Their version of all that a translated record cannot be without, the nearest first, translated too."""
        links = record.links({**record.parents, **record.uses})
        nearest = [found for link in links if (found := self.theirs_for(*link))]
        return (*nearest, *(further for each in nearest for further in self.needs(each)))

    def _mesh(self, mesh: MeshRecord) -> MeshRecord:
        own = self._ours.meshes.get(self.our_id(mesh.id))
        if own and own.digest == mesh.digest:
            return replace(mesh, id=own.id, path=own.path, unit=own.unit, without=own.without)
        return replace(mesh, path=self._nearby(mesh.path))

    def _venue(self, record: VenueRecord) -> VenueRecord:
        own, path = self._ours.venues.get(self.our_id(record.id)), record.venue.path
        if path and own and (ours := own.venue.path):
            out_of_reach = path.name == ours.name and not path.is_file()
            path = ours if out_of_reach or _same_file(ours, path) else path
        return replace(record, id=self.our_id(record.id), venue=replace(record.venue, path=path and self._nearby(path)))

    def _nearby(self, path: Path) -> Path:
        """The file at the same place relative to our project, if it is the same one or theirs is out of reach."""
        our_folder, their_folder = self._folders
        if path.drive != their_folder.drive:
            return path
        here = Path(os.path.normpath(our_folder / os.path.relpath(path, their_folder)))
        return here if here.is_file() and (not path.is_file() or _same_file(here, path)) else path


def same_thing(document: Document, ours: Record, theirs: Record) -> bool:
    """Whether two records of one photo or venue, which each side made on its own, stand for one thing."""
    if isinstance(ours, Label) and isinstance(theirs, Label):
        return same_instance(document, ours, theirs)
    if isinstance(ours, LayoutRecord) and isinstance(theirs, LayoutRecord):
        return ours.layout.name == theirs.layout.name
    if isinstance(ours, LandmarkRecord) and isinstance(theirs, LandmarkRecord) and ours.marker and theirs.marker:
        return ours.marker.looks_like(theirs.marker)
    if isinstance(ours, TargetRecord) and isinstance(theirs, TargetRecord):
        if ours.board and theirs.board:
            return replace(ours.board, square=None) == replace(theirs.board, square=None)
        if (ours.mesh_id and ours.mesh_id == theirs.mesh_id) or (ours.sides and theirs.sides):
            box = cuboid(ours.sides) if ours.sides else None
            first, second = (Label(each.photo_id, each.mesh_id or "", each.prompt) for each in (ours, theirs))
            if same_instance(document, first, second, Bulk(box.centre, box.radius, box.hull) if box else None):
                return True
    return ours == replace(theirs, id=ours.id)


def _same_file(first: Path, second: Path) -> bool:
    return first == second or (first.is_file() and second.is_file() and filecmp.cmp(first, second, shallow=False))
