"""Telling whether two labels mean the same copy of an object."""

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.operations.inputs import load_mesh
from studio.project.document import Document
from studio.project.records import Label

SAME_PLACE = 0.5
"""Of the mesh's radius, between two centres."""
SAME_OVERLAP = 0.5
"""Intersection over union of two boxes. It catches a pose that covers the right pixels at the wrong distance."""


def same_instance(document: Document, first: Label, second: Label) -> bool:
    """For two labels of one photo. Reads their mesh if they have the same one."""
    if first.mesh_id != second.mesh_id:
        return False
    record = document.meshes[first.mesh_id]
    mesh = load_mesh(record.path, record.unit)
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


def _extent(document: Document, label: Label, mesh: Mesh) -> Floats | None:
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
