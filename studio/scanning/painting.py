"""Colours for a mesh's vertices, from the keyframes that see them."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array

from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.mesh import Part
from studio.scanning.maps import Keyframe

STEEPEST = np.radians(75)
SHARPNESS = 8
"""A view counts by this power of the cosine at which it meets the surface, so that the best few decide."""
GREY = 128


def painted(part: Part, views: Sequence[Keyframe], spacing: float) -> Pixels:
    """(n, 3), for vertices about `spacing` apart. Those that no view shows get their neighbours' colours."""
    normals = np.zeros_like(part.vertices)
    np.add.at(normals, part.faces, part.face_normals()[:, None])
    sums = np.sum([_shown(part.vertices, normalised(normals), view, spacing) for view in views], axis=0)
    known = sums[:, 3] > 0
    colours = np.where(known[:, None], sums[:, :3] / np.maximum(sums[:, 3:], 1e-300), GREY)
    edges = part.faces.ravel(), np.roll(part.faces, 1, axis=1).ravel()
    neighbours = coo_array((np.ones(part.faces.size), edges), shape=(len(known),) * 2).tocsr()
    while (fresh := ~known & ((counts := neighbours @ known) > 0)).any():
        colours[fresh] = (neighbours @ (colours * known[:, None]))[fresh] / counts[fresh, None]
        known |= fresh
    return colours.round().astype(np.uint8)


def _shown(vertices: Floats, normals: Floats, view: Keyframe, spacing: float) -> Floats:
    """(n, 4): each vertex's colour times its weight, and that weight, which is zero if it is hidden."""
    points, shown = view.view_from_object.apply(vertices), np.zeros((len(vertices), 4))
    cosines = -(normalised(points) * (normals @ view.view_from_object.rotation.T)).sum(1)
    inside = np.flatnonzero(view.camera.sees(points))
    if not len(inside):
        return shown
    pixels, depths, cosines = view.camera.project(points[inside]), points[inside, 2], cosines[inside]
    step = max(spacing * view.camera.fx / float(np.median(depths)), 1)
    cells = tuple(((pixels + 0.5) / (1.3 * step)).astype(int).T)
    nearest = np.full(np.max(cells, axis=1) + 1, np.inf)
    np.minimum.at(nearest, cells, depths)
    mask = view.mask.astype(np.float32)
    # Blurred within the mask, so that neither the background nor a hand tints the edges.
    blurred = cv2.GaussianBlur(np.dstack([view.picture * mask[..., None], mask]), (0, 0), step / 3)
    samples = np.column_stack([ndimage.map_coordinates(each, pixels.T, order=1) for each in blurred.T])
    seen = (cosines > np.cos(STEEPEST)) & (depths < nearest[cells] + 4 * spacing) & (samples[:, 3] > 0.5)
    shown[inside] = samples * (seen * (cosines * samples[:, 3]) ** SHARPNESS)[:, None]
    return shown
