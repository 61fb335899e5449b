"""The solid that a map's masks and points leave: a visual hull, carved by votes."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import ConvexHull, Delaunay, QhullError

from studio.geometry.arrays import Floats, Mask, normalised
from studio.geometry.pose import sphere_points, spread_out
from studio.geometry.pyramid import rescaled
from studio.scanning.maps import Keyframe, ObjectMap

MOST_VIEWS = 40
OUTVOTED = 0.1
"""The share of the masks that may leave out a part of the object, unnoticed."""
STRAY, FEWEST_STRAYS = 0.04, 0.01
"""A point strays if it is this share of the map's radius outside a mask; and the share of them that tells of a gap."""
SIDE_ON = np.radians(10)
"""An outline bounds the object in the directions that are this near to square with its line of sight."""
SKIN = 0.02
"""In radii: how far the object may reach past its points."""
LONGEST_SPAN = 0.5
"""In radii. Points that are farther apart may have anything between them."""
DEPTH_SIDE = 64
SILENCE = -1e3
"""In radii: the distance that a view gives where it knows nothing."""


class Hull:
    def __init__(self, mapped: ObjectMap) -> None:
        self._radius, self._views = mapped.radius, spread_views(mapped.keyframes)
        self._outlines = [_outline(each, mapped) for each in self._views]
        self._depths = [_depths(each, mapped) for each in self._views]
        self._ways, self._reaches = _fence(mapped)

    def distances(self, places: Floats) -> Floats:
        """About how far each of the places (n, 3) is outside the object; negative inside."""
        outside = (places.astype(np.float32) @ self._ways.T - self._reaches).max(1, initial=-self._radius)
        near = outside < self._radius / 4
        beside, before = np.full((2, len(self._views), near.sum()), SILENCE * self._radius, np.float32)
        for index, view in enumerate(self._views):
            points = view.view_from_object.apply(places[near])
            depths = np.maximum(points[:, 2], 1e-3 * self._radius)
            pixels = view.camera.project(np.column_stack([points[:, :2], depths]))
            beside[index] = map_coordinates(self._outlines[index], pixels.T[::-1], order=1, mode="nearest") * depths
            cells = ((pixels + 0.5) * DEPTH_SIDE / len(view.mask)).astype(int).clip(0, DEPTH_SIDE - 1)
            before[index] = self._depths[index][cells[:, 1], cells[:, 0]] - depths
        speaking = (beside > -10 * self._radius).sum(0)
        voted = np.take_along_axis(np.sort(beside, axis=0), -1 - (OUTVOTED * speaking).astype(int)[None], 0)[0]
        # Free space takes two views, since one may have matched a point wrongly.
        free = np.sort(before, axis=0)[-min(2, len(before))] - SKIN * self._radius
        outside[near] = np.max([outside[near], voted, free], axis=0)
        return outside.astype(float)


def spread_views(keyframes: Sequence[Keyframe]) -> list[Keyframe]:
    """Up to `MOST_VIEWS`, whose lines of sight differ most."""
    sights = np.array([each.view_from_object.rotation[2] for each in keyframes])
    return [keyframes[index] for index in spread_out(sights, MOST_VIEWS)]


def _outline(view: Keyframe, mapped: ObjectMap) -> Floats:
    """For each pixel, its distance outside the mask at depth 1.

    All of the map's points must fall in a whole mask. Where some do not, the object was behind a hand or outside the
    frame, and the view says nothing of the pixels that are nearer to those points than to its other points.
    """
    mask = np.pad(view.mask[1:-1, 1:-1], 1)
    outline = (_distances_to(mask) - _distances_to(~mask)) / view.camera.fx
    points = view.view_from_object.apply(mapped.points)
    points = points[points[:, 2] > 0]
    columns, rows = view.camera.project(points).clip(0, len(mask) - 1).round().astype(int).T
    beyond = ~view.camera.sees(points) | (outline[rows, columns] * points[:, 2] > STRAY * mapped.radius)
    if beyond.mean() > FEWEST_STRAYS:
        strays, others = np.zeros((2, *mask.shape), bool)
        strays[rows[beyond], columns[beyond]] = others[rows[~beyond], columns[~beyond]] = True
        outline[_distances_to(strays) < 1.5 * _distances_to(others)] = SILENCE * mapped.radius / points[:, 2].mean()
    return outline


def _distances_to(mask: Mask) -> Floats:
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5).astype(float)


def _depths(view: Keyframe, mapped: ObjectMap) -> Floats:
    """A small picture of the depth of the surface that its own points span, and zero where they span none."""
    points, depths = view.view_from_object.apply(mapped.points[view.points]), np.zeros(DEPTH_SIDE**2, np.float32)
    try:
        net = Delaunay(rescaled(view.pixels, DEPTH_SIDE / len(view.mask)))
    except (QhullError, ValueError):
        return np.zeros((DEPTH_SIDE, DEPTH_SIDE))
    cells = np.indices((DEPTH_SIDE, DEPTH_SIDE))[::-1].reshape(2, -1).T
    corners, found = points[net.simplices], net.find_simplex(cells)
    short = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(1) < LONGEST_SPAN * mapped.radius
    known = (found >= 0) & short[found]
    affine = net.transform[found[known]]
    shares = np.einsum("nij,nj->ni", affine[:, :2], cells[known] - affine[:, 2])
    depths[known] = (np.column_stack([shares, 1 - shares.sum(1)]) * corners[found[known], :, 2]).sum(1)
    return cv2.medianBlur(depths.reshape(DEPTH_SIDE, DEPTH_SIDE), 3).astype(float)


def _fence(mapped: ObjectMap) -> tuple[Floats, Floats]:
    """Planes round the points, as normals (k, 3) and offsets (k,), in the directions that no outline bounds."""
    sides = ConvexHull(mapped.points, qhull_options="QJ").equations[:, :3]
    ways = np.vstack([sphere_points(200), sides[:: len(sides) // 400 + 1]])
    facing = ways @ normalised(mapped.viewpoints - mapped.centre).T
    unbounded = np.abs(facing).min(1) > np.sin(SIDE_ON)
    reaches = (mapped.points @ ways.T).max(0) + SKIN * mapped.radius
    return ways[unbounded].astype(np.float32), reaches[unbounded].astype(np.float32)
