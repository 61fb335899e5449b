"""The geometry of the 3D view, in the object's frame and in metres: camera, grid, voxel and symmetries."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels, normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.geometry.symmetry import Symmetries
from studio.geometry.voxels import VoxelGrid
from studio.gui.shapes import Surface

FIELD_OF_VIEW = 24
FRUSTUM_SHARE = 0.38
"""The length of the frustum's edges, as a share of the distance to the object."""
WIDEST_CORNER = np.radians(70)
"""A flat photo cannot span all that a fisheye lens sees."""
GRID_LINES = 40
"""The most that are drawn along an axis; a finer grid shows every so many."""
DASH_ENDS = 30
QUAD = [0, 1, 2, 0, 2, 3]
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
CUBE = np.array(list(product((0, 1), repeat=3)))
CUBE_EDGES = [end for a, b in product(range(8), repeat=2) if a < b and (a ^ b) in (1, 2, 4) for end in (a, b)]
CUBE_FACES = np.array([[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]])


class Up(NamedTuple):
    """The object's axis that is drawn pointing up, and its sign."""

    axis: int = 2
    sign: int = 1

    @staticmethod
    def in_photo(camera_from_object: Pose) -> "Up":
        """A mesh does not say which way is up, but photos are mostly upright and taken from a little above."""
        return Up.along(np.array([0, -1, -0.5]) @ camera_from_object.rotation)

    @staticmethod
    def along(up: Floats) -> "Up":
        """The axis nearest to a direction (3,)."""
        axis = int(np.abs(up).argmax())
        return Up(axis, 1 if up[axis] > 0 else -1)

    @property
    def view_from_object(self) -> Floats:
        """The rotation (3, 3) that turns this direction into z."""
        return np.roll(np.eye(3), 2 - self.axis, axis=0) * [[1], [self.sign], [self.sign]]


class Framing(NamedTuple):
    """The state of a turntable camera with z up. Angles are in degrees."""

    center: tuple[float, ...]
    scale_factor: float
    """How much the shorter side of the view shows, at the centre's depth."""
    azimuth: float
    elevation: float

    @staticmethod
    def of(points: Floats, towards_camera: Floats, aspect: float) -> "Framing":
        """Fills a view of that width over height with `points` (n, 3), from beside and behind the camera."""
        x, y, z = normalised(towards_camera)
        azimuth = np.arctan2(x, -y) - np.radians(40)
        elevation = np.clip(np.arcsin(z) - np.radians(35), *np.radians([18, 30]))
        return Framing.towards(points, azimuth, elevation, aspect)

    @staticmethod
    def towards(points: Floats, azimuth: float, elevation: float, aspect: float) -> "Framing":
        """Likewise, from the direction that these angles give in radians."""
        back = np.array([np.sin(azimuth), -np.cos(azimuth), np.tan(elevation)])
        eye_from_view = looking_along(-back, down=(0, 0, -1))
        seen = points @ eye_from_view.T
        centre = (seen.min(0) + seen.max(0)) / 2
        across, down, depth = (seen - centre).T
        needed = np.maximum(np.abs(across) / aspect, np.abs(down)) - depth * np.tan(np.radians(FIELD_OF_VIEW / 2))
        scale = 2.15 * float(needed.max()) * min(aspect, 1)
        return Framing(tuple(centre @ eye_from_view), scale, np.degrees(azimuth), np.degrees(elevation))


def box_corners(bounds: Floats) -> Floats:
    """(8, 3), in the order of `CUBE`, of the box between two corners (2, 3)."""
    return bounds[0] + CUBE * np.ptp(bounds, axis=0)


def axis_ends(length: float) -> Floats:
    """(3, 2, 3): the ends of x, y and z."""
    return np.stack([np.zeros((3, 3)), np.eye(3) * length], axis=1)


