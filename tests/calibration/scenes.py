"""Made-up observations with a known camera."""

import numpy as np
from scipy.spatial.transform import Rotation

from studio.calibration.board import Board
from studio.calibration.conclusion import Scene, Subject, conclude
from studio.calibration.points import board_sight
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import about_centre
from studio.runtime.progress import SILENT

BOARD = Board(9, 6, 0.025)
BLANK = np.zeros((960, 1280, 3), np.uint8)


def random_camera(generator):
    focal, k1 = generator.uniform(700, 1500), generator.choice([0, -0.1, -0.28])
    cx, cy = generator.normal([639.5, 479.5], 18 if k1 else 6)
    return Camera(focal, focal, cx, cy, 1280, 960, (k1, -0.35 * k1))


def board_pose(camera, generator, tilt, span=0.5):
    """Tilted by `tilt` degrees, and about `span` of the photo wide."""
    turn = generator.uniform(0, 2 * np.pi)
    rotation = Rotation.from_rotvec(np.radians(tilt) * np.array([np.cos(turn), np.sin(turn), 0]))
    pixel = np.array([639.5, 479.5]) + generator.uniform(-150, 150, 2)
    centre = camera.directions(pixel) * 0.2 * camera.fx / (span * camera.width)
    return about_centre(rotation.as_matrix(), centre, BOARD.corners.mean(0))


def board_scene(camera, pose, generator, lines=(), flaw=0.0, shifts=0.0):
    """`flaw` scales the warp and the misprint that a board is expected to have, and `shifts` move its corners."""
    indices = np.arange(len(BOARD.corners))
    modes = board_sight(BOARD, indices, BOARD.corners[:, :2]).observations.shape_modes
    corners = BOARD.corners + shifts + flaw * modes @ generator.standard_normal(modes.shape[2])
    pixels = camera.project(pose.apply(corners)) + generator.normal(0, 0.15, (len(corners), 2))
    return Scene("photo", [Subject(board_sight(BOARD, indices, pixels), "board", BOARD.corners[[0, -1]])], lines)


def concluded(scenes, prior=None):
    return conclude(scenes, Camera.centred(1200, 1280, 960), prior, choose_lens=True, progress=SILENT)


def surveyed(camera, camera_from_world, generator, count, distances=(5, 30)):
    pixels = generator.uniform(20, [camera.width - 20, camera.height - 20], (count, 2))
    points = camera_from_world.inverse().apply(camera.directions(pixels) * generator.uniform(*distances, (count, 1)))
    pixels += generator.normal(0, 0.7, pixels.shape)
    return [PointPair(tuple(point), tuple(pixel)) for point, pixel in zip(points, pixels, strict=True)]
