"""Photos of calibration boards, whose corners are known exactly."""

from typing import Protocol

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

INK, PAPER = 28.0, 225.0
EXACT_RAYS = 160
"""Across the photo. Those between them are interpolated."""


class Printed(Protocol):
    """What is needed of a `studio.Board`."""

    @property
    def square(self) -> float | None: ...

    def pattern(self) -> tuple[Floats, Floats, Mask]: ...


def photograph_board(
    board: Printed,
    camera: Camera,
    camera_from_board: Pose,
    generator: np.random.Generator,
    *,
    blur: float = 0.7,
    noise: float = 2.0,
    shading: float = 0.15,
    margin: float = 0.6,
) -> Pixels:
    """The board on a sheet with a `margin` of so many squares, in front of a cluttered wall.

    `blur` is a standard deviation in pixels and `noise` one in grey levels. The light falls off by up to `shading`.
    """
    xs, ys, black = board.pattern()
    x, y, ahead = _board_coordinates(camera, camera_from_board, board.square or 1.0)
    cells = [
        _mean_cell(along, np.concatenate([[cuts[0] - margin], cuts, [cuts[-1] + margin]]))
        for along, cuts in ((x, xs), (y, ys))
    ]
    sheet = np.pad(np.where(black, INK, PAPER), 1, constant_values=PAPER).astype(np.float32)
    grey, cover = (cv2.remap(np.pad(table, 1), *cells, cv2.INTER_LINEAR) * ahead for table in (sheet, sheet * 0 + 1))
    size = (camera.width, camera.height)
    photo = _wall(size, generator) * (1 - cover)[..., None] + grey[..., None]
    light = cv2.resize(
        generator.uniform(1 - shading, 1, (3, 3)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC
    )
    photo *= light[..., None]
    if blur:
        photo = cv2.GaussianBlur(photo, (0, 0), blur)
    photo += noise * generator.standard_normal(light.shape, np.float32)[..., None] + 0.5
    return photo.clip(0, 255).astype(np.uint8)


def _board_coordinates(camera: Camera, camera_from_board: Pose, square: float) -> tuple[Floats, Floats, Mask]:
    """Where each pixel's ray meets the board's plane, in squares, and whether it does; each (height, width)."""
    step = max(camera.width // EXACT_RAYS, 1)
    xs, ys = ((np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in (camera.width, camera.height))
    directions = camera.directions(np.stack(np.meshgrid(xs, ys), axis=-1))
    plane = np.column_stack([camera_from_board.rotation[:, :2] * square, camera_from_board.translation])
    coarse = (directions @ np.linalg.inv(plane).T).astype(np.float32)
    fine = cv2.resize(coarse, None, fx=step, fy=step)[step : step + camera.height, step : step + camera.width]
    nearness = np.maximum(fine[..., 2], 1e-9)
    return fine[..., 0] / nearness, fine[..., 1] / nearness, fine[..., 2] > 0


def _mean_cell(along: Floats, cuts: Floats) -> Floats:
    """The number of `cuts` below `along`, averaged over each pixel. Its fraction blends two cells by their areas."""
    reach = np.maximum(cv2.magnitude(*np.gradient(along)) / 2, 1e-6).astype(float)
    knots = np.append(cuts, cuts[-1] + 1e3)
    integral = np.append(0, np.cumsum(np.diff(knots) * np.arange(1, len(knots))))
    above, below = np.interp(along + reach, knots, integral), np.interp(along - reach, knots, integral)
    return np.where(reach < 1, (above - below) / (2 * reach), 0).astype(np.float32)


def _wall(size: tuple[int, int], generator: np.random.Generator) -> Floats:
    """Soft colours with some panels on them, (height, width, 3)."""
    colours = generator.uniform(70, 160, (4, 5, 1)) + generator.uniform(-14, 14, (4, 5, 3))
    wall = cv2.resize(colours.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    for _ in range(14):
        left, top, width, height = (generator.uniform([-0.1, -0.1, 0.02, 0.02], [1, 1, 0.3, 0.3]) * (size * 2)).tolist()
        colour = generator.uniform(50, 180) + generator.uniform(-22, 22, 3)
        cv2.rectangle(wall, (int(left), int(top), int(width), int(height)), colour.tolist(), cv2.FILLED)
    return wall
