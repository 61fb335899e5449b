"""A coarse coloured mesh of a mapped object."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError
from studio.scanning.hull import Hull, spread_views
from studio.scanning.maps import ObjectMap
from studio.scanning.painting import painted
from studio.scanning.surface import surface, without_crumbs

TRIANGLES = 8000
REACH, ROUGH_STEPS, MOST_STEPS = 1.6, 32, 80
"""The object is first sought within so many of the points' radii, in so many voxels a side; and then in at most."""
SMOOTHING = 0.6
"""In voxels."""


def mesh_of(mapped: ObjectMap) -> Mesh:
    """Closed, in the map's frame and unit."""
    hull, size = Hull(mapped), 2 * REACH * mapped.radius / ROUGH_STEPS
    bounds = mapped.centre + np.array([[-REACH], [REACH]]) * mapped.radius
    # Half a voxel more, so that nothing thin slips between the samples.
    rough = without_crumbs(_sampled(hull, bounds, size) < 0.5)
    if rough.any():
        filled, sides = np.argwhere(rough), sum(np.diff(np.pad(rough, 1), axis=axis).sum() for axis in range(3))
        bounds = bounds[0] + size * np.array([filled.min(0) - 1, filled.max(0) + 1])
        size = max(size * np.sqrt(2 * sides / TRIANGLES), np.ptp(bounds, axis=0).max() / MOST_STEPS)
    distances = gaussian_filter(_sampled(hull, bounds, size).clip(-2, 2), SMOOTHING)
    if not (distances < 0).any():
        raise StudioError("The map's outlines leave no solid: the object is too thin, or was not followed well.")
    part = surface(distances)
    part = replace(part, vertices=bounds[0] + size * part.vertices)
    return Mesh((replace(part, colours=painted(part, spread_views(mapped.keyframes), size)),))


def _sampled(hull: Hull, bounds: Floats, size: float) -> Floats:
    """Distances [x, y, z] in voxels, from the lower of the `bounds` (2, 3) to the upper."""
    steps = np.moveaxis(np.indices(np.ceil(np.ptp(bounds, axis=0) / size).astype(int) + 1), 0, -1)
    slabs = np.array_split(bounds[0] + size * steps.reshape(-1, 3), steps.size // 100_000 + 1)
    return np.concatenate([hull.distances(slab) for slab in slabs]).reshape(steps.shape[:3]) / size
