"""How far off a projection can be expected to land, across the photo."""

import numpy as np

from studio.calibration.bundle import Bundle, Problem
from studio.calibration.intrinsics import parameters_by_vector
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import step_at

CELLS = 24
"""Along the photo's longer side."""


def error_map(problem: Problem, bundle: Bundle, vectors: Floats) -> Floats:
    """Root-mean-square errors in pixels, (rows, columns), if the true camera is one of `vectors` (n, p).

    They hold for points as far away as the observed ones. Where those were seen, the pose makes up for most of an
    error in the camera, so the map is low there and rises away from them.
    """
    camera = bundle.camera
    seen = np.concatenate(
        [bundle.poses[view.index].apply(view.observations.points - view.middle) for view in problem.views]
    )
    rows, columns = (
        max(round(CELLS * side / max(camera.width, camera.height)), 1) for side in (camera.height, camera.width)
    )
    grid = camera.resized(columns, rows)
    cells = grid.pixel_grid().reshape(-1, 2)
    points = grid.directions(cells) * np.median(np.linalg.norm(seen, axis=1))
    by_lens, by_pose = (slopes.reshape(2 * len(seen), -1) for slopes in _slopes(camera, seen))
    refit = np.linalg.pinv(by_pose)
    across_lens, across_pose = _slopes(camera, points)
    left, changes = across_lens - across_pose @ (refit @ by_lens), vectors - bundle.vector
    noise = np.mean([view.sigma**2 / view.weight for view in problem.views])
    variances = (left @ (changes.T @ changes / len(changes)) * left).sum((1, 2))
    variances += noise * (across_pose @ (refit @ refit.T) * across_pose).sum((1, 2))
    # Where the lens model has folded back, no ray reaches the cell at all.
    shortfall = (grid.project(points) - cells) * [camera.width / columns, camera.height / rows]
    variances += (shortfall**2).sum(1)
    return np.sqrt(variances).reshape(rows, columns)


def _slopes(camera: Camera, points_in_camera: Floats) -> tuple[Floats, Floats]:
    """Of the pixels, by the camera's vector (n, 2, p) and by a motion of the camera (n, 2, 6)."""
    _, by_point, by_parameters = camera.linearised(points_in_camera)
    return by_parameters @ parameters_by_vector(camera), by_point @ step_at(points_in_camera)[:, 3:]
