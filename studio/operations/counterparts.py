"""Which cameras, meshes and photos of another copy of a project are the same as ours."""

import filecmp
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from studio.project.document import Document
from studio.project.records import Label, MeshRecord, PhotoRecord, Record


class Counterparts:
    """Two records are the same if they share an id, or if each side added the same values or file."""

    def __init__(self, ours: Document, our_folder: Path, theirs: Document, their_folder: Path) -> None:
        self._ours, self._theirs, self._folders = ours, theirs, (our_folder, their_folder)
        cameras = {record.camera: record.id for record in ours.cameras.values()}
        meshes = {mesh.digest: mesh.id for mesh in ours.meshes.values() if mesh.id not in theirs.meshes}
        photos: dict[str, list[PhotoRecord]] = defaultdict(list)
        for photo in ours.photos.values():
            if photo.id not in theirs.photos:
                photos[photo.path.name].append(photo)

        self._ids: dict[str, str] = {}
        for key in theirs.cameras.keys() - ours.cameras.keys():
            self._ids[key] = cameras.get(theirs.cameras[key].camera, key)
        for key in sorted(theirs.meshes.keys() - ours.meshes.keys()):
            self._ids[key] = meshes.pop(theirs.meshes[key].digest, key)
        for key in theirs.photos.keys() - ours.photos.keys():
            path = self._nearby(theirs.photos[key].path)
            self._ids[key] = next((photo.id for photo in photos[path.name] if _same_file(photo.path, path)), key)
        self._their_ids = {our_id: their_id for their_id, our_id in self._ids.items()}

    def our_id(self, their_id: str) -> str:
        return self._ids.get(their_id, their_id)

    def translated(self, record: Record) -> Record:
        """Their record with our ids and, where we have the file too, our path."""
        match record:
            case Label():
                return replace(record, photo_id=self.our_id(record.photo_id), mesh_id=self.our_id(record.mesh_id))
            case PhotoRecord():
                return self._photo(record)
            case MeshRecord():
                return self._mesh(record)
        return self._ours.cameras.get(self.our_id(record.id), record)

    def needs(self, label: Label) -> tuple[PhotoRecord, MeshRecord]:
        """Their photo and mesh of a translated label, translated too."""
        photo_id, mesh_id = (self._their_ids.get(key, key) for key in (label.photo_id, label.mesh_id))
        return self._photo(self._theirs.photos[photo_id]), self._mesh(self._theirs.meshes[mesh_id])

    def _photo(self, photo: PhotoRecord) -> PhotoRecord:
        own = self._ours.photos.get(self.our_id(photo.id))
        path, camera_id = (
            own.path if own else self._nearby(photo.path),
            photo.camera_id and self.our_id(photo.camera_id),
        )
        return replace(photo, id=self.our_id(photo.id), path=path, camera_id=camera_id)

    def _mesh(self, mesh: MeshRecord) -> MeshRecord:
        own = self._ours.meshes.get(self.our_id(mesh.id))
        if own and own.digest == mesh.digest:
            return replace(mesh, id=own.id, path=own.path, unit=own.unit)
        return replace(mesh, path=self._nearby(mesh.path))

    def _nearby(self, path: Path) -> Path:
        """The file at the same place relative to our project, if it is the same one or theirs is out of reach."""
        our_folder, their_folder = self._folders
        if path.drive != their_folder.drive:
            return path
        here = Path(os.path.normpath(our_folder / os.path.relpath(path, their_folder)))
        return here if here.is_file() and (not path.is_file() or _same_file(here, path)) else path


def _same_file(first: Path, second: Path) -> bool:
    return first == second or (first.is_file() and second.is_file() and filecmp.cmp(first, second, shallow=False))
