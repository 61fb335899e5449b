"""OpenCV's two lens models, between directions and the image plane at a focal length of 1."""

from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats

STANDARD_TERMS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
FISHEYE_TERMS = ("k1", "k2", "k3", "k4")
NEWTON_STEPS = 8
CLOSE_ENOUGH = 1e-12


class Linearised(NamedTuple):
    """Image points (..., 2), with their derivatives by the points (..., 2, 3) and by the parameters (..., 2, p)."""

    values: Floats
    by_point: Floats
    by_parameters: Floats


def standard(points: Floats, terms: Floats) -> Floats:
    """The Brown–Conrady model with a rational radial factor, for points (..., 3) in front of the camera."""
    plane = points[..., :2] / points[..., 2:]
    if not terms.any():
        return plane
    k1, k2, p1, p2, k3, k4, k5, k6 = terms
    x, y = plane[..., 0], plane[..., 1]
    r2 = x * x + y * y
    radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
    tangential_x, tangential_y = 2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
    return np.stack([x * radial + tangential_x, y * radial + tangential_y], axis=-1)


def standard_linearised(points: Floats, terms: Floats) -> Linearised:
    plane = points[..., :2] / points[..., 2:]
    x, y = plane[..., 0], plane[..., 1]
    r2, xy = x * x + y * y, 2 * x * y
    radial, below, (along_x, mixed, along_y) = _standard_slopes(x, y, terms)
    by_point = np.empty((*x.shape, 2, 3))
    by_point[..., 0, 0], by_point[..., 1, 1] = along_x, along_y
    by_point[..., 0, 1] = by_point[..., 1, 0] = mixed
    by_point[..., 2] = -by_point[..., 0] * x[..., None] - by_point[..., 1] * y[..., None]
    by_terms = np.empty((*x.shape, 2, 8))
    by_terms[..., [0, 1, 4]] = powers = plane[..., None] * (r2[..., None] ** [1, 2, 3] / below[..., None])[..., None, :]
    by_terms[..., 5:] = -radial[..., None, None] * powers
    by_terms[..., 0, 2], by_terms[..., 1, 2] = xy, r2 + 2 * y * y
    by_terms[..., 0, 3], by_terms[..., 1, 3] = r2 + 2 * x * x, xy
    values = plane * radial[..., None] + by_terms[..., 2:4] @ terms[2:4]
    return Linearised(values, by_point / points[..., 2:, None], by_terms)


def standard_inverse(target: Floats, start: Floats, terms: Floats) -> Floats:
    """The points (n, 3) at depth 1 that `standard` takes to `target` (n, 2), from a `start` (n, 2) near each.

    By Newton's method; the usual fixed-point iteration diverges on wide lenses. Where it fails, the start is kept.
    """
    points = np.column_stack([start, np.ones(len(start))])
    with np.errstate(all="ignore"):
        for _ in range(NEWTON_STEPS):
            miss = target - standard(points, terms)
            if np.abs(miss).max(initial=0) < CLOSE_ENOUGH:
                return points
            xx, xy, yy = _standard_slopes(points[:, 0], points[:, 1], terms)[2]
            determinant = xx * yy - xy * xy
            points[:, 0] += (yy * miss[:, 0] - xy * miss[:, 1]) / determinant
            points[:, 1] += (xx * miss[:, 1] - xy * miss[:, 0]) / determinant
        # Past the fold there are other solutions, far from the start.
        near = np.hypot(*(points[:, :2] - start).T) <= 0.5 * np.hypot(*start.T) + CLOSE_ENOUGH
        failed = ~(near & (np.hypot(*(target - standard(points, terms)).T) < 1e-6))
    points[failed, :2] = start[failed]
    return points


def fisheye(points: Floats, terms: Floats) -> Floats:
    """The Kannala–Brandt model: the radius is an odd polynomial in the angle off the axis, which may pass 90°."""
    across, angle = _polar(points)
    squared = angle * angle
    factor = 1 + squared * (terms[0] + squared * (terms[1] + squared * (terms[2] + squared * terms[3])))
    return points[..., :2] * (angle * factor / across)


def fisheye_linearised(points: Floats, terms: Floats) -> Linearised:
    across, angle = _polar(points)
    outward, powers = points[..., :2] / across, angle ** [2, 4, 6, 8]
    radius, slope = angle * (1 + powers @ terms[:, None]), 1 + (powers * [3, 5, 7, 9]) @ terms[:, None]
    slope = slope / (points * points).sum(-1, keepdims=True)
    # Turning away from the axis moves the image outward; moving round the axis turns it.
    along = np.concatenate([(slope * points[..., 2:] - radius / across) * outward, -slope * across], axis=-1)
    by_point = outward[..., None] * along[..., None, :] + (radius / across)[..., None] * np.eye(2, 3)
    return Linearised(outward * radius, by_point, outward[..., None] * (angle * powers)[..., None, :])


def fisheye_angles(radii: Floats, start: Floats, terms: Floats, widest: float) -> Floats:
    """The angles, up to `widest`, that `fisheye` takes to these radii, by Newton's method from a `start` near each."""
    angles, polynomial = start, np.append(terms[::-1], 1)
    for _ in range(NEWTON_STEPS):
        slope = np.polyval(polynomial * [9, 7, 5, 3, 1], angles**2)
        step = (radii - angles * np.polyval(polynomial, angles**2)) / np.maximum(slope, 1e-3)
        before, angles = angles, np.clip(angles + step, 0, widest)
        if np.abs(angles - before).max(initial=0) < CLOSE_ENOUGH:
            break
    return angles


def _standard_slopes(x: Floats, y: Floats, terms: Floats) -> tuple[Floats, Floats, tuple[Floats, Floats, Floats]]:
    """The radial factor, its denominator, and the entries xx, xy and yy of the image's derivative by the plane."""
    k1, k2, p1, p2, k3, k4, k5, k6 = terms
    r2 = x * x + y * y
    below = 1 + r2 * (k4 + r2 * (k5 + r2 * k6))
    radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / below
    slope = 2 * (k1 + r2 * (2 * k2 + 3 * r2 * k3) - radial * (k4 + r2 * (2 * k5 + 3 * r2 * k6))) / below
    along_x = radial + slope * x * x + 2 * p1 * y + 6 * p2 * x
    along_y = radial + slope * y * y + 6 * p1 * y + 2 * p2 * x
    return radial, below, (along_x, slope * x * y + 2 * p1 * x + 2 * p2 * y, along_y)


def _polar(points: Floats) -> tuple[Floats, Floats]:
    """The distance from the axis, never quite zero, and the angle to it; each (..., 1)."""
    across = np.maximum(np.hypot(points[..., :1], points[..., 1:2]), 1e-12 * np.abs(points[..., 2:]) + 1e-300)
    return across, np.arctan2(across, points[..., 2:])
