"""The masks of a photo's labelled objects, which hide one another."""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from studio.formats.dataset import Frame, Patch, Silhouette
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

if TYPE_CHECKING:
    from studio.rendering.model import Model

TILE = 1024
"""A larger object is drawn in pieces, to bound the memory that it takes."""
DETAIL = 0.25
"""In pixels: finer than for fitting, since these masks are ground truth."""


class Silhouettes:
    """Keeps the meshes on the graphics device from one frame to the next. Formats with no masks load no OpenGL."""

    def __init__(self) -> None:
        self._models: dict[int, Model] = {}

    def __call__(self, frame: Frame) -> list[Silhouette]:
        from studio.rendering.model import Model

        camera, drawn = frame.pinhole, []
        nearest = np.full((camera.height, camera.width), np.inf, np.float32)
        for shape, pose, _ in frame.instances:
            model = self._models.setdefault(shape.object_id, Model(shape.mesh))
            left, top, depths = _depths(model, camera, pose)
            whole = Patch(left, top, depths < np.inf)
            there, here = whole.overlap(camera)
            depths = depths[here]
            nearest[there] = np.minimum(nearest[there], depths)
            drawn.append((whole, there, depths))
        return [
            Silhouette(
                whole, Patch(int(there[1].start), int(there[0].start), (depths <= nearest[there]) & (depths < np.inf))
            )
            for whole, there, depths in drawn
        ]


def _depths(model: "Model", camera: Camera, camera_from_object: Pose) -> tuple[int, int, Floats]:
    """The left and top of a rectangle around the mesh, and its depths in metres, infinite off the mesh.

    As in BOP, the rectangle reaches up to one photo's size beyond each edge.
    """
    from studio.rendering.depth import depth_map

    points, size = camera_from_object.apply(model.mesh.vertices), np.array([camera.width, camera.height])
    low, high = -size, 2 * size
    if points[:, 2].min() > 0:
        pixels = camera.project(points)
        low, high = np.clip([np.floor(pixels.min(0)), np.ceil(pixels.max(0)) + 1], low, high).astype(int)
    (left, top), (width, height) = low.tolist(), (high - low).tolist()
    depths = np.zeros((height, width), np.float32)
    for y, x in product(range(0, height, TILE), range(0, width, TILE)):
        tile = depths[y : y + TILE, x : x + TILE]
        part = camera.cropped(left + x, top + y, tile.shape[1], tile.shape[0])
        tile[:] = depth_map(model, part, camera_from_object, detail=DETAIL)
    return left, top, depths
