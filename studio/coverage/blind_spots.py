"""Patches of floor that miss their requirement."""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.coverage.space import Space
from studio.coverage.venue import Corner, Outline
from studio.geometry.arrays import Indices, Mask

MOST_SPOTS = 100


@dataclass(frozen=True)
class BlindSpot:
    area: float
    """In square metres."""
    centre: Corner
    """The voxel that lies deepest inside it, in the venue's frame."""
    zone: str
    outline: Outline
    """Its outer border, along the voxels' edges."""


def blind_spots(space: Space, zone: str, missed: Indices) -> tuple[list[BlindSpot], int]:
    """The largest patches among a zone's voxels (n, 3), and how many patches there are."""
    if not len(missed):
        return [], 0
    low = missed[:, :2].min(0) - 1
    columns = tuple((missed[:, :2] - low).T)
    level = np.full(missed[:, :2].max(0) - low + 2, -1)
    level[columns] = missed[:, 2]
    mask = (level >= 0).astype(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    spots = []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_SPOTS]:
        y, x, rows, lines, cells = stats[label].tolist()
        window = np.s_[x : x + lines, y : y + rows]
        patch, start = labels[window] == label, space.first[:2] + low + (x, y)
        deepest = divmod(int((depth[window] * patch).argmax()), rows)
        centre = space.centre(np.array([*(start + deepest), space.first[2] + level[window][deepest]]))
        outline = tuple(map(tuple, ((start + _border(patch)) * space.size).tolist()))
        spots.append(BlindSpot(cells * space.size**2, tuple(centre.tolist()), zone, outline))
    return spots, count - 1


def _border(patch: Mask) -> Indices:
    """The corners (n, 2) of a connected patch [x, y]."""
    # OpenCV's contours join pixel centres. At twice the size, each such centre is next to one corner.
    doubled = patch.repeat(2, 0).repeat(2, 1).astype(np.uint8)
    contour = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0].reshape(-1, 2)
    corners = (contour[:, ::-1] + 1) // 2
    return corners[np.append(True, (corners[1:] != corners[:-1]).any(1))]
