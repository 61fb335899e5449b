"""Printed markers on bent paper, lit and set before a background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats, Mask, Pixels, normalised
from studio.geometry.bending import FACING, sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.rendering.sheets import draw_sheets
from studio.synthesis.clutter import random_background
from studio.synthesis.exposure import GAMMA
from studio.synthesis.paper import Papers, random_papers

PRINT_SIDE, FIRST_CELL = 22, 4


@dataclass(frozen=True, eq=False)
class Sheets:
    """A stack of printed sheets before a camera. Lengths are in sides of the black square."""

    patterns: Sequence[Mask]
    """Each (cells, cells) with its black border, true where white."""
    margins: Floats
    """(n,): the paper around the square, in cells; at most 3."""
    papers: Papers
    camera_from_marker: Pose

    def points_in_camera(self, flat: Floats) -> Floats:
        return self.camera_from_marker.apply(self.papers.points(flat))


def random_orientations(count: int, steepest: float, generator: np.random.Generator) -> Floats:
    """(count, 3, 3): any roll, and a tilt of up to `steepest` radians from facing the camera."""
    turns = generator.uniform(0, 2 * np.pi, (count, 2))
    tilts = steepest * generator.random(count) ** 0.8
    return Rotation.from_euler("ZXZ", np.column_stack([turns[:, 0], tilts, turns[:, 1]])).as_matrix() @ FACING


def lit_sheets(
    sheets: Sheets,
    project: Callable[[Floats], Floats],
    size: tuple[int, int],
    generator: np.random.Generator,
    *,
    nodes: int,
    windows: Floats | None = None,
    crowded: float = 0.0,
) -> Floats:
    """(height, width, 2): linear brightness times coverage, and coverage.

    `project` takes points (n, m, 3) to pixels. A sheet shows only in its window (n, 3): a middle and half a side.
    The share `crowded` has more print beyond a margin of one cell, as on boards.
    """
    count, cells = len(sheets.patterns), np.array([len(each) for each in sheets.patterns])
    unit = sheet_grid(nodes, 1)
    flat = unit * (0.5 + sheets.margins / cells)[:, None, None]
    points = sheets.points_in_camera(flat)
    pixels, grid = project(points), points.reshape(count, nodes, nodes, 3)
    normals = normalised(np.cross(np.gradient(grid, axis=1), np.gradient(grid, axis=2))).reshape(points.shape)
    lamps = normalised(generator.normal([0, 0, -1.2], 1, (count, 3)))[..., None]
    direct = generator.uniform(0, 0.9, (count, 1, 1))
    light = generator.uniform(0.4, 1.3, (count, 1, 1)) * (1 - direct + direct * (normals @ lamps).clip(0))
    windows = np.tile([0, 0, 1e9], (count, 1)) if windows is None else windows
    columns = [
        pixels,
        1 - 2 / (1 + points[..., 2:].clip(0)),
        (flat * [1, -1] + 0.5) * cells[:, None, None] + FIRST_CELL,
        np.arange(count)[:, None, None] + 0 * light,
        light,
        np.broadcast_to(unit, flat.shape),
        (pixels - windows[:, None, :2]) / windows[:, None, 2:],
    ]
    prints = np.stack([_print(each, generator.random() < crowded, generator) for each in sheets.patterns])
    return draw_sheets(np.concatenate(columns, axis=-1).reshape(count, nodes, nodes, -1), prints, size)


def photograph_markers(
    patterns: Sequence[Mask],
    shapes: Sequence[str],
    camera_from_marker: Pose,
    side: float,
    camera: Camera,
    generator: np.random.Generator,
    background: Pixels | None = None,
) -> Pixels:
    """Markers of these patterns and `SHAPES` at a stack of poses, `side` metres wide, with a white margin of a cell.

    The background, by default random clutter, is stretched to the camera's size.
    """
    poses = Pose(camera_from_marker.rotation, camera_from_marker.translation / side)
    sheets = Sheets(patterns, np.ones(len(patterns)), random_papers(shapes, generator), poses)
    size, fine = (camera.width, camera.height), camera.resized(2 * camera.width, 2 * camera.height)
    drawn = lit_sheets(sheets, fine.project, (fine.width, fine.height), generator, nodes=65)
    drawn = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA)
    behind = cv2.resize(random_background(generator) if background is None else background, size) / np.float32(255)
    photo = cv2.GaussianBlur(behind**GAMMA * (1 - drawn[..., 1:]) + drawn[..., :1], (0, 0), 0.5) ** (1 / GAMMA)
    return (255 * photo + generator.normal(0.5, 1.5, (*size[::-1], 1))).clip(0, 255).astype(np.uint8)


def _print(pattern: Mask, crowded: bool, generator: np.random.Generator) -> Floats:
    white = np.ones((PRINT_SIDE, PRINT_SIDE), bool)
    start, end = FIRST_CELL, FIRST_CELL + len(pattern)
    if crowded:
        white = (generator.random((4, 4)) < 0.3).repeat(6, 0).repeat(6, 1)[:PRINT_SIDE, :PRINT_SIDE]
        white[start - 1 : end + 1, start - 1 : end + 1] = True
    white[start:end, start:end] = pattern
    return np.where(white, 0.85, 0.008 + 0.2 * generator.random() ** 3)
