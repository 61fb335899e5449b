"""Which of a reconstruction's points are the object's, and well enough known.

Within the object's box no test goes by density, which would eat its plain parts.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, normalised
from studio.scanning.close_ups import CloseUp
from studio.scanning.reconstruction import Reconstruction
from studio.scanning.squaring import own_axes, own_bounds

IN_MASKS = 0.8
"""The share of the keyframes in whose mask a point must fall. A hand hides it in some."""
SLACK, FAR = 0.015, 0.1
"""Shares of a close-up's side: how far a mask may be off, and how far a point may lie outside in next to none."""
RARELY = 0.06
LEAST_NOISE = 0.4
"""In a close-up's pixels."""
DEPTH_DOUBTS, PLENTY = (0.016, 0.03), 250
"""A point's depth must be known to the first share of the object's size; or the second, to leave this many."""
STRAYED = 0.08
"""How far beyond the box of the points that hang together one may lie, as a share of its diagonal."""
CONFIRMED = 300
"""With this many points that three keyframes show, those of two are left out: a false match can fit two."""


def in_masks(scene: Reconstruction, close_ups: Sequence[CloseUp]) -> Mask:
    """(points,): those that stay within the object's outline from every side."""
    inside, far, framed = np.zeros((3, len(scene.points)))
    for index, view_from_world in scene.view_from_world.items():
        lookout, points = close_ups[index].lookout, view_from_world.apply(scene.points)
        outside = cv2.distanceTransform((~close_ups[index].mask).view(np.uint8), cv2.DIST_L2, 3)
        shown = lookout.source.sees(lookout.view_from_camera.inverse().apply(points)) & (points[:, 2] > 0)
        pixels = lookout.camera.project(points[shown])
        nearest = pixels.round().clip(0, len(outside) - 1).astype(int)
        distances = (outside[nearest[:, 1], nearest[:, 0]] + np.abs(pixels - nearest).max(1)) / len(outside)
        inside[shown] += distances <= SLACK
        far[shown] += distances > FAR
        framed += shown
    return (inside >= IN_MASKS * np.maximum(framed, 1)) & (far <= np.ceil(RARELY * framed))


def well_placed(scene: Reconstruction, close_ups: Sequence[CloseUp]) -> Mask:
    """(points,): those whose depth the keyframes settle."""
    information, noise = np.zeros((len(scene.points), 3, 3)), max(scene.misses(close_ups).mean(), LEAST_NOISE)
    for index, view_from_world in scene.view_from_world.items():
        seen = scene.observations[scene.observations[:, 1] == index, 0]
        points = view_from_world.apply(scene.points[seen])
        rays = normalised(points) @ view_from_world.rotation
        precisions = (close_ups[index].lookout.camera.fx / noise / points[:, 2]) ** 2
        information[seen] += (np.eye(3) - rays[:, :, None] * rays[:, None]) * precisions[:, None, None]
    size = np.linalg.norm(np.subtract(*np.percentile(scene.points, [95, 5], axis=0)))
    doubts = np.linalg.eigvalsh(information)[:, 0].clip(1e-30) ** -0.5 / size
    keep = doubts <= np.clip(np.sort(doubts)[:PLENTY][-1], *DEPTH_DOUBTS)
    confirmed = keep & (np.bincount(scene.observations[:, 0], minlength=len(keep)) > 2)
    return confirmed if confirmed.sum() >= CONFIRMED else keep


def near_body(points: Floats) -> Mask:
    """(points,): those that have not strayed along the lines of sight, where masks cannot tell."""
    squared = points @ own_axes(points).T
    low, high = own_bounds(squared)
    return np.linalg.norm(squared - squared.clip(low, high), axis=1) <= STRAYED * np.linalg.norm(high - low)
