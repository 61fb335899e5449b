"""Lit renders of one mesh in random poses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import about_centre
from studio.rendering.model import Model, Surfaces
from studio.runtime.progress import Progress
from studio.synthesis.looks import random_looks, shade

PER_RENDER = 64
DISTANCES = (2.8, 18.0)
"""From the camera to the mesh's centre, in mesh radii: from a close-up to a nearly parallel view."""


@dataclass(frozen=True)
class RandomViews:
    """In each, the camera looks straight at the mesh's barycentre, and the bounding sphere fills the picture."""

    pictures: Pixels
    """(n, side, side, 4), with coverage as alpha."""
    rotations: Floats
    """(n, 3, 3)"""
    distances: Floats
    """(n,), in mesh radii."""

    @cached_property
    def radii(self) -> Floats:
        """(n,): the mesh's radius times focal length over distance, in half sides of the picture."""
        return np.sqrt(1 - self.distances**-2)


def filled_camera(distance: float, side: int) -> Camera:
    """The square camera whose picture a bounding sphere fills from so many of its radii away."""
    return Camera.centred(side / 2 * np.sqrt(distance**2 - 1), side, side)


def random_views(
    model: Model, count: int, side: int, generator: np.random.Generator, progress: Progress
) -> RandomViews:
    """`count` views with uniformly random rotations, lights and finishes."""
    mesh = model.mesh
    pictures, distances = np.empty((count, side, side, 4), np.uint8), np.empty(count)
    rotations = Rotation.random(count, rng=generator).as_matrix()
    for first in range(0, count, PER_RENDER):
        progress.report("Rendering training views", first / count)
        batch = slice(first, first + PER_RENDER)
        distances[batch] = distance = np.exp(generator.uniform(*np.log(DISTANCES)))
        poses = about_centre(rotations[batch], np.array([0, 0, distance * mesh.radius]), mesh.centre)
        surfaces = Surfaces(filled_camera(distance, side), len(poses))
        model.draw(surfaces, poses, detail=1.6)
        pictures[batch] = shade(surfaces, random_looks(len(poses), generator, coloured=mesh.coloured)) * 255 + 0.5
    return RandomViews(pictures, rotations, distances)
