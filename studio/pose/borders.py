"""Objects that the photo's border cuts."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.sampling import surface_samples
from studio.pose.result import TRUSTED, Fit, in_order

LEAST_DICE = 0.85
"""The search may miss the pose of an object that lies mostly outside. It then takes the rest of the mesh for hidden."""
LEAST_DETECTED_DICE = 0.75
"""A detector's mask of a cut object often stops short of the border, even where the pose is right."""


def share_outside(mesh: Mesh, camera: Camera, camera_from_object: Pose) -> float:
    """Of the mesh's surface, from 0 to 1."""
    return 1 - float(camera.sees(camera_from_object.apply(_samples(mesh))).mean())


def doubted_if_cut(fits: list[Fit], mask: Mask) -> list[Fit]:
    """For poses that were found with no start. If the mask reaches the border, a pose must match its outline."""
    return in_order(_doubted_below(fit, LEAST_DICE) for fit in fits) if _reaches_border(mask) else fits


def doubted_if_detected_cut(fit: Fit, mask: Mask, mesh: Mesh, camera: Camera) -> Fit:
    """Likewise for a detector's mask. The pose too can show that the object is cut."""
    cut = _reaches_border(mask) or share_outside(mesh, camera, fit.camera_from_object) > 0
    return _doubted_below(fit, LEAST_DETECTED_DICE) if cut else fit


def _reaches_border(mask: Mask) -> bool:
    return bool(mask[[0, -1]].any() or mask[:, [0, -1]].any())


def _doubted_below(fit: Fit, dice: float) -> Fit:
    return replace(fit, confidence=fit.confidence * 0.9 * TRUSTED) if fit.dice is not None and fit.dice < dice else fit


@lru_cache(maxsize=16)
def _samples(mesh: Mesh) -> Floats:
    return surface_samples(mesh, 1000, np.random.default_rng(0))[0]
