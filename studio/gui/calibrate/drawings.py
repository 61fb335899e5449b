"""The geometry of what is drawn of a calibration, in the photo and in 3D."""

import numpy as np

from studio.calibration.board import Board
from studio.calibration.guides import drawn_segment
from studio.calibration.result import Stance, TargetFit
from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.gui import scene
from studio.gui.shapes import Surface
from studio.gui.stage import UNMOVED

STEPS = np.linspace(0, 1, 33)
RADIUS_95 = 2.7955
"""In standard deviations, of the ellipsoid that holds 95% of a normal distribution in three dimensions."""
BOARD_TEXTURE = 512
BEHIND = 0.03
"""How far, in squares, a board is drawn behind its plane, so that its axes show."""


def box_ends(fit: TargetFit) -> Floats:
    """(24, 3): the ends of the edges of the object's bounding box, in its frame."""
    return scene.box_corners(np.array(fit.bounds))[scene.CUBE_EDGES]


def axis_ends(fit: TargetFit) -> Floats:
    """(3, 2, 3): the object's x, y and z axes."""
    return scene.axis_ends(0.3 * np.ptp(fit.bounds, axis=0).max())


def through_lens(ends_in_camera: Floats, camera: Camera) -> list[Floats]:
    """Straight lines (2n, 3) as polylines in the photo."""
    return [piece for ends in ends_in_camera.reshape(-1, 2, 3) for piece in drawn_segment(camera, UNMOVED, *ends)]


def ellipsoid_axes(stance: Stance) -> Floats:
    """(3, 3): as rows, the half axes of the region that holds the camera with a chance of 95%."""
    variances, directions = np.linalg.eigh(np.nan_to_num(stance.position_covariance, posinf=1e12))
    return (directions * RADIUS_95 * np.sqrt(np.maximum(variances, 0))).T


def ellipsoid_ends(centre: Floats, axes: Floats) -> Floats:
    """(2n, 3): its parallels and two meridians."""
    cos, sin = np.cos(2 * np.pi * STEPS), np.sin(2 * np.pi * STEPS)
    rings = [np.stack([cos * np.cos(up), sin * np.cos(up), 0 * cos + np.sin(up)], 1) for up in (-1, -0.5, 0, 0.5, 1)]
    rings += [np.stack([cos, 0 * cos, sin], 1), np.stack([0 * cos, cos, sin], 1)]
    return centre + np.concatenate([ring.repeat(2, axis=0)[1:-1] for ring in rings]) @ axes


def board_surface(board: Board) -> Surface:
    """The print, in the board's frame."""
    xs, ys, black = board.pattern()
    middles = (np.arange(BOARD_TEXTURE) + 0.5) / BOARD_TEXTURE
    columns, rows = (np.searchsorted(cuts, cuts[0] + middles * np.ptp(cuts)) - 1 for cuts in (xs, ys))
    texture = np.where(black[np.ix_(rows, columns)], 45, 225).astype(np.uint8)[..., None].repeat(3, axis=2)
    corners = np.column_stack([[xs[0], ys[0]] + scene.SQUARE * [np.ptp(xs), np.ptp(ys)], np.full(4, BEHIND)])
    return scene.photo_surface(corners * (board.square or 1.0), texture)
