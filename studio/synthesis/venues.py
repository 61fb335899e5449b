"""Venues built from nothing, in metres with z up. The floor is at z = 0 and begins at the origin."""

from collections.abc import Iterator

import numpy as np

from studio.geometry.arrays import Floats, Indices, normalised
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, looking_along
from studio.synthesis.furniture import (
    ACCENTS,
    DARK,
    STONE,
    WHITE,
    WOOD,
    block,
    joined,
    shell,
    table,
    vase,
    wall_with_door,
)

DETAILED_TRIANGLES = 500_000
BOOTH, AISLE = 4.0, 3.6
"""A booth's side, and the gap between blocks of six."""
PLINTH_TOP = (4.0, 3.5, 0.9)
"""The middle of the top of the museum's main plinth."""


def hall(
    length: float = 50,
    width: float = 30,
    height: float = 6,
    generator: np.random.Generator | None = None,
    *,
    detail: bool = False,
) -> Mesh:
    """A closed exhibition hall with pillars, booths, a stage at its far end, and a side room with a door at its origin.

    It needs about 20 × 14 × 4 m to hold them all. With `detail` it has about 500,000 triangles, most in the exhibits.
    """
    generator = generator or np.random.default_rng(0)
    room, stage = min(6.1, width / 3), (length - 4.1, 0.3 * width, 0.7 * width)
    parts = [
        *shell(length, width, height),
        *wall_with_door(room, room, height, door=room / 2),
        block((0, room - 0.08, 0), (room + 0.08, room + 0.08, height), WHITE),
        *table(room / 3, room / 2),
        block((stage[0], stage[1], 0), (length, stage[2], 0.6), WOOD),
        block((length - 0.6, stage[1], 0.6), (length - 0.4, stage[2], 0.7 * height), DARK),
        block((stage[0] + 0.6, stage[1] + 1, 0.6), (stage[0] + 1.1, stage[1] + 1.6, 1.75), DARK),
    ]
    stands = [(room / 3, room / 2, 0.75)]
    columns, rows = _spread(room + 2.2, stage[0] - 2.2, 3 * BOOTH), _spread(2.2, width - 2.2, 2 * BOOTH)
    for x in columns:
        for y in rows:
            parts += _booths(x, y + BOOTH, generator, stands)
            parts.append(block((x - 1.2, y + BOOTH - 0.3, 0), (x - 0.6, y + BOOTH + 0.3, height), STONE))
    for y in np.arange(room + 3, width - 2, 4.0):
        parts += table(2.5, y)
        stands.append((2.5, y, 0.75))
    # A vase with n sections has n rings of n quadrilaterals.
    sections = round(np.sqrt(DETAILED_TRIANGLES / len(stands) / 2)) if detail else 8
    parts += [vase(foot, generator.uniform(0.3, 0.8), ACCENTS[generator.integers(5)], sections) for foot in stands]
    return Mesh((joined(parts, "hall"),))


def hall_cameras(
    count: int = 20, length: float = 50, width: float = 30, height: float = 6
) -> list[tuple[Camera, Pose]]:
    """Wide cameras, each with its `venue_from_camera`, evenly along the hall's walls and looking in and down."""
    inset = 0.3
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * [length - 2 * inset, width - 2 * inset] + inset
    along = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    cameras = []
    for distance in (np.arange(count) + 0.5) * along[-1] / count:
        place = np.array([np.interp(distance, along, corners[:, axis]) for axis in range(2)])
        direction = np.append(normalised(np.array([length, width]) / 2 - place), -0.45)
        pose = Pose(looking_along(direction, (0, 0, -1)).T, np.append(place, 0.8 * height))
        cameras.append((Camera.centred(960, 1920, 1080), pose))
    return cameras


