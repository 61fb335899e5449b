"""From how far a phone finds a mesh, and how well the landmarks in one photo locate it.

A landmark counts as the eight corners of a cube about its middle, each of which is measured with the same
noise. A photo has seven unknowns: the position, the direction and the focal length. The inverse of the points'
information, with the focal length's prior added, is their covariance. From one landmark of radius R at distance d that
gives an error across the line of sight that grows as d²/R, and one along it of d times the focal length's doubt, which
a near landmark's perspective lessens. A second landmark in the same photo cuts both.
"""

from itertools import product

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh

SMALLEST = 18
"""The radius in pixels of its bounding sphere at which it is usually located."""
POINT_NOISE = 0.1
"""In pixels. Each corner stands for many points along edges. It is set by `benchmarks/reach.py`."""
MESH_DOUBT = 0.01
"""As a share of the distance to the nearest landmark: the error that no sharper photo removes."""
POINTS = np.array(list(product((-0.4, 0.4), repeat=3)))
"""As shares of the bounding sphere's radius, which few of a landmark's details reach."""


def mesh_range(mesh: Mesh, camera: Camera) -> float:
    """In metres."""
    return mesh.radius * camera.fx / SMALLEST


def position_error(centres: Floats, radii: Floats, counted: Mask, camera: Camera, focal_doubt: float) -> Floats:
    """(n,), in metres, for photos with landmarks at `centres` (n, k, 3) in the camera's frame, of `radii` (n, k)."""
    points = np.where(counted[..., None, None], centres[:, :, None] + radii[..., None, None] * POINTS, 1)
    points, weights = points.reshape(len(points), radii.shape[1] * len(POINTS), 3), counted.repeat(len(POINTS), 1)
    near, zero = 1 / points[..., 2], np.zeros(points.shape[:2])
    x, y = points[..., 0] * near, points[..., 1] * near
    # By the camera's position, its turn and the logarithm of its focal length.
    across = np.stack([-near, zero, x * near, x * y, -1 - x * x, y, x], axis=-1)
    down = np.stack([zero, -near, y * near, 1 + y * y, -x * y, -x, y], axis=-1)
    rows = np.concatenate([across, down], axis=1) * np.tile(weights, 2)[..., None] * (camera.fx / POINT_NOISE)
    information = rows.swapaxes(1, 2) @ rows
    information[:, 6, 6] += max(focal_doubt, 1e-6) ** -2
    nearest = np.linalg.norm(centres, axis=2).min(1, where=counted, initial=np.inf)
    return np.sqrt(np.trace(np.linalg.inv(information)[:, :3, :3], axis1=1, axis2=2) + (MESH_DOUBT * nearest) ** 2)
