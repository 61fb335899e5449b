"""Which of a venue's surfaces are the floor."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from studio.coverage.block import Block, checked_block
from studio.coverage.enclosure import distance_to, large_parts, parts_with
from studio.coverage.raster import spread
from studio.coverage.venue import Venue
from studio.geometry.arrays import Floats, Indices, Mask
from studio.runtime.errors import StudioError

HEADROOM = 1.8
"""In metres, as are the others: what a person needs to stand."""
STEP = 0.3
OPEN_AIR = 3.0
"""How much air is kept over a floor that has nothing as high on it."""
_HIGHEST_STAGE = 1.5


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The places with air above them in each column of a map, sorted by column and then by z."""

    shape: tuple[int, int]
    pitch: float
    columns: Indices
    """Flat indices into the map."""
    z: Floats
    headroom: Floats
    """Infinite under the open sky."""

    def highest(self, chosen: Mask) -> Floats:
        """[x, y]: the z of the highest chosen surface, or NaN."""
        return highest(self.shape, self.columns[chosen], self.z[chosen])


def highest(shape: tuple[int, ...], columns: Indices, values: Floats) -> Floats:
    """[x, y]: the greatest of the values in each column, given by flat index. NaN where there is none."""
    found = np.full(shape[0] * shape[1], -np.inf)
    np.maximum.at(found, columns, values.astype(float))
    return np.where(found > -np.inf, found, np.nan).reshape(shape[:2])


def components(count: int, first: Indices, second: Indices) -> Indices:
    """A number for each of `count` nodes, shared by those that the links join."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def storeys(surfaces: Surfaces) -> list[float]:
    """The z of each large level that people can stand on, from the lowest up. A roof is none."""
    standing = surfaces.headroom >= HEADROOM
    roofed = standing & np.isfinite(surfaces.headroom)
    # Ground around a building, and the top of its roof, may each be larger than its floor.
    z = np.sort(surfaces.z[roofed if roofed.sum() > 0.15 * standing.sum() else standing])
    if not len(z):
        return []
    ends = np.searchsorted(z, z + STEP / 2)
    counts = ends - np.arange(len(z))
    levels, least = [], counts.max() / 4
    while counts.max() >= least:
        start = counts.argmax()
        levels.append(float(z[(start + ends[start]) // 2]))
        counts[np.abs(z - levels[-1]) < HEADROOM + STEP] = 0
    lowest = surfaces.z[standing & (surfaces.z < min(levels) - HEADROOM)]
    # A floor that slopes or is tiered has no large level, while the roof over it has.
    return sorted([float(np.quantile(lowest, 0.1)), *levels] if len(lowest) > 4 * len(z) else levels)


def chosen_level(surfaces: Surfaces, levels: list[float], wanted: float | None) -> float:
    """The lowest storey, or the z of the level that is about the wanted one."""
    if wanted is None:
        return levels[0]
    if levels and abs((nearest := min(levels, key=lambda level: abs(level - wanted))) - wanted) <= STEP:
        return nearest
    close = np.sort(surfaces.z[(surfaces.headroom >= HEADROOM) & (np.abs(surfaces.z - wanted) <= 1)])
    if not len(close):
        found = f" Floors were found at {listed(levels)} m." if levels else ""
        raise StudioError(f"The venue has no floor near z = {wanted:g} m.{found}")
    return float(close[len(close) // 2])


def listed(levels: list[float]) -> str:
    return ", ".join(f"{round(level, 2) + 0:g}" for level in levels)


def storey_notes(levels: list[float], level: float) -> list[str]:
    if len(levels) < 2:
        return []
    return [f"There are floors at z = {listed(levels)} m. Only the one at {listed([level])} m is to be covered."]


def with_open_air(venue: Venue, bounds: Floats, level: float) -> Block:
    """The block around a roofless venue's corners (2, 3), heightened within its crop if all in it is low."""
    top = bounds[1, 2] if bounds[1, 2] >= level + HEADROOM + STEP else level + OPEN_AIR
    top = top if venue.crop is None else min(top, venue.crop[1][2])
    return checked_block(np.array([bounds[0], [*bounds[1, :2], top]]), venue.voxel_size)


def neighbours(levels: list[float], level: float) -> tuple[float, float]:
    """The z of the storey below and of the one above. Infinite where there is none."""
    below = max((other for other in levels if other < level - HEADROOM), default=-np.inf)
    return below, min((other for other in levels if other > level + HEADROOM), default=np.inf)


def floor_heights(surfaces: Surfaces, levels: list[float], level: float, least_area: float = 0) -> Floats:
    """[x, y]: the z of the storey's floor, also under furniture, with the stairs, ramps and stages on it.

    What is raised or sunk counts only in patches of `least_area` square metres.
    """
    z, pitch, (below, above) = surfaces.z, surfaces.pitch, neighbours(levels, level)
    standing = (surfaces.headroom >= HEADROOM) & (z > below + STEP) & (z < above - STEP)
    on_level = np.abs(z - level) <= 0.2
    patches = _patches(surfaces, standing, min(max(STEP, 0.9 * pitch), 2 * STEP))
    raised = standing & ~on_level & (np.abs(z - level) <= _HIGHEST_STAGE)
    platforms = large_parts(np.isfinite(surfaces.highest(raised)), 15, pitch)
    # A row of tables can be as large as a stage, but not as deep.
    stages = parts_with(platforms, distance_to(~np.pad(platforms, 1), pitch)[1:-1, 1:-1] >= 1.25 + pitch / 2)
    seeds = (standing & on_level) | (raised & stages.ravel()[surfaces.columns])
    reached = standing & ~on_level & np.isin(patches, np.unique(patches[seeds]))
    ground = surfaces.highest(on_level)
    others = -highest(surfaces.shape, surfaces.columns[reached], -z[reached])
    if least_area:
        others[~large_parts(ndimage.binary_opening(np.isfinite(others), np.ones((3, 3))), least_area, pitch)] = np.nan
    low_roofed = (
        np.isnan(surfaces.highest(on_level & standing)) & (others > ground) & (others < level + HEADROOM + STEP)
    )
    return np.where(np.isnan(ground) | low_roofed, others, ground)


def _patches(surfaces: Surfaces, standing: Mask, step: float) -> Indices:
    """A number per surface, shared by those between which one can walk."""
    nodes = np.flatnonzero(standing)
    columns, z, width = surfaces.columns[nodes], surfaces.z[nodes], surfaces.shape[1]
    links = []
    for beside in (np.where(columns % width < width - 1, columns + 1, -1), columns + width):
        here, there = spread(np.searchsorted(columns, beside), np.searchsorted(columns, beside, "right") - 1)
        links.append(nodes[np.stack([here, there])[:, np.abs(z[here] - z[there]) <= step + 1e-6]])
    return components(len(standing), *np.hstack(links))
