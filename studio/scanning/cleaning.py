"""Which of a reconstruction's points are the object's, and well enough known.

No test goes by density, which would eat the object's plain parts.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.geometry.arrays import Mask, normalised
from studio.scanning.close_ups import CloseUp
from studio.scanning.reconstruction import Reconstruction

IN_MASKS = 0.8
"""The share of the keyframes in whose mask a point must fall. A hand hides it in some."""
SLACK = 0.015
"""How far a mask may be off, as a share of the close-up's side."""
NOISE, DEPTH_DOUBT = 0.7, 0.025
"""With that error in each close-up, in pixels, a point's depth must be known to this share of the object's size."""
CONFIRMED = 300
"""With this many points that three keyframes show, those of two are left out: a false match can fit two."""


def in_masks(scene: Reconstruction, close_ups: Sequence[CloseUp]) -> Mask:
    """(points,): those that stay within the object's outline from every side."""
    inside, framed = np.zeros((2, len(scene.points)))
    for index, view_from_world in scene.view_from_world.items():
        lookout, points = close_ups[index].lookout, view_from_world.apply(scene.points)
        outside = cv2.distanceTransform((~close_ups[index].mask).view(np.uint8), cv2.DIST_L2, 3)
        shown, within = (
            lookout.source.sees(lookout.view_from_camera.inverse().apply(points)),
            lookout.camera.sees(points),
        )
        columns, rows = lookout.camera.project(points[within]).round().astype(int).clip(0, len(outside) - 1).T
        inside[within] += shown[within] & (outside[rows, columns] <= SLACK * len(outside))
        framed += shown
    return inside >= IN_MASKS * np.maximum(framed, 1)


def well_placed(scene: Reconstruction, close_ups: Sequence[CloseUp]) -> Mask:
    """(points,): those whose depth the keyframes settle."""
    information = np.zeros((len(scene.points), 3, 3))
    for index, view_from_world in scene.view_from_world.items():
        seen = scene.observations[scene.observations[:, 1] == index, 0]
        points = view_from_world.apply(scene.points[seen])
        rays = normalised(points) @ view_from_world.rotation
        precisions = (close_ups[index].lookout.camera.fx / NOISE / points[:, 2]) ** 2
        information[seen] += (np.eye(3) - rays[:, :, None] * rays[:, None]) * precisions[:, None, None]
    size = np.linalg.norm(np.subtract(*np.percentile(scene.points, [95, 5], axis=0)))
    keep = np.linalg.eigvalsh(information)[:, 0] * (DEPTH_DOUBT * size) ** 2 > 1
    confirmed = keep & (np.bincount(scene.observations[:, 0], minlength=len(keep)) > 2)
    return confirmed if confirmed.sum() >= CONFIRMED else keep
