"""How well cameras see points: pixels per metre, the angle between rays, and the triangulation error.

Points are (n, 3) in the venue's frame, and within the lens's `widest_angle`. Results have the points along their last
axis.
"""

import numpy as np

from studio.coverage.layout import PlacedCamera
from studio.geometry.arrays import Floats

UPPER = ((0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2))
"""The entries of a symmetric 3×3 matrix that are kept."""
STEP = 3e-8
"""Of a finite difference, relative to the distance. It leaves about seven digits right."""
DEGENERATE = 1e-12
"""Below this determinant, relative to the cube of the trace, information does not fix a point."""


def density(placed: PlacedCamera, points: Floats) -> Floats:
    """(n,): pixels per metre on a surface that faces the camera, in the direction where they are fewest.

    That is the smaller singular value of the lens's Jacobian. For a pinhole it is the focal length over the depth.
    """
    camera = placed.camera
    if not camera.distorted and camera.fx == camera.fy:
        return camera.fx / (placed.venue_from_camera.rotation[:, 2] @ _offsets(placed, points))
    across, down = _jacobian(placed, points)
    first, mixed, second = (across * across).sum(0), (across * down).sum(0), (down * down).sum(0)
    larger = (first + second) / 2 + np.sqrt(((first - second) / 2) ** 2 + mixed**2)
    return np.sqrt(np.maximum(first * second - mixed**2, 0) / larger)


def bearings(placed: PlacedCamera, points: Floats) -> Floats:
    """(3, n): the unit vectors from the camera to the points."""
    offsets = _offsets(placed, points)
    return offsets / np.sqrt((offsets * offsets).sum(0))


def crossing_angle(rays: Floats) -> Floats:
    """(n,): of any two `bearings` (cameras, 3, n), the angle that is nearest a right angle, from 0 to π/2.

    A camera that does not see a point has NaN there. Rays that are opposed lie on one line, so they cross at 0.
    """
    cosine = np.full(rays.shape[2], np.nan, rays.dtype)
    for index in range(1, len(rays)):
        products = np.einsum("cin,in->cn", rays[:index], rays[index])
        np.fmin(cosine, np.fmin.reduce(np.abs(products, out=products)), out=cosine)
    return np.arccos(np.minimum(cosine, 1))


def information(placed: PlacedCamera, points: Floats) -> Floats:
    """(6, n): the `UPPER` entries of JᵀJ in the venue's frame, in (pixels per metre)². Cameras' matrices add up."""
    across, down = _jacobian(placed, points)
    return np.stack([across[row] * across[column] + down[row] * down[column] for row, column in UPPER])


def triangulation_error(summed: Floats, pixel_noise: float) -> Floats:
    """The root mean square distance in metres of a triangulated point from the true one, for `information` (6, ...).

    NaN where the rays do not fix a point: there are fewer than two, or they lie on one line.
    """
    xx, xy, xz, yy, yz, zz = summed
    minor = yy * zz - yz * yz
    determinant = xx * minor - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    trace = xx + yy + zz
    determinant = np.where(determinant > DEGENERATE * trace * trace * trace, determinant, np.nan)
    return pixel_noise * np.sqrt((minor + xx * (yy + zz) - xy * xy - xz * xz) / determinant)


def _offsets(placed: PlacedCamera, points: Floats) -> Floats:
    return np.subtract(points.T, placed.venue_from_camera.translation[:, None], order="C", dtype=float)


def _jacobian(placed: PlacedCamera, points: Floats) -> tuple[Floats, Floats]:
    """The derivatives (3, n) of a pixel's x and of its y by the point's place in the venue."""
    camera, rotation = placed.camera, placed.venue_from_camera.rotation
    in_camera = rotation.T @ _offsets(placed, points)
    if camera.distorted:
        # Four projections take a fraction of the time of `Camera.linearised`, which derives by the lens's terms too.
        step, pixels = STEP * (np.abs(in_camera).sum(0) + STEP), camera.project(in_camera.T).T
        moved = [camera.project((in_camera + axis[:, None] * step).T).T - pixels for axis in rotation]
        across, down = np.stack(moved, axis=1) / step
        return across, down
    x, y, z = in_camera
    right, down, forward = rotation.T[..., None]
    return (right - forward * (x / z)) * (camera.fx / z), (down - forward * (y / z)) * (camera.fy / z)
