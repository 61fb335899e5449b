"""A scan's floor and ceiling as maps, and where the points vouch for the air between them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from studio.coverage.block import Block
from studio.coverage.enclosure import distance_to, enclosed, filled, indoors, large_parts, parts_with
from studio.coverage.floors import HEADROOM, STEP, Surfaces, floor_heights, highest, neighbours
from studio.geometry.arrays import Floats, Indices, Mask

PITCH = 0.2
"""Of the maps, in metres."""
_LAYER = 0.05
_LARGEST_SHADOW = 12.0
"""In square metres: a hole in the floor up to this size lay under the scanner or behind furniture."""


@dataclass(frozen=True, eq=False)
class Levels:
    """Heights here are measured from the tilted plane through `pivot` (2,), so that they are z there."""

    pivot: Floats
    slope: Floats
    storeys: list[float]
    planes: list[float]
    """All large level surfaces, ceilings too."""

    def rise(self, places: Floats) -> Floats:
        """Of the plane at places (..., 2 or 3)."""
        return (places[..., :2] - self.pivot) @ self.slope

    def ceiling(self, level: float) -> float | None:
        above = neighbours(self.storeys, level)[1]
        return min((z for z in self.planes if level + HEADROOM < z <= above), default=None)


@dataclass(frozen=True, eq=False)
class FloorMaps:
    """[x, y] of z, on the columns of `block`. NaN where the scan does not support one."""

    block: Block
    walls: Mask
    floor: Floats
    air_from: Floats
    """The floor, or the top of what hid it from the scanner."""
    ceiling: Floats

    def rim(self, voxels: Block) -> tuple[Indices, Floats]:
        """The voxels' columns (n, 2) at the edge of the maps, and for each the nearest place (n, 2) well inside."""
        known = np.isfinite(self.floor)
        inner = ndimage.binary_erosion(known, np.ones((3, 3)), 2)
        columns = np.argwhere(self.on(voxels, np.where(known & ~inner, 1.0, np.nan)) > 0)
        cores = np.argwhere(inner & ~self.walls)
        if not len(cores):
            return columns[:0], np.zeros((0, 2))
        places = (cores + 0.5) * PITCH + self.block.origin[:2]
        return columns, places[KDTree(places).query((columns + 0.5) * voxels.size + voxels.origin[:2])[1]]

    def on(self, voxels: Block, values: Floats) -> Floats:
        """One of the maps, at the voxels' columns."""
        x, y = (((voxels.centres(axis) - self.block.origin[axis]) // PITCH).astype(int) + 1 for axis in (0, 1))
        padded = np.pad(values, 1, constant_values=np.nan)
        return padded[np.ix_(x.clip(0, padded.shape[0] - 1), y.clip(0, padded.shape[1] - 1))]


def find_levels(points: Floats, areas: Floats) -> Levels:
    """From points (n, 3) on surfaces that are about level, each standing for some area."""
    pivot, slope = np.median(points[:, :2], axis=0), np.zeros(2)
    few = slice(None, None, len(points) // 5000 + 1)
    places, z = points[few, :2] - pivot, points[few, 2]

    def sharpness(trial: Floats) -> float:
        heights = z - places @ trial
        counts = np.bincount(((heights - heights.min()) / (_LAYER / 3)).astype(int), areas[few])
        return float((np.convolve(counts, [1, 2, 3, 2, 1]) ** 2).sum())

    steps = np.array(sorted(np.ndindex(9, 9), key=lambda step: np.hypot(step[0] - 4, step[1] - 4))) - 4
    for step in (0.02, 0.005, 0.001):
        slope = max(slope + step * steps, key=sharpness)
    if sharpness(slope) < 1.02 * sharpness(np.zeros(2)):
        slope = np.zeros(2)

    heights = points[:, 2] - (points[:, :2] - pivot) @ slope
    order = np.argsort(heights)
    heights, total = heights[order], np.r_[0, np.cumsum(areas[order])]
    ends = np.searchsorted(heights, heights + 3 * _LAYER)
    shares = total[ends] - total[:-1]
    planes, largest = {}, shares.max()
    while shares[start := shares.argmax()] >= largest / 30:
        plane = float(heights[(start + ends[start]) // 2])
        planes[plane] = shares[start] / largest
        shares[np.abs(heights - plane) < STEP + _LAYER] = 0
    large = sorted(z for z, share in planes.items() if share >= 0.25)
    return Levels(pivot, slope, _storeys(planes, large), large)


def _storeys(shares: dict[float, float], large: list[float]) -> list[float]:
    """From each plane's z and its area as a share of the largest's, and the z of the large ones in order."""
    room = HEADROOM + STEP
    # A crowded room may show little of its floor beside its ceiling, and a window shows some of the street below.
    under = [z for z in shares if z < large[-1] - room]
    lowest = large[0] if large[0] in under or not under else max(under, key=shares.__getitem__)
    better = [z for z in under if lowest < z < lowest + room and shares[z] > 2 * shares[lowest]]
    storeys = [better[0] if better else lowest]
    for z, following in pairwise(large):
        if storeys[-1] + room < z < min(following - 2 * STEP, large[-1] - room) and shares[z] >= 0.4:
            storeys.append(z)
    return storeys


def floor_maps(points: Floats, spacing: float, levels: Levels, level: float) -> FloorMaps:
    """Of the storey at `level`, from thinned points (n, 3)."""
    block = Block.around(np.array([[axis.min() - PITCH, axis.max() + PITCH] for axis in points.T]).T, PITCH)
    shape, (x, y) = block.shape[:2], block.local(points)[:, :2].astype(np.int64).T
    columns, heights = x * shape[1] + y, points[:, 2] - levels.rise(points)

    def top(chosen: Mask) -> Floats:
        return highest(shape, columns[chosen], heights[chosen])

    def mean(chosen: Mask) -> Floats:
        sums, counts = (np.bincount(columns[chosen], of, shape[0] * shape[1]) for of in (heights[chosen], None))
        return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0).reshape(shape)

    surfaces = _surfaces(shape, columns, heights)
    seen = floor_heights(surfaces, levels.storeys, level, least_area=1.5)
    ground = filled(seen) if np.isfinite(seen).any() else np.full(shape, level)
    ground = ndimage.median_filter(ground, 5)
    over = heights - ground.ravel()[columns]
    seen = np.where(np.isnan(seen), mean(np.abs(over) < 0.08), seen)

    above = neighbours(levels.storeys, level)[1]
    stacked = _closed(np.isfinite(top(np.abs(heights - above) < STEP)), 1.0)
    own = (heights < above + _LAYER) | ~stacked.ravel()[columns]
    roof = top(own & (over > HEADROOM + 2 * _LAYER))
    # The top of a wall is no ceiling.
    bands = [np.isfinite(top((over > low) & (over <= low + 0.5))) for low in (STEP, STEP + 0.5, STEP + 1)]
    walls = bands[0] & bands[1] & bands[2]
    roof[walls | np.isfinite(top(np.abs(heights - roof.ravel()[columns] + 0.55) < 0.25)) & bands[2]] = np.nan
    reach = max(0.45, 2 * spacing)
    floored, roofed = (_closed(np.isfinite(z), reach) for z in (seen, roof))
    rooms = enclosed(bands[0] | bands[1] | bands[2], PITCH)
    housed = floored & indoors(floored, rooms, roofed)
    has_roof = (housed & roofed).sum() > 0.3 * housed.sum()
    roofed &= has_roof

    # What lies behind a wall and shows neither floor nor ceiling was not seen, however narrow it is.
    shown = np.isfinite(seen) | (np.isfinite(roof) & has_roof)
    known = parts_with(_closed(shown | bands[0] & _near(shown, 1.0), reach) & ~walls, shown)
    holes = ndimage.binary_fill_holes(known | walls) & ~known & ~walls
    known = parts_with(known | holes & ~large_parts(holes, _LARGEST_SHADOW, PITCH), known)
    if has_roof:
        known &= rooms | ndimage.binary_dilation(roofed & known, iterations=3, mask=known)
    else:
        known &= indoors(known, rooms, roofed)
    known = large_parts(ndimage.binary_opening(known, np.ones((2, 2))), 1.5, PITCH)
    # The air beside a wall shares the wall's cells.
    known |= (walls | bands[0]) & _near(known, 1.5 * PITCH)

    hidden = top((over > STEP) & (over < HEADROOM + STEP))
    sealed = ~walls & ~parts_with(~walls, np.isfinite(seen))
    hidden = np.where(sealed, np.fmax(hidden, top(heights < roof.ravel()[columns] - 0.5)), hidden)
    air_from = np.where(_near(floored, PITCH) & ~sealed | np.isnan(hidden) | walls, ground, hidden)
    # A lamp hides the ceiling over it, and is not one.
    ceiling = ndimage.grey_closing(filled(roof), 5) if has_roof else np.full(shape, np.nan)
    ceiling[~_near(roofed, 3.0)] = levels.ceiling(level) or np.nan if has_roof else np.nan
    rise = levels.rise(np.stack(np.meshgrid(block.centres(0), block.centres(1), indexing="ij"), -1))
    rise[~known] = np.nan
    return FloorMaps(block, walls, ground + rise, air_from + rise, ceiling + rise)


def _surfaces(shape: tuple[int, int], columns: Indices, heights: Floats) -> Surfaces:
    """The thin layers of points in each column. A thick one is the side of something."""
    low, span = heights.min(), np.ptp(heights) + 10
    keys = np.sort(columns * span + (heights - low) + 1)
    starts = np.flatnonzero(np.diff(keys, prepend=-1) > STEP)
    ends = np.r_[starts[1:], len(keys)] - 1
    column = (keys[starts] // span).astype(np.int64)
    headroom = np.where(np.diff(column, append=-1) == 0, np.roll(keys[starts], -1) - keys[ends], np.inf)
    z, thin = keys[(starts + ends) // 2] - column * span + low - 1, keys[ends] - keys[starts] < 1.5 * STEP
    return Surfaces(shape, PITCH, column[thin], z[thin], headroom[thin])


def _near(mask: Mask, reach: float) -> Mask:
    return distance_to(mask, PITCH) <= reach + 1e-6


def _closed(mask: Mask, reach: float) -> Mask:
    margin = int(reach / PITCH) + 1
    return ~_near(~_near(np.pad(mask, margin), reach), reach)[margin:-margin, margin:-margin]
