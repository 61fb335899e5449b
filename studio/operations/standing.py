"""Standing an object upright on what is below it in a venue."""

import numpy as np
from numpy.typing import ArrayLike

from studio.coverage.source import venue_from_file
from studio.geometry.arrays import Floats
from studio.geometry.cuboid import corners_between
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError

WITHIN_REACH = 2.0
"""In metres above the floor: a higher surface is a lamp or a beam, and nothing is put on it unasked."""
FOOTPRINT = 0.05
"""In metres: the points of a scan within this of a place are under it."""
SURFACES = {"wall": "y", "floor": "z", "ceiling": "-z"}
"""What a marker can be on, and its axis that then points up."""


def level_below(place: Floats, corners: Floats, points: Floats) -> float | None:
    """The z of the highest triangle (m, 3, 3) or scanned point (n, 3) under a place (3,)."""
    for axis in range(2):
        first, second, third = (corners[:, :, axis] > place[axis]).T
        corners = corners[(first != second) | (first != third)]
    x, y, z = (corners - place).T
    # The areas between the plumb line and each edge are its barycentric coordinates, up to scale.
    areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    inside = ((areas >= 0).all(0) | (areas <= 0).all(0)) & (np.abs(areas.sum(0)) > 1e-9)
    points = points[np.abs(points[:, 0] - place[0]) < FOOTPRINT] - place
    rises = np.append((areas * z).sum(0)[inside] / areas.sum(0)[inside], points[np.abs(points[:, 1]) < FOOTPRINT, 2])
    return float(place[2] + rises[rises <= 0].max()) if (rises <= 0).any() else None


def box_corners(bounds: Floats, venue_from_object: Pose) -> Floats:
    """(8, 3) in the venue's frame, in the order of `Sign.corner`, of the box between `bounds` (2, 3)."""
    return venue_from_object.apply(corners_between(bounds))


def foot_of(bounds: Floats, venue_from_object: Pose) -> Floats:
    """The point (3,) under the middle of an object's box, level with its lowest corner."""
    corners = box_corners(bounds, venue_from_object)
    return np.append(corners[:, :2].mean(0), corners[:, 2].min())


def stood(bounds: Floats, rotation: Floats, foot: Floats, turn: float = 0.0) -> Pose:
    """The `venue_from_object` with this foot, and this rotation (3, 3) after a further `turn` about the vertical."""
    cos, sin = np.cos(turn), np.sin(turn)
    turned = Pose.from_rotation(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ rotation)
    return Pose(turned.rotation, foot - foot_of(bounds, turned))


def mounted(middle: ArrayLike, on: str, turn: float = 0.0) -> Pose:
    """The `venue_from_object` of a marker on one of `SURFACES`. With no turn, one on a wall faces the venue's −y."""
    if on not in SURFACES:
        raise StudioError(f"A marker is on one of: {', '.join(SURFACES)}; not '{on}'.")
    return stood(np.zeros((2, 3)), venue_from_file(SURFACES[on]), np.asarray(middle, float), turn)


def facing(venue_from_object: Pose) -> float:
    """The direction in the plan of the object's x axis, or of its −z axis if x is upright. 0 is along the venue's x."""
    rotation = venue_from_object.rotation
    x, y, _ = rotation[:, 0] if abs(rotation[2, 0]) < 0.9 else -rotation[:, 2] * np.sign(rotation[2, 0])
    return float(np.arctan2(y, x))
