"""The directions that a cloud of points has of its own: those of its flat faces, or of its tightest box."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, normalised
from studio.geometry.pose import looking_along, sphere_points

TRIALS, SAMPLE = 600, 1500
THICKNESS = 0.006
"""How far from a face its points may lie, as a share of the cloud's size."""
FIRST_FACE, SECOND_FACE = 0.22, 0.12
"""The shares of the points that make a face."""
STRAYS, SCATTERED, DENSER = 0.002, 0.015, 3
"""The shares of the points that may lie beyond any side and well beyond a face, and how much denser a face is."""
LINKS, FEW, REACH, LEAST_PIECE = 40, 5, 1.3, 0.03
"""Points hang together within so many times the distance in which nearly all have a few neighbours. A piece counts if
it has this share of them."""


def own_axes(points: Floats) -> Floats:
    """Three perpendicular unit rows (3, 3), in no particular order or sense."""
    points = _body(points)
    points = (points - points.mean(0)) / np.linalg.norm(np.ptp(points, axis=0))
    generator = np.random.default_rng(0)
    some = generator.permutation(points)[:SAMPLE]
    first, second, third = generator.choice(some, (3, TRIALS))
    on = _fullest(some, first, np.cross(second - first, third - first))
    if on.mean() < FIRST_FACE:
        return _tightest(points)
    normal, rest = _flattest(some[on]), some[~on]
    if len(rest) > SECOND_FACE * len(some):
        first, second = generator.choice(rest, (2, TRIALS))
        on = _fullest(rest, first, np.cross(second - first, normal))
        if on.sum() > SECOND_FACE * len(some):
            return looking_along(normal, _flattest(rest[on]))
    return _about(points, normal)[1]


def own_bounds(points: Floats) -> Floats:
    """The lowest and highest corner (2, 3) of the object that the points lie on.

    Noise scatters points beyond a face, so a side that has a face is put through the middle of it.
    """
    points = _body(points)
    thickness = THICKNESS * float(np.linalg.norm(np.ptp(points, axis=0)))
    return np.array([[sign * _least(np.sort(sign * each), thickness) for each in points.T] for sign in (1, -1)])


def _body(points: Floats) -> Floats:
    """Without lone points and small clusters that lie apart, such as a bit of the table."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    count = len(points)
    distances, others = KDTree(points).query(points, LINKS)
    reach = REACH * np.quantile(distances[:, FEW], 0.95, method="lower")
    rows, columns = np.nonzero((distances <= reach) & np.isfinite(distances))
    dense = distances[:, FEW] <= reach
    firm = dense[rows] & dense[others[rows, columns]]
    links = coo_array((np.ones(firm.sum()), (rows[firm], others[rows, columns][firm])), (count, count))
    labels = connected_components(links, directed=False)[1]
    large = np.bincount(labels)[labels] >= LEAST_PIECE * count
    kept = np.unique(rows[large[others[rows, columns]]])
    return points[kept] if len(kept) > count / 2 else points


def _least(values: Floats, thickness: float) -> float:
    """Of sorted values."""
    end = values[int(STRAYS * len(values))]
    near = values[values <= values[int(SCATTERED * len(values))] + 4 * thickness]
    counts, usual = (
        np.searchsorted(values, places + thickness, "right") - np.searchsorted(values, places - thickness)
        for places in (near, np.linspace(values[0], values[-1], 50))
    )
    if counts.max() < max(DENSER * float(np.median(usual)), 2 * SCATTERED * len(values)):
        return end
    return float(np.median(values[np.abs(values - near[counts.argmax()]) <= thickness]))


def _fullest(points: Floats, through: Floats, normals: Floats) -> Mask:
    """Which points lie on the plane that holds most."""
    lengths = np.linalg.norm(normals, axis=1)
    on = np.abs(points @ normals.T - (through * normals).sum(1)) < THICKNESS * lengths - 1e-12
    return on[:, on.sum(0).argmax()]


def _flattest(points: Floats) -> Floats:
    return np.linalg.eigh(np.cov(points.T))[1][:, 0]


def _tightest(points: Floats) -> Floats:
    outer = points[np.unique((points @ sphere_points(500).T).argmax(0))]
    tried = sphere_points(600)[:300]
    for step in (0.1, 0.03, 0.01, 0.003):
        axes = min((_about(outer, each) for each in tried), key=lambda each: each[0])[1]
        tried = np.vstack([axes[2], normalised(axes[2] + step * sphere_points(40))])
    return axes


def _about(points: Floats, normal: Floats) -> tuple[float, Floats]:
    """The volume and the axes of the tightest box that has this axis."""
    plane = looking_along(normal, np.eye(3)[np.abs(normal).argmin()])[:2]
    _, (width, depth), degrees = cv2.minAreaRect((1000 * points @ plane.T).astype(np.float32))
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]) @ plane
    return width * depth * float(np.ptp(points @ normal)), looking_along(normal, along)