def frustum_corners(camera: Camera, camera_from_object: Pose, reach: float) -> Floats:
    """(5, 3): the photo's corners, clockwise from the top left and at most `reach` from the camera, then its centre."""
    # Lens distortion need not be invertible as far out as the corners.
    pixels = Box(-0.5, -0.5, camera.width, camera.height).corners
    rays = np.column_stack([(pixels - [camera.cx, camera.cy]) / [camera.fx, camera.fy], np.ones(4)])
    if camera.fisheye:
        angles = np.minimum(np.arccos(camera.directions(pixels)[:, 2:]), WIDEST_CORNER)
        rays[:, :2] = normalised(rays[:, :2]) * np.tan(angles)
    depth = reach / np.linalg.norm(rays, axis=1).max()
    return camera_from_object.inverse().apply(np.vstack([rays * depth, np.zeros(3)]))


def frustum_lines(corners: Floats) -> Floats:
    """(2n, 3), the ends of each line, as for all the lines here."""
    return corners[[0, 1, 1, 2, 2, 3, 3, 0, 4, 0, 4, 1, 4, 2, 4, 3]]


def photo_surface(corners: Floats, photo: Pixels) -> Surface:
    return Surface(corners[QUAD], np.ones((6, 4)), SQUARE[QUAD].astype(float), photo)


def voxel_lines(grid: VoxelGrid, voxel: Indices) -> Floats:
    return grid.corner(voxel + CUBE)[CUBE_EDGES]


def voxel_surface(grid: VoxelGrid, voxel: Indices, colour: Floats) -> Surface:
    return Surface.plain(grid.corner(voxel + CUBE)[CUBE_FACES[:, QUAD].ravel()], colour)


def grid_lines(grid: VoxelGrid, points: Floats, up: Up) -> tuple[Floats, int]:
    """The floor of the block of voxels that holds `points` (n, 3), and the floor's index along the up axis."""
    low, high = grid.index(points.min(0)), grid.index(points.max(0)) + 1
    level = int(low[up.axis] if up.sign > 0 else high[up.axis])
    stride = int(np.ceil((high - low).max() / GRID_LINES))
    low, high = (low // stride - 1) * stride, (-(-high // stride) + 1) * stride
    low[up.axis] = high[up.axis] = level
    ends = []
    for axis in {0, 1, 2} - {up.axis}:
        positions = np.arange(low[axis], high[axis] + 1, stride)
        lines = np.tile([low, high], (len(positions), 1, 1))
        lines[:, :, axis] = positions[:, None]
        ends.append(lines.reshape(-1, 3))
    return grid.corner(np.concatenate(ends)), level


def column_lines(grid: VoxelGrid, voxel: Indices, level: int, up: Up) -> Floats:
    """The stack of voxels between `voxel` and the floor at `level`, by which the eye places it."""
    low, high = sorted((int(voxel[up.axis]), level))
    heights = range(low, high, max((high - low) // GRID_LINES, 1))
    stack = [np.where(np.arange(3) == up.axis, height, voxel) for height in heights]
    return np.concatenate([np.empty((0, 3)), *(voxel_lines(grid, each) for each in stack)])


def symmetry_lines(symmetries: Symmetries, centre: Floats, reach: float) -> tuple[Floats, Floats]:
    """The axes of the continuous symmetries and, dashed, of the discrete ones, to `reach` either side of the centre."""

    def through_centre(direction: Floats, offset: Floats, stops: Floats) -> Floats:
        along = normalised(direction)
        return offset + ((centre - offset) @ along + reach * stops)[:, None] * along

    solid = [through_centre(np.array(way), np.array(point), np.array([-1, 1])) for way, point in symmetries.axes]
    dashed: list[Floats] = []
    directions: list[Floats] = []
    for motion in symmetries.discrete:
        direction = normalised(cv2.Rodrigues(np.array(motion.rotation, float))[0].ravel())
        if all(abs(direction @ other) < 0.999 for other in directions):
            directions.append(direction)
            offset = np.linalg.lstsq(np.eye(3) - motion.rotation, motion.translation, rcond=1e-3)[0]
            dashed.append(through_centre(direction, offset, np.linspace(-1, 1, DASH_ENDS)))
    return np.reshape(solid, (-1, 3)), np.reshape(dashed, (-1, 3))
