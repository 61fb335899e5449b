"""Lines drawn into a calibrated photo, through its lens."""

import numpy as np

from studio.calibration.arrows import round_below
from studio.calibration.result import Calibration
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, camera_centre

GRID_CELLS = 12
"""On each side of the middle."""
PIECES = 96


def ground_grid(calibration: Calibration, photo_index: int) -> list[Floats]:
    """Polylines (n, 2) in pixels, a round length apart.

    The ground is the world's z = 0, or else the plane that the first object lies or stands on.
    """
    photo = calibration.photos[photo_index]
    if not photo.targets:
        return []
    target = next((each for each in photo.targets if each.world_from_object), photo.targets[0])
    bounds, pose = np.array(target.bounds), target.stance.camera_from_frame
    middle, sides = bounds.mean(0), np.ptp(bounds, axis=0)
    if (world := target.world_from_object) is not None:
        pose, middle, up, level = pose @ world.inverse(), world.apply(middle), 2, 0.0
    else:
        # A flat thing lies in its own plane. Anything else stands on the side that is lowest in the photo.
        up = int(sides.argmin() if sides.min() < 0.05 * sides.max() else np.abs(pose.rotation[1]).argmax())
        level = bounds[int(pose.rotation[1, up] > 0), up]
    middle[up] = level
    reach = max(float(sides.max()), float(np.linalg.norm(camera_centre(pose) - middle)) / 3) / 4
    step = round_below(reach)
    middle = np.where(np.arange(3) == up, middle, np.round(middle / step) * step)
    first, second = np.delete(np.eye(3), up, axis=0) * step
    lines = []
    for along, across in ((first, second), (second, first)):
        for offset in range(-GRID_CELLS, GRID_CELLS + 1):
            centre = middle + offset * across
            lines += drawn_segment(calibration.camera, pose, centre - GRID_CELLS * along, centre + GRID_CELLS * along)
    return lines


def drawn_segment(camera: Camera, camera_from_frame: Pose, start: Floats, end: Floats) -> list[Floats]:
    """The pieces (n, 2) of a straight segment that fall inside the photo."""
    points = camera_from_frame.apply(np.linspace(start, end, PIECES + 1))
    seen = np.flatnonzero(camera.sees(points))
    runs = np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1)
    return [camera.project(points[run]) for run in runs if len(run) > 1]
