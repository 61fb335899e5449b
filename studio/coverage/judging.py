"""Whether points meet a requirement, from what each camera adds to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from studio.coverage.goals import Requirement
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import bearings, crossing_angle, density, information, triangulation_error
from studio.geometry.arrays import Floats, Indices, Mask


class Part(NamedTuple):
    """What one camera adds."""

    rows: Indices
    """(m,): which of the points it sees."""
    density: Floats
    sharp: Indices
    """Those of `rows` that have the density asked for."""
    rays: Floats | None
    """(3, sharp), if an angle is asked for."""
    information: Floats | None
    """(6, m), if the error is limited."""


def part_of(placed: PlacedCamera, rows: Indices, points: Floats, requirement: Requirement) -> Part:
    """Of a camera that sees the points `rows`, which lie at `points` (m, 3) in the venue's frame."""
    angle, error = requirement.angle is not None, requirement.error is not None
    return measured_part(placed, rows, points, requirement.density, angle=angle, error=error)


def measured_part(
    placed: PlacedCamera, rows: Indices, points: Floats, least: Floats | float, *, angle: bool, error: bool
) -> Part:
    """As `part_of`, where each point may have its own `least` density."""
    densities = density(placed, points)
    enough = densities >= least
    rays = bearings(placed, points[enough]).astype(np.float32) if angle else None
    return Part(rows, densities, rows[enough], rays, information(placed, points) if error else None)


def meets(parts: Sequence[Part], count: int, requirement: Requirement, pixel_noise: float) -> Mask:
    """Which of `count` points meet the requirement that the parts were made for."""
    cameras, summed = np.zeros(count, int), np.zeros((6, count if requirement.error is not None else 0))
    # Each voxel's rays are stacked with no gaps, as far fewer cameras see one voxel than there are.
    depth = np.bincount(np.concatenate([own.sharp for own in parts] or [cameras[:0]]), minlength=count)
    rays = np.full((depth.max(initial=0) if requirement.angle is not None else 0, 3, count), np.nan, np.float32)
    for own in parts:
        if own.rays is not None:
            rays.put(cameras[own.sharp] * 3 * count + own.sharp + np.arange(3)[:, None] * count, own.rays)
            cameras[own.sharp] += 1
        if own.information is not None:
            for entry, values in zip(summed, own.information, strict=True):
                entry[own.rows] += values
    met = depth >= requirement.cameras
    if requirement.angle is not None:
        met &= crossing_angle(rays) >= requirement.angle
    if requirement.error is not None:
        met &= triangulation_error(summed, pixel_noise) <= requirement.error
    return met
