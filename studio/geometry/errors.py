"""How far one pose of an object is from another, by the measures of Hodaň et al., "BOP Challenge 2020"."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, camera_centre, rotation_angle
from studio.geometry.symmetry import Symmetries


class PoseErrors(NamedTuple):
    """In metres, pixels and radians. The last four are to the symmetric twin of the truth that has the least MSSD."""

    mssd: float
    """The farthest that a vertex moves, under the best symmetry."""
    mspd: float
    """The same in the picture."""
    add: float
    """The mean that a vertex moves or, for a symmetric object (ADD-S), the mean distance to the nearest vertex."""
    projection: float
    """The mean that a vertex moves in the picture."""
    angle: float
    distance: float
    """Between the object's origins."""
    camera_distance: float
    """Between the cameras, in the object's frame."""


def pose_errors(estimate: Pose, truth: Pose, mesh: Mesh, symmetries: Symmetries, camera: Camera) -> PoseErrors:
    """Both poses are `camera_from_object`."""

    def seen(points: Floats) -> Floats:
        # A point in the camera's own plane has no pixel, but must still count as far off.
        return camera.project(np.where(points == 0, [0, 0, 1e-12], points))

    twins = truth @ symmetries.transforms()
    mssd, twin = _least_largest(estimate, twins, mesh, lambda points: points)
    placed, wanted = estimate.apply(mesh.vertices), twin.apply(mesh.vertices)
    gaps = KDTree(placed).query(truth.apply(mesh.vertices))[0] if len(twins) > 1 else _lengths(placed - wanted)
    return PoseErrors(
        mssd,
        _least_largest(estimate, twins, mesh, seen)[0],
        float(gaps.mean()),
        float(_lengths(seen(placed) - seen(wanted)).mean()),
        float(rotation_angle(estimate.rotation, twin.rotation)),
        float(_lengths(estimate.translation - twin.translation)),
        float(_lengths(camera_centre(estimate) - camera_centre(twin))),
    )


def surface_distance(first: Pose, second: Pose, mesh: Mesh, symmetries: Symmetries) -> float:
    """MSSD, in metres."""
    return _least_largest(first, second @ symmetries.transforms(), mesh, lambda points: points)[0]


def diameter(points: Floats) -> float:
    """The largest distance between two of the points (n, 3)."""
    # Joggling lets Qhull take a flat mesh.
    corners = points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 4 else points
    return max(float(cdist(corners[start : start + 256], corners).max()) for start in range(0, len(corners), 256))


def _least_largest(estimate: Pose, twins: Pose, mesh: Mesh, view: Callable[[Floats], Floats]) -> tuple[float, Pose]:
    """The least, over the stack `twins`, of the largest distance between a vertex's two views; and that twin."""
    # A few vertices bound each twin's distance from below, which spares nearly all twins the full mesh.
    bounds = _lengths(view(twins.apply(mesh.hull)) - view(estimate.apply(mesh.hull))).max(1)
    placed, least, best = view(estimate.apply(mesh.vertices)), np.inf, 0
    for index in bounds.argsort():
        if bounds[index] >= least:
            break
        least, best = min((least, best), (_lengths(view(twins[index].apply(mesh.vertices)) - placed).max(), index))
    return float(least), twins[best]


def _lengths(vectors: Floats) -> Floats:
    return np.linalg.norm(vectors, axis=-1)
