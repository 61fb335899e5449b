"""What a layout of cameras sees of a space, and how well."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from studio.coverage.goals import Goals, Requirement
from studio.coverage.judging import meets, part_of
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import bearings, crossing_angle, density, information, triangulation_error
from studio.coverage.sight import Sight, Voxels
from studio.coverage.space import Space
from studio.geometry.arrays import Floats, Indices, Mask
from studio.runtime.capacity import usable_cores
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

MOST_THREADS = 4
BATCH = 8192
"""Voxels are measured this many at a time, which bounds the memory and keeps the work in the processor's cache."""


class Measures(NamedTuple):
    """(n,) each. The last three count verified sight lines only, and are NaN where there are too few."""

    cameras: Indices
    unverified: Indices
    density: Floats
    """The best camera's, in pixels per metre."""
    angle: Floats
    """The best between two cameras' rays, in radians from 0 to a right angle."""
    error: Floats
    """Of triangulation, in metres."""


class Seen(NamedTuple):
    camera: int
    """Its place in the coverage's `cameras`."""
    density: float
    distance: float
    verified: bool


class _View(NamedTuple):
    """The voxels of a batch that one camera sees."""

    placed: PlacedCamera
    rows: Indices
    points: Floats


@dataclass(frozen=True, eq=False)
class Coverage:
    space: Space
    cameras: Sequence[PlacedCamera]
    goals: Goals
    sights: Sequence[Sight]
    """One for each camera."""

    @cached_property
    def camera_count(self) -> NDArray[np.uint16]:
        """[x, y, z]: how many cameras see each voxel along a verified line."""
        return self._count([sight.verified for sight in self.sights])

    @cached_property
    def unverified_count(self) -> NDArray[np.uint16]:
        """[x, y, z]: how many more would, if unscanned space is empty."""
        return self._count([sight.unverified for sight in self.sights if sight.unverified])

    def measures(self, indices: Indices) -> Measures:
        """Of the voxels (n, 3)."""
        flat = self.space.flat(indices)
        counts = self.camera_count.take(flat), self.unverified_count.take(flat)
        return Measures(*counts, *(self.measure(metric, indices) for metric in Measures._fields[2:]))

    def measure(self, metric: str, indices: Indices) -> NDArray[Any]:
        """One field of `measures`, with no work spent on the others."""
        return self._measure(metric, self.space.flat(indices))

    def volume(self, metric: str) -> NDArray[Any]:
        """[x, y, z]: a field of `Measures` for every voxel."""
        if metric in ("cameras", "unverified"):
            return self.camera_count if metric == "cameras" else self.unverified_count
        values = np.full(self.space.cells.shape, np.nan, np.float32)
        flat = np.flatnonzero(self.camera_count >= (1 if metric == "density" else 2))
        values.put(flat, self._measure(metric, flat))
        return values

    def meets(
        self, indices: Indices, requirement: Requirement, without: int | None = None, *, unverified: bool = False
    ) -> Mask:
        """Which voxels (n, 3) meet it: if camera `without` is lost, and if `unverified` sight lines are clear."""
        met = np.zeros(len(indices), bool)
        for batch, views in self._batches(self.space.flat(indices), without, unverified):
            parts = [part_of(*view, requirement) for view in views]
            met[batch] = meets(parts, len(met[batch]), requirement, self.goals.pixel_noise)
        return met

    def seen_by(self, address: Indices) -> list[Seen]:
        """The cameras that see the voxel at an address (3,), the sharpest first."""
        addresses, seen = np.reshape(address, (1, 3)), []
        if not self.space.holds(addresses)[0]:
            return []
        flat, point = self.space.flat(addresses - self.space.first), self.space.centre(addresses)
        for index, (placed, sight) in enumerate(zip(self.cameras, self.sights, strict=True)):
            verified = bool(sight.verified.holds(flat)[0])
            if verified or (sight.unverified and sight.unverified.holds(flat)[0]):
                distance = float(np.linalg.norm(point - placed.venue_from_camera.translation))
                seen.append(Seen(index, float(density(placed, point)[0]), distance, verified))
        return sorted(seen, key=lambda one: -one.density)

    def _count(self, sets: list[Voxels]) -> NDArray[np.uint16]:
        count = np.zeros(self.space.cells.shape, np.uint16)
        for voxels in sets:
            count += voxels.mask.view(np.uint8)
        return count

    def _measure(self, metric: str, flat: Indices) -> NDArray[Any]:
        if metric in ("cameras", "unverified"):
            return self.volume(metric).take(flat)
        measures: dict[str, Callable[[list[_View], int], Floats]] = {
            "density": _best_density,
            "angle": _best_angle,
            "error": partial(_error, pixel_noise=self.goals.pixel_noise),
        }
        measure, values = measures[metric], np.empty(len(flat), np.float32)
        for batch, views in self._batches(flat):
            values[batch] = measure(views, len(values[batch]))
        return values

    def _batches(
        self, flat: Indices, without: int | None = None, unverified: bool = False
    ) -> Iterator[tuple[slice, list[_View]]]:
        space = self.space
        for start in range(0, len(flat), BATCH):
            batch, views = slice(start, start + BATCH), []
            indices = np.array(np.unravel_index(flat[batch], space.cells.shape))
            centres = space.centre(space.first)[:, None] + indices * space.size
            for index, (placed, sight) in enumerate(zip(self.cameras, self.sights, strict=True)):
                seen = sight.verified.holds(flat[batch])
                if unverified and sight.unverified:
                    seen |= sight.unverified.holds(flat[batch])
                if index != without and len(rows := np.flatnonzero(seen)):
                    views.append(_View(placed, rows, centres.take(rows, 1).T))
            yield batch, views


def cover(
    sightlines: "Sightlines", cameras: Sequence[PlacedCamera], goals: Goals, progress: Progress = SILENT
) -> Coverage:
    """Embree and NumPy let other threads run, so several cameras are traced at once."""
    sights: list[Sight] = []
    pool = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS))
    try:
        for sight in pool.map(sightlines.of, cameras):
            sights.append(sight)
            progress.report("Tracing sight lines", len(sights) / len(cameras))
    finally:
        pool.shutdown(cancel_futures=True)
    return Coverage(sightlines.space, tuple(cameras), goals, tuple(sights))


def _best_density(views: list[_View], count: int) -> Floats:
    best = np.full(count, np.nan)
    for placed, rows, points in views:
        best[rows] = np.fmax(best[rows], density(placed, points))
    return best


def _best_angle(views: list[_View], count: int) -> Floats:
    rays = np.full((len(views), 3, count), np.nan, np.float32)
    for own, (placed, rows, points) in zip(rays, views, strict=True):
        for axis, values in zip(own, bearings(placed, points), strict=True):
            axis[rows] = values
    return crossing_angle(rays)


def _error(views: list[_View], count: int, pixel_noise: float) -> Floats:
    summed = np.zeros((6, count))
    for placed, rows, points in views:
        for entry, values in zip(summed, information(placed, points), strict=True):
            entry[rows] += values
    return triangulation_error(summed, pixel_noise)