def museum() -> Mesh:
    """A gallery of 9 × 7 m with an empty plinth at `PLINTH_TOP`, and through a door a shop of 4 × 7 m."""
    x, y, z = PLINTH_TOP
    parts = [
        *shell(13, 7, 3.4),
        *wall_with_door(9.1, 7, 3.4, door=2.0),
        block((x - 0.4, y - 0.4, 0), (x + 0.4, y + 0.4, z - 0.04), WHITE),
        block((x - 0.45, y - 0.45, z - 0.04), (x + 0.45, y + 0.45, z), WOOD),
        block((6.3, 3.6, 0), (6.45, 5.9, 2.5), ACCENTS[0]),
        block((3.1, 0.9, 0), (4.9, 1.35, 0.45), WOOD),
        block((0.1, 5.2, 0), (0.7, 6.8, 2.1), DARK),
        block((10.6, 0.6, 0), (12.4, 1.3, 1.0), WOOD),
        block((12.55, 2.6, 0), (13, 6.6, 2.2), STONE),
        block((10.6, 3.4, 0), (11.1, 5.8, 1.9), ACCENTS[3]),
    ]
    for index, (left, front) in enumerate([(1.2, 1.2), (2.4, 5.6), (7.6, 5.4)]):
        parts.append(block((left, front, 0), (left + 0.5, front + 0.5, 1.0), WHITE))
        parts.append(vase((left + 0.25, front + 0.25, 1.0), 0.7, ACCENTS[index + 1], 16))
    for index, left in enumerate((1.4, 3.4, 7.2)):
        parts.append(block((left, 6.94, 1.2), (left + 1.3, 6.98, 2.2), ACCENTS[index + 2]))
        parts.append(block((left, 0.02, 1.2), (left + 1.3, 0.06, 2.2), ACCENTS[index]))
    return Mesh((joined(parts, "museum"),))


def sampled(mesh: Mesh, spacing: float) -> Floats:
    """Points (n, 3) on a square lattice in each triangle's plane, `spacing` apart. Triangles in a plane share it."""
    return np.concatenate([_lattice(part, spacing) for part in mesh.parts])


def _spread(low: float, high: float, size: float) -> Floats:
    """Where the blocks of this size begin that fit between `low` and `high`, with aisles between them."""
    count = max(int((high - low + AISLE) // (size + AISLE)), 0)
    return (low + high + AISLE - count * (size + AISLE)) / 2 + np.arange(count) * (size + AISLE)


def _booths(
    x: float, y: float, generator: np.random.Generator, stands: list[tuple[float, float, float]]
) -> Iterator[Part]:
    """Three on each side of a wall that begins at (x, y). The tops of their tables are added to `stands`."""
    yield block((x, y - 0.04, 0), (x + 3 * BOOTH, y + 0.04, 2.5), WHITE)
    for side in (-1, 1):
        for left in x + BOOTH * np.arange(3):
            colour, depth = ACCENTS[generator.integers(5)], generator.uniform(2, BOOTH)
            near, far = sorted((y, y + side * depth))
            yield block((left, near, 0), (left + 0.08, far, generator.choice([1.2, 2.5, 2.5])), colour)
            yield block((left + 0.6, y + side * 0.06 - 0.02, 1.2), (left + 3.4, y + side * 0.06 + 0.02, 2.3), colour)
            middle = (left + generator.uniform(1.4, 2.6), y + side * generator.uniform(1.3, 3))
            yield from table(*middle)
            stands.append((*middle, 0.75))


def _lattice(part: Part, spacing: float) -> Floats:
    normals = normalised(part.face_normals().astype(float))
    corners, normals = part.vertices[part.faces][normals.any(1)].astype(float), normals[normals.any(1)]
    across = normalised(np.cross(normals, np.eye(3)[np.abs(normals).round(6).argmin(1)]))
    axes = np.stack([across, np.cross(normals, across)], axis=1)
    # The odd shift keeps the lattice off the edges, where two triangles would both have a point.
    shift = np.array([0.4831, 0.5173])
    flat = np.einsum("tcx,tax->tca", corners, axes) / spacing - shift
    triangle, v = _whole_numbers(flat[..., 1].min(1), flat[..., 1].max(1))
    start, end = flat[triangle], np.roll(flat[triangle], 1, axis=1)
    crosses = (start[..., 1] <= v[:, None]) != (end[..., 1] <= v[:, None])
    share = (v[:, None] - start[..., 1]) / np.where(crosses, end[..., 1] - start[..., 1], np.nan)
    ends = start[..., 0] + share * (end[..., 0] - start[..., 0])
    row, u = _whole_numbers(np.fmin.reduce(ends, axis=1), np.fmax.reduce(ends, axis=1))
    bases = normals * (normals * corners[:, 0]).sum(1, keepdims=True)
    points = (bases[triangle] + axes[triangle, 1] * ((v + shift[1]) * spacing)[:, None])[row]
    for axis in range(3):
        points[:, axis] += across[triangle, axis][row] * ((u + shift[0]) * spacing)
    return points


def _whole_numbers(low: Floats, high: Floats) -> tuple[Indices, Floats]:
    """For each whole number from a `low` up to its `high`: the index of that range, and the number."""
    counts = (np.ceil(high) - np.ceil(low)).astype(np.int64)
    owner = np.repeat(np.arange(len(low)), counts)
    return owner, (np.ceil(low) - counts.cumsum() + counts)[owner] + np.arange(len(owner))
