"""The network stage: from candidates to ids, the middles of their cells, and first poses."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from scipy.special import logit
from torch import Tensor

from studio.geometry.arrays import Floats, Indices
from studio.geometry.bending import sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.markers.decoding import checked, decode
from studio.markers.dictionaries import Dictionary
from studio.markers.networks import TILE, TILE_SPAN, Reader, crops_of
from studio.markers.orientations import rotations_of
from studio.markers.spotting import Pyramid
from studio.markers.warps import HALF, as_pairs, resampled, ring_reach, similarities

HOPELESS = -6.0
"""A candidate whose first cleaning gives a lower logit is dropped."""
CLEANINGS = 2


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
        ids, confidences, middles = map(
            np.concatenate, zip(list(vars(self).values())[:3], vars(other).values(), strict=False)
        )
        return Readings(ids, confidences, middles, Pose.stack([self.camera_from_marker, other.camera_from_marker]))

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
        rolls = Rotation.from_rotvec(np.outer(np.angle(spans), [0, 0, 1])).as_matrix()
        axes = pixels_by_angle @ rolls[:, :2, :2] * np.abs(spans)[:, None, None]
        return Frames(as_pairs(middles), axes, turned @ rolls, np.abs(spans))

    def pixels(self, points: Floats) -> Floats:
        """Of points (n, rows, columns, 2) in sides from the middles."""
        return points @ self.axes.swapaxes(1, 2)[:, None] + self.middles[:, None, None]

    def tiles(self, pyramid: Pyramid, side: int) -> Tensor:
        """(n, side, side), each TILE_SPAN sides wide."""
        square = sheet_grid(side, TILE_SPAN / 2 * (1 - 1 / side)).reshape(side, side, 2) * [1, -1]
        spacings = np.linalg.norm(self.axes, axis=1).max(1) * TILE_SPAN / side
        return torch.from_numpy(np.stack(list(map(pyramid.at, self.pixels(square), 1.3 * spacings))))


def read(
    pyramid: Pyramid, middles: Floats, tops: Floats, dictionary: Dictionary, camera: Camera, reader: Reader
) -> Readings:
    """Of those candidates that look like a marker of the dictionary's size."""
    if not len(middles):
        return Readings.none(dictionary.cells)
    count, reach = dictionary.cells + 2, ring_reach(dictionary.cells)

    def look(frames: Frames) -> tuple[Tensor, Tensor, Tensor]:
        tiles = frames.tiles(pyramid, TILE)
        latents = reader(crops_of(tiles))[:, 0]
        return tiles, latents, torch.from_numpy(resampled(reader.warp(latents).numpy(), HALF, count, reach))

    frames = Frames.of(middles, tops, camera)
    tiles, _, used = look(frames)
    _, used, fits = reader.clean(tiles, used)
    if not len(sources := np.flatnonzero(fits.numpy() > HOPELESS)):
        return Readings.none(dictionary.cells)
    # The encoder does best on a crop that is centred and upright, which the first look provides.
    frames = Frames.of(*similarities(frames.pixels(used.numpy())[sources], reach), camera)
    tiles, latents, used = look(frames)
    for _ in range(CLEANINGS):
        logits, used, fits = reader.clean(tiles, used)
    ids, turns, chances = decode(logits.numpy()[:, 2:-2, 2:-2], dictionary)
    seen = placed(rotations_of(reader.orientation(latents).numpy()), used.numpy() * frames.angles[:, None, None, None])
    upright = Pose.from_rotation(Rotation.from_rotvec(np.outer(turns, [0, 0, np.pi / 2])).as_matrix())
    grids = np.stack([np.rot90(grid, -own) for grid, own in zip(frames.pixels(used.numpy()), turns, strict=True)])
    poses = Pose.from_rotation(frames.camera_from_view) @ seen @ upright
    odds = logit((chances * fits.double().sigmoid().numpy()).clip(1e-9, 1 - 1e-9))
    return Readings(ids, checked(odds, pyramid, grids, dictionary, ids), grids, poses)


def placed(rotations: Floats, middles: Floats) -> Pose:
    """The poses, in sides, at which markers so turned (n, 3, 3) fill the boxes of their cells' middles.

    Those are (n, cells + 2, cells + 2, 2), at depth 1.
    """
    seen = resampled(middles, ring_reach(middles.shape[1] - 2), 7, 0.5).reshape(len(middles), -1, 2)
    turned = sheet_grid(2) @ rotations[:, :2, :2].swapaxes(1, 2)
    depths = np.ptp(turned, axis=1).sum(1) / np.ptp(seen, axis=1).sum(1)
    return Pose(rotations, np.column_stack([seen[:, 24], np.ones(len(seen))]) * depths[:, None])
