"""Cameras to choose from: places, lenses, pans and tilts, each with the samples that it sees as bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from studio.coverage.aiming import aimed
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import UPPER, density
from studio.coverage.suggest_places import Place
from studio.coverage.suggest_tally import Samples, Tally
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

Bits: TypeAlias = NDArray[np.uint64]
TABLE = 384
"""Cells across a lens's table."""
TILTS = (-60, 90)
"""In degrees, like all pans and tilts of the search: whole ones are what an installer can set."""
MOST_AIMS = 32
"""Kept for each place and lens."""


class LensTable:
    """A lens's pixels per metre at 1 m, looked up by direction, which is far quicker than going through the lens."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.across, self.down, _ = np.degrees(camera.field_of_view)
        coarse = self._tabulated(np.tan(camera.widest_angle / 2), 64)
        corners = camera.directions(np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]) * [camera.width, camera.height])
        seen = np.abs(np.argwhere(coarse) - 31.5).max(initial=0) + 1.5
        self._reach = max(
            np.abs(corners[:, :2] / (1 + corners[:, 2:])).max(), seen / 32 * np.tan(camera.widest_angle / 2)
        )
        self._table = np.pad(self._tabulated(self._reach, TABLE), 1).ravel()
        self.sharpest = float(self._table.max())

    def sharpness(self, pans: Indices, tilts: Indices, rays: Floats) -> Floats:
        """(aims, n) for unit vectors (3, n) in the venue's frame. It is 0 outside the picture."""
        rotations = aimed(np.zeros(3), np.radians(pans), np.radians(tilts)).rotation.astype(np.float32)
        x, y, z = (rotations.transpose(2, 0, 1).reshape(-1, 3) @ rays).reshape(3, len(rotations), -1)
        scale = np.float32(TABLE / 2 / self._reach) / (z + np.float32(1.00001))
        row, column = ((along * scale + (TABLE / 2 + 1)).clip(0, TABLE + 1).astype(np.int32) for along in (x, y))
        return self._table.take(row * (TABLE + 2) + column)

    def _tabulated(self, reach: float, cells: int) -> Floats:
        """Over the stereographic plane, which holds a fisheye's directions as well as a narrow lens's."""
        x, y = np.meshgrid(*[((np.arange(cells) + 0.5) * 2 / cells - 1) * reach] * 2, indexing="ij")
        squared = (x * x + y * y)[..., None]
        rays = np.concatenate([2 * np.stack([x, y], axis=-1), 1 - squared], axis=-1) / (1 + squared)
        table, inside = np.zeros((cells, cells), np.float32), self.camera.sees(rays)
        table[inside] = density(PlacedCamera("", self.camera, Pose.from_rotation(np.eye(3))), rays[inside])
        return table


lens_table = lru_cache(16)(LensTable)


@dataclass(frozen=True, eq=False)
class Candidates:
    samples: Samples
    places: Sequence[Place]
    lenses: Sequence[Camera]
    range: float | None
    clear: Mask
    """(places, n): the verified lines of sight, which all aims of a place share."""
    rays: Floats
    """(3, places, n), unit vectors."""
    distances: Floats
    """(places, n)"""
    aims: Indices
    """(4, candidates): the place, the lens, the pan and the tilt."""
    bits: Bits
    """(words, candidates): the samples that each sees at the density that they ask for."""

    def placed(self, index: int) -> PlacedCamera:
        place, lens, pan, tilt = self.aims[:, index]
        pose = aimed(self.places[place].position, np.radians(pan), np.radians(tilt))
        return PlacedCamera("", self.lenses[lens], pose, self.range, source=f"suggested, {self.places[place].words}")

    def attainable(self, tally: Tally) -> Mask:
        """The samples that cameras in all the places together would serve, about, beside the tally's own."""
        room = np.array([place.room for place in self.places])
        seen = np.zeros((len(self.places), len(self.bits)), np.uint64)
        np.bitwise_or.at(seen, self.aims[0], self.bits.T)
        sharp = unpacked(seen)
        possible = tally.count + room @ sharp >= self.samples.cameras
        if tally.has_angles:
            own = [view.rays[:, None] for view in tally.views if view.rays is not None]
            rays = np.concatenate([np.where(sharp, self.rays, np.nan), *own], axis=1)
            # Going from a ray to the one that crosses it best soon ends at the best pair.
            other, columns = np.isfinite(rays[0]).argmax(0), np.arange(sharp.shape[1])
            for _ in range(3):
                cosines = np.nan_to_num(np.abs(np.einsum("ipn,in->pn", rays, rays[:, other, columns])), nan=1)
                other = cosines.argmin(0)
            possible &= cosines.min(0) <= self.samples.cosine
        if tally.has_errors:
            added = sharp * room[:, None] * (max(lens.fx for lens in self.lenses) / self.distances) ** 2
            summed = [(added * ((i == j) - self.rays[i] * self.rays[j])).sum(0) for i, j in UPPER]
            possible &= tally.precise(tally.information + summed)
        return possible & self.samples.real


