"""Where a suggested camera may go."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from studio.coverage.goals import Mount
from studio.coverage.space import Cell, Space
from studio.coverage.zones import within
from studio.geometry.arrays import Floats, Indices, Mask

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

LOWEST, ABOVE_HEADS = 1.9, 2.3
"""Above the floor. Cameras go below the second only in a venue whose ceiling is too low for it."""
WALL_HEIGHTS = (3.0, 5.5)
"""Above the floor: from a ladder, and from a lift. Under a lower ceiling, a camera goes as high as it fits."""
HIGHEST_CEILING = 8.0
STANDOFF = 0.15
"""From a surface to the lens."""
CLOSEST = 0.75
"""The spacing of places in a small venue."""
ON_A_POLE = 8
"""Cameras on one pole. Every other place takes one."""


class Place(NamedTuple):
    position: Floats
    words: str
    """Such as "on a wall"."""
    room: int = 1
    """How many cameras it takes."""


def surface_places(sightlines: "Sightlines", most: int) -> list[Place]:
    """In corners, along walls and under ceilings, spread evenly."""
    space = sightlines.space
    walls = [_on_walls(sightlines, height) for height in WALL_HEIGHTS]
    points, normals, corner = (np.concatenate(parts) for parts in zip(*walls, strict=True))
    # Rooms on the two sides of a wall each keep a place, because their walls face different ways.
    facing = np.round(np.arctan2(normals[:, 1], normals[:, 0]) / (np.pi / 4)).astype(int) % 8
    below = _under_ceilings(sightlines)
    groups = [
        ("in a corner", points[corner], facing[corner], 0.75),
        ("on a wall", points[~corner], (facing[~corner] + 1) // 2 % 4, 1.0),
        ("under the ceiling", below, np.zeros(len(below), int), 1.25),
    ]
    groups = [
        (words, at[known], key[known], wider) for words, at, key, wider in groups for known in [_known(space, at)]
    ]
    spacing = CLOSEST
    while True:
        places = [
            Place(point, words) for words, at, key, wider in groups for point in _thinned(at, key, wider * spacing)
        ]
        if len(places) <= most or spacing > max(space.cells.shape) * space.size:
            return _apart(places)
        spacing *= max(1.1, np.sqrt(len(places) / most))


def mount_places(mounts: tuple[Mount, ...], most: int) -> list[Place]:
    """Every corner of the mounts, and points along their rails and inside their areas."""
    outlines = [np.array(mount.outline, float).reshape(-1, 2) for mount in mounts]
    length = sum(np.linalg.norm(np.diff(outline, axis=0), axis=1).sum() for outline in outlines)
    area = sum(
        np.ptp(at, axis=0).prod() for at, mount in zip(outlines, mounts, strict=True) if mount.closed and len(at)
    )
    spacing = max(CLOSEST, length / most + np.sqrt(area / most))
    places = []
    for mount, corners in zip(mounts, outlines, strict=True):
        points = [corners]
        for start, end in pairwise([*corners, *corners[:1]] if mount.closed else corners):
            points.append(np.linspace(start, end, round(np.linalg.norm(end - start) / spacing) + 1)[1:-1])
        if mount.closed and len(corners) > 2:
            x, y = (np.arange(along.min() + spacing / 2, along.max(), spacing) for along in corners.T)
            rows, columns = np.nonzero(within(mount.outline, x, y))
            points.append(np.stack([x[rows], y[columns]], axis=-1))
        room = ON_A_POLE if len(corners) == 1 else 1
        places += [Place(np.append(point, mount.z), f"on {mount.name}", room) for point in np.concatenate(points)]
    return places


def _highest_free(space: Space, height: float) -> tuple[Indices, Mask]:
    """[x, y]: the z index of the highest free voxel within `height` of the floor, and whether it is above heads."""
    level = np.full(space.floor.shape, -1)
    for index, z in enumerate(space.centres(2)):
        above = z - space.floor
        high = (above >= LOWEST - space.size) & (above <= height) & ~(z > space.ceiling)
        level[high & (space.cells[..., index] == Cell.FREE)] = index
    return level, level >= 0


def _on_walls(sightlines: "Sightlines", height: float) -> tuple[Floats, Floats, Mask]:
    """Points (n, 3) just off upright surfaces, the way that each faces (n, 3), and which are in corners."""
    space = sightlines.space
    level, usable = _highest_free(space, height)
    x, y = np.nonzero(usable)
    z, free = level[x, y], np.pad(space.free, ((1, 1), (1, 1), (0, 0)))
    beside = ~(free[x, y + 1, z] & free[x + 2, y + 1, z] & free[x + 1, y, z] & free[x + 1, y + 2, z])
    starts = space.centre(np.stack([x, y, z], axis=-1)[beside] + space.first)
    turns = np.arange(8) * np.pi / 4 + 0.01
    directions = np.tile(np.stack([np.cos(turns), np.sin(turns), np.zeros(8)], axis=-1), (len(starts), 1))
    origins, reach = starts.repeat(8, 0), 2.5 * space.size + space.clearance
    distances, normals = _hits(sightlines, origins, directions)
    # A lamp or a sign ends just below. A wall goes on.
    lower = _hits(sightlines, origins - [0, 0, 0.5], directions)[0]
    upright = (distances < reach) & (lower < reach + 0.15) & (np.abs(normals[:, 2]) < 0.5)
    gaps = np.where(upright, distances, 0) * np.abs((normals * directions).sum(1))
    gaps, normals = np.where(upright, gaps, np.inf).reshape(-1, 8), normals.reshape(-1, 8, 3) * [1, 1, 0]
    found = np.isfinite(gaps).any(1)
    starts, gaps, normals, rows = starts[found], gaps[found], normals[found], np.arange(found.sum())
    first = gaps.argmin(1)
    across = np.where(np.abs(np.einsum("nri,ni->nr", normals, normals[rows, first])) < 0.5, gaps, np.inf)
    second = across.argmin(1)
    corner = np.isfinite(across[rows, second])
    wall, other = normals[rows, first], normals[rows, second] * corner[:, None]
    points = starts + wall * (STANDOFF - gaps[rows, first])[:, None]
    points += other * (STANDOFF - np.where(corner, across[rows, second], 0))[:, None]
    points[:, 2] -= np.maximum(STANDOFF - _hits(sightlines, points, np.array([0, 0, 1.0]))[0], 0)
    # Stepping off one surface must not pass through another.
    steps = points - starts + 1e-9
    open_way = _hits(sightlines, starts, steps)[0] > np.linalg.norm(steps, axis=1) + STANDOFF / 2
    # A scan's surfaces are rough, so one normal says little. A corner's two walls go on, and a wall has some width.
    corner &= _backed(sightlines, points + 0.6 * other, wall) & _backed(sightlines, points + 0.6 * wall, other)
    along = np.cross(wall, [0, 0, STANDOFF])
    good = open_way & (corner | _backed(sightlines, points + along, wall) & _backed(sightlines, points - along, wall))
    return points[good], (wall + other * corner[:, None])[good], corner[good]


def _backed(sightlines: "Sightlines", points: Floats, normals: Floats) -> Mask:
    """Whether there is a surface close behind each of the points (n, 3)."""
    gaps = _hits(sightlines, points, 1e-9 - normals)[0]
    return (gaps > STANDOFF / 3) & (gaps < 2 * STANDOFF)


def _under_ceilings(sightlines: "Sightlines") -> Floats:
    space = sightlines.space
    level, usable = _highest_free(space, HIGHEST_CEILING)
    stride = max(int(CLOSEST / 2 / space.size), 1)
    x, y = np.argwhere(usable[::stride, ::stride]).T * stride
    points = space.centre(np.stack([x, y, level[x, y]], axis=-1) + space.first)
    distances = _hits(sightlines, points, np.array([0, 0, 1.0]))[0]
    # What hangs well below the ceiling is a lamp or a sign.
    near = (distances < 2 * space.size + 0.25) & ~(points[:, 2] + distances < space.ceiling[x, y] - 0.4)
    points = points[near] + np.outer(distances[near] - STANDOFF, [0, 0, 1])
    for side in np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]):
        points = points[_hits(sightlines, points, side)[0] > 2 * STANDOFF]
    return points


def _hits(sightlines: "Sightlines", origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
    if not len(origins):
        return np.zeros(0), np.zeros((0, 3))
    return sightlines.first_hit(origins, np.broadcast_to(directions, origins.shape))


def _known(space: Space, points: Floats) -> Mask:
    """Which points are above heads and over floor, and not in unscanned space or outside the building."""
    addresses = space.address(points)
    x, y, z = (addresses - space.first).clip(0, np.array(space.cells.shape) - 1).T
    heights = (space.ceiling - space.floor)[np.isfinite(space.ceiling - space.floor)]
    lowest = np.clip(np.median(heights) - 0.4, LOWEST, ABOVE_HEADS) if len(heights) else ABOVE_HEADS
    low = points[:, 2] < space.floor[x, y] + lowest
    return space.holds(addresses) & (space.cells[x, y, z] != Cell.UNKNOWN) & ~low


def _thinned(points: Floats, kinds: Indices, spacing: float) -> Floats:
    """Of the points of one kind in each cell of a grid, the one nearest their middle."""
    if not len(points):
        return points
    cells = np.floor((points - points.min(0)) / [spacing, spacing, 2]).astype(int)
    keys = np.column_stack([cells, kinds]).T
    _, group, counts = np.unique(np.ravel_multi_index(keys, keys.max(1) + 1), return_inverse=True, return_counts=True)
    middles = np.stack([np.bincount(group, along) / counts for along in points.T], axis=-1)
    order = np.lexsort([np.linalg.norm(points - middles[group], axis=1), group])
    return points[order[np.cumsum(counts) - counts]]


def _apart(places: list[Place]) -> list[Place]:
    """Without those where a camera would touch one at an earlier place."""
    positions, kept = np.array([place.position for place in places]), np.zeros(len(places), bool)
    for index, position in enumerate(positions):
        kept[index] = (np.linalg.norm(positions[kept] - position, axis=1) > 2 * STANDOFF).all()
    return [place for place, keep in zip(places, kept, strict=True) if keep]
