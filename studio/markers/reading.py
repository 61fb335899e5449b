"""The network stage: from candidates to ids, the middles of their cells, and first poses."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor

from studio.geometry.arrays import Floats, Indices
from studio.geometry.bending import sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.geometry.pyramid import Pyramid
from studio.markers.borders import clear_of_border
from studio.markers.decoding import checked, decode
from studio.markers.dictionaries import Dictionary
from studio.markers.networks import TILE, TILE_SPAN, Reader, crops_of
from studio.markers.orientations import rolled, rotations_of
from studio.markers.warps import HALF, as_pairs, resampled, ring_reach, similarities

HOPELESS, PROMISING = -1.0, 4.0
"""Logits of being a marker: that a candidate needs for a second look, and for a third if it is not SETTLED."""
SETTLED = 0.95
OTHER_CROPS = 1j, -0.87, -1.15j
"""Of the third look: turned and scaled, as factors of the top."""
SHARPNESS = 1.1
"""A close-up is drawn from the halving whose pixels are at most so many times as large as its own."""


@dataclass(frozen=True, eq=False)
class Readings:
    """Stacks, one row for each candidate."""

    ids: Indices
    confidences: Floats
    middles: Floats
    """(n, cells + 2, cells + 2, 2): the pixels of the cells and the ring around them, upright."""
    camera_from_marker: Pose
    """In sides of the marker."""

    @staticmethod
    def none(cells: int) -> "Readings":
        return Readings(
            np.zeros(0, int),
            np.zeros(0),
            np.zeros((0, cells + 2, cells + 2, 2)),
            Pose.from_rotation(np.zeros((0, 3, 3))),
        )

    def joined(self, other: "Readings") -> "Readings":
        return Readings(
            np.concatenate([self.ids, other.ids]),
            np.concatenate([self.confidences, other.confidences]),
            np.concatenate([self.middles, other.middles]),
            Pose.stack([self.camera_from_marker, other.camera_from_marker]),
        )

    def __getitem__(self, index: Indices) -> "Readings":
        return Readings(*(each[index] for each in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Frames:
    """Square views of candidates, as a camera that was turned straight at each would take them."""

    middles: Floats
    """(n, 2), in pixels."""
    axes: Floats
    """(n, 2, 2): takes a step in sides of the marker to one in pixels."""
    camera_from_view: Floats
    """(n, 3, 3)"""
    angles: Floats
    """(n,): that a side spans."""

    @staticmethod
    def of(middles: Floats, tops: Floats, camera: Camera) -> "Frames":
        directions = camera.directions(as_pairs(middles))
        turned = looking_along(directions).swapaxes(1, 2)
        pixels_by_angle = camera.linearised(directions).by_point @ turned[..., :2]
        steps = np.linalg.solve(pixels_by_angle, as_pairs(tops[:, None] * [1, 1j]).swapaxes(1, 2))
        spans = (steps[:, 0, 0] + steps[:, 1, 1] + 1j * (steps[:, 1, 0] - steps[:, 0, 1])) / 2
        rolls = rolled(np.angle(spans))
        axes = pixels_by_angle @ rolls[:, :2, :2] * np.abs(spans)[:, None, None]
        return Frames(as_pairs(middles), axes, turned @ rolls, np.abs(spans))

    def pixels(self, points: Floats) -> Floats:
        """Of points (n, rows, columns, 2) in sides from the middles."""
        return points @ self.axes.swapaxes(1, 2)[:, None] + self.middles[:, None, None]

    def tiles(self, pyramid: Pyramid) -> Tensor:
        """(n, TILE, TILE), each TILE_SPAN sides wide."""
        steps = self.axes * TILE_SPAN / TILE
        matrices = np.dstack([steps, self.middles - steps.sum(2) * (TILE - 1) / 2])
        spacings = SHARPNESS * np.linalg.norm(steps, axis=1).max(1)
        return torch.from_numpy(np.stack(list(map(pyramid.view, matrices, repeat(TILE), spacings))))


def read(
    pyramid: Pyramid, middles: Floats, tops: Floats, dictionary: Dictionary, camera: Camera, reader: Reader
) -> Readings:
    """The best reading of each candidate that looks like a marker of the dictionary's size."""
    reach = ring_reach(dictionary.cells)

    def look(middles: Floats, tops: Floats, cleanings: int) -> tuple[Readings, Floats]:
        if not len(middles):
            return Readings.none(dictionary.cells), np.zeros(0)
        return _look(pyramid, Frames.of(middles, tops, camera), dictionary, reader, cleanings)

    first, fits = look(middles, tops, 1)
    # The encoder does best on a crop that is centred and upright, which the first look provides.
    second, fits = look(*similarities(first.middles[fits > HOPELESS], reach), 2)
    middles, tops = similarities(second.middles[(second.confidences < SETTLED) & (fits > PROMISING)], reach)
    third, _ = look(middles.repeat(len(OTHER_CROPS)), (tops[:, None] * np.array(OTHER_CROPS)).ravel(), 3)
    return second.joined(third)


def _look(
    pyramid: Pyramid, frames: Frames, dictionary: Dictionary, reader: Reader, cleanings: int
) -> tuple[Readings, Floats]:
    """With the logits that each is a marker of the dictionary's size."""
    tiles = frames.tiles(pyramid)
    latents = reader(crops_of(tiles))[:, 0]
    used = resampled(reader.warp(latents).numpy(), HALF, dictionary.cells + 2, ring_reach(dictionary.cells))
    for _ in range(cleanings):
        logits, used, fits = (each.numpy() for each in reader.clean(tiles, torch.from_numpy(used)))
    pixels = frames.pixels(used)
    logits = logits * clear_of_border(pixels, pyramid[0].shape)
    ids, turns, chances = decode(logits[:, 2:-2, 2:-2], dictionary)
    seen = placed(rotations_of(reader.orientation(latents).numpy()), used * frames.angles[:, None, None, None])
    upright = Pose.from_rotation(rolled(turns * (np.pi / 2)))
    grids = np.stack([np.rot90(grid, -own) for grid, own in zip(pixels, turns, strict=True)])
    poses = Pose.from_rotation(frames.camera_from_view) @ seen @ upright
    odds = logit((chances * expit(fits.astype(float))).clip(1e-9, 1 - 1e-9))
    return Readings(ids, checked(odds, pyramid, grids, dictionary, ids), grids, poses), fits


def placed(rotations: Floats, middles: Floats) -> Pose:
    """The poses, in sides, at which markers so turned (n, 3, 3) fill the boxes of their cells' middles.

    Those are (n, cells + 2, cells + 2, 2), at depth 1.
    """
    seen = resampled(middles, ring_reach(middles.shape[1] - 2), 7, 0.5).reshape(len(middles), -1, 2)
    turned = sheet_grid(2) @ rotations[:, :2, :2].swapaxes(1, 2)
    depths = np.ptp(turned, axis=1).sum(1) / np.ptp(seen, axis=1).sum(1)
    return Pose(rotations, np.column_stack([seen[:, 24], np.ones(len(seen))]) * depths[:, None])