def packed(mask: Mask) -> Bits:
    """(..., words) of (..., n)."""
    return np.ascontiguousarray(np.packbits(mask, axis=-1)).view(np.uint64)


def unpacked(bits: Bits) -> Mask:
    return np.unpackbits(np.ascontiguousarray(bits).view(np.uint8), axis=-1).view(bool)


def lines_from(
    sightlines: "Sightlines", position: Floats, samples: Samples, farthest: Floats | float
) -> tuple[Mask, Floats, Floats]:
    """To the samples: which are verified and no longer than `farthest`, their unit vectors (3, n) and their lengths."""
    rays, distances = samples.lines(position)
    clear = samples.real & (distances <= farthest)
    if clear.any():
        clear[clear] = sightlines.clear(position, samples.points[clear])[1]
    return clear, rays, distances.astype(np.float32)


def candidates(
    sightlines: "Sightlines",
    samples: Samples,
    places: Sequence[Place],
    lenses: Sequence[Camera],
    range: float | None,
    progress: Progress,
) -> Candidates:
    tables = [lens_table(lens) for lens in lenses]
    useful = max(table.sharpest for table in tables) / np.maximum(samples.density, 1e-9)
    farthest = np.minimum(np.where(np.isfinite(samples.error), np.inf, useful), range or np.inf)
    count, lines = len(samples.zone), []
    aims, bits = [np.zeros((4, 0), int)], [packed(np.zeros((0, count), bool))]
    for index, place in enumerate(places):
        progress.report("Trying places", index / len(places))
        lines.append(lines_from(sightlines, place.position, samples, farthest))
        clear, rays, distances = lines[-1]
        needed = np.maximum(samples.density * distances, 1e-3).astype(np.float32)
        for lens, table in enumerate(tables):
            if not len(rows := np.flatnonzero(clear & (needed <= table.sharpest))):
                continue
            pans, tilts = _aims(table, rays[:, rows])
            sharp = np.zeros((len(pans), count), bool)
            sharp[:, rows] = table.sharpness(pans, tilts, rays[:, rows]) >= needed[rows]
            kept = _distinct(sets := packed(sharp))
            aims.append(np.stack([np.full(len(kept), index), np.full(len(kept), lens), pans[kept], tilts[kept]]))
            bits.append(sets[kept])
    clear, rays, distances = (np.stack(part, axis=-2) for part in zip(*lines, strict=True))
    every = np.concatenate(aims, axis=1), np.ascontiguousarray(np.concatenate(bits).T)
    return Candidates(samples, places, lenses, range, clear, rays, distances, *every)


def _aims(table: LensTable, rays: Floats) -> tuple[Indices, Indices]:
    """Pans towards the rays (3, n), and tilts that put the far, the middle or the near ones at the picture's top."""
    step = int(np.interp(table.across, [6, 30, 90, 180], [2, 10, 15, 30]))
    pans = np.unique(np.round(np.degrees(np.arctan2(rays[1], rays[0])) / step) * step)
    far, some, middle, near = np.quantile(np.degrees(np.arcsin(-rays[2].clip(-1, 1))), [0, 0.25, 0.6, 0.95])
    tilts = np.array([far + 0.4 * table.down, some + 0.5 * table.down, middle + 0.5 * table.down, middle, near])
    tilts = np.unique(np.round(tilts.clip(*TILTS) / 2) * 2)
    return np.tile(pans, len(tilts)).astype(int), tilts.repeat(len(pans)).astype(int)


def _distinct(sets: Bits) -> Indices:
    """Of sets (m, words): the largest, then again and again the one that the kept ones replace worst."""
    sets = sets[:, sets.any(0)]
    missing, kept = np.bitwise_count(sets).sum(1), list[int]()
    while len(kept) < MOST_AIMS and missing.any():
        kept.append(int(missing.argmax()))
        missing = np.minimum(missing, np.bitwise_count(sets & ~sets[kept[-1]]).sum(1))
    return np.array(kept, int)
