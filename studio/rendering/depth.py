"""A mesh's depth in the pixels of any camera, through its lens model."""

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.rendering.model import Model, Surfaces

CUBE_FACES = looking_along(
    np.array([[0.0, 0, 1], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]), [[0, 1, 0]] * 3 + [[0, 0, 1]] * 2
)
FISHEYE_ZOOM = 1.5
"""Far off its axis, a fisheye has this many more pixels to a degree, round the axis, than in the middle."""


def depth_map(model: Model, camera: Camera, camera_from_object: Pose, *, detail: float = 1.0) -> Floats:
    """(height, width), in metres along the camera's axis; infinite off the mesh. `detail` is as in `Model.draw`."""
    if not camera.distorted:
        return _pinhole_depths(model, camera, camera_from_object, detail)
    # No one pinhole holds all that a wide lens sees, so each pixel is drawn on the face of a cube that it looks at.
    directions = camera.directions(camera.pixel_grid())
    faces = (directions @ CUBE_FACES[:, 2].T).argmax(-1)
    focal = max(camera.fx, camera.fy) * (FISHEYE_ZOOM if camera.fisheye else 1)
    depths = np.empty(faces.shape, np.float32)
    for index, rotation in enumerate(CUBE_FACES):
        if (chosen := faces == index).any():
            turned = directions[chosen] @ rotation.T
            pixels = (turned[:, :2] / turned[:, 2:] * focal).round().astype(int)
            (left, top), (columns, rows) = pixels.min(0).tolist(), (pixels - pixels.min(0)).T
            pinhole = Camera(focal, focal, -left, -top, int(columns.max()) + 1, int(rows.max()) + 1)
            face_from_object = Pose.from_rotation(rotation) @ camera_from_object
            drawn = _pinhole_depths(model, pinhole, face_from_object, detail)[rows, columns]
            depths[chosen] = drawn * np.where(drawn < np.inf, directions[chosen, 2] / turned[:, 2], 1)
    return depths


def _pinhole_depths(model: Model, camera: Camera, camera_from_object: Pose, detail: float) -> Floats:
    surfaces = Surfaces(camera, 1)
    model.draw(surfaces, Pose.stack([camera_from_object]), detail=detail)
    depths = surfaces.read_geometry()[0, ..., 3]
    return np.where(depths > 0, depths, np.inf)
