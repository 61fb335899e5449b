"""Telling whether two labels mean the same copy of an object."""

from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats
from studio.operations.inputs import load_mesh
from studio.project.document import Document
from studio.project.records import Label, MeshRecord

SAME_PLACE = 0.5
"""Of the mesh's radius, between two centres."""
SAME_OVERLAP = 0.5
"""Intersection over union of two boxes. It catches a pose that covers the right pixels at the wrong distance."""


class Bulk(NamedTuple):
    """All that comparing labels needs of a `Mesh`, in metres, for a process that must not read meshes itself."""

    centre: Floats
    radius: float
    hull: Floats

    @staticmethod
    def of(record: MeshRecord) -> "Bulk":
        mesh = load_mesh(record.source, record.unit)
        return Bulk(mesh.centre, mesh.radius, mesh.hull)


def same_instance(document: Document, first: Label, second: Label, bulk: Bulk | None = None) -> bool:
    """For two labels of one photo. If they have the same mesh, it is read unless its `bulk` is given."""
    if first.mesh_id != second.mesh_id:
        return False
    mesh = bulk or Bulk.of(document.meshes[first.mesh_id])
    if first.camera_from_object and second.camera_from_object:
        apart = first.camera_from_object.apply(mesh.centre) - second.camera_from_object.apply(mesh.centre)
        if np.linalg.norm(apart) < SAME_PLACE * mesh.radius:
            return True
    one, other = _extent(document, first, mesh), _extent(document, second, mesh)
    if one is None or other is None:
        clicks, extent = (first.prompt.include, other) if one is None else (second.prompt.include, one)
        return extent is not None and any(((extent[0] <= click) & (click <= extent[1])).all() for click in clicks)
    shared = (np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])).clip(0).prod()
    return bool(shared > SAME_OVERLAP * ((one[1] - one[0]).prod() + (other[1] - other[0]).prod() - shared))


def _extent(document: Document, label: Label, mesh: Bulk) -> Floats | None:
    """The lowest and the highest corner (2, 2) of the label in its photo, in pixels."""
    # The pose comes first: a label that was dragged elsewhere may still have its old mask and box.
    camera = document.camera_of(document.photos[label.photo_id])
    if label.camera_from_object and camera:
        points = label.camera_from_object.apply(mesh.hull)
        if points[:, 2].min() > 0:
            pixels = camera.camera.project(points)
            return np.array([pixels.min(0), pixels.max(0)])
    box = label.mask.box if label.mask else label.prompt.box
    return None if box is None else box.corners[[0, 2]]
