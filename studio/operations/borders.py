"""Objects that the photo's border cuts."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.sampling import surface_samples
from studio.pose.result import TRUSTED, Fit

LEAST_DICE = 0.85
"""The search may miss the pose of an object that lies mostly outside. It then takes the rest of the mesh for hidden."""


def share_outside(mesh: Mesh, camera: Camera, camera_from_object: Pose) -> float:
    """Of the mesh's surface, from 0 to 1."""
    return 1 - float(camera.sees(camera_from_object.apply(_samples(mesh))).mean())


def doubted_if_cut(fit: Fit, mask: Mask) -> Fit:
    """For a pose that was found with no start. If the mask reaches the border, the pose must match its outline."""
    cut = mask[[0, -1]].any() or mask[:, [0, -1]].any()
    unexplained = fit.dice is not None and fit.dice < LEAST_DICE
    return replace(fit, confidence=fit.confidence * 0.9 * TRUSTED) if cut and unexplained else fit


@lru_cache(maxsize=16)
def _samples(mesh: Mesh) -> Floats:
    return surface_samples(mesh, 1000, np.random.default_rng(0))[0]
