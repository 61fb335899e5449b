"""`Coverage.meets` for the zones' floors, with each camera's part kept, so that moving one costs little."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from studio.coverage.coverage import Coverage
from studio.coverage.goals import Goals
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import bearings, crossing_angle, density, information, triangulation_error
from studio.coverage.sight import Sight, Voxels
from studio.coverage.space import Space
from studio.coverage.zones import ZoneFloor, zone_floors
from studio.geometry.arrays import Floats, Indices, Mask


class Part(NamedTuple):
    """What one camera sees of one zone's floor."""

    rows: Indices
    """(m,): places in the floor's `indices`."""
    density: Floats
    sharp: Indices
    """Those of `rows` that have the density asked for."""
    rays: Floats | None
    """(3, sharp), if an angle is asked for."""
    information: Floats | None
    """(6, m), if the error is limited."""


class Verdict(NamedTuple):
    """Arrays (n,) follow the floor's `indices`."""

    floor: ZoneFloor
    met: Mask
    met_if_clear: Mask
    density: Floats
    """The best camera's. NaN where none sees."""
    parts: list[Part]
    """For each camera, along verified lines."""


class _Latest(NamedTuple):
    goals: Goals
    cameras: list[tuple[PlacedCamera, Sight]]
    verdicts: list[Verdict]
    parts: dict[tuple[PlacedCamera, Voxels, ZoneFloor], Part]


_LATEST: WeakKeyDictionary[Space, _Latest] = WeakKeyDictionary()


def verdicts(coverage: Coverage) -> list[Verdict]:
    """One for each of `zone_floors`. They are shared between callers, and must not be changed."""
    space, goals, cameras = coverage.space, coverage.goals, list(zip(coverage.cameras, coverage.sights, strict=True))
    latest = _LATEST.get(space)
    if latest is None or latest.goals != goals:
        floors, known = zone_floors(space, goals), {}
    elif latest.cameras == cameras:
        return latest.verdicts
    else:
        floors, known = [verdict.floor for verdict in latest.verdicts], latest.parts
    parts, found = {}, []

    def part(placed: PlacedCamera, voxels: Voxels, floor: ZoneFloor) -> Part:
        key = placed, voxels, floor
        parts[key] = own = known.get(key) or _part(space, *key)
        return own

    for floor in floors:
        sure = [part(placed, sight.verified, floor) for placed, sight in cameras]
        unsure = [part(placed, sight.unverified, floor) for placed, sight in cameras if sight.unverified]
        met, best = meets(floor, sure, goals.pixel_noise), np.full(len(floor.indices), np.nan)
        for own in sure:
            best[own.rows] = np.fmax(best[own.rows], own.density)
        found.append(Verdict(floor, met, meets(floor, sure + unsure, goals.pixel_noise) if unsure else met, best, sure))
    _LATEST[space] = _Latest(goals, cameras, found, parts)
    return found


def meets(floor: ZoneFloor, parts: Sequence[Part], pixel_noise: float) -> Mask:
    """(n,): which of the floor's voxels meet its requirement with these cameras' parts."""
    requirement, count = floor.requirement, len(floor.indices)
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


def _part(space: Space, placed: PlacedCamera, voxels: Voxels, floor: ZoneFloor) -> Part:
    rows = np.flatnonzero(voxels.holds(np.asarray(np.ravel_multi_index(tuple(floor.indices.T), voxels.shape))))
    points, requirement = space.centre(space.first) + floor.indices.take(rows, 0) * space.size, floor.requirement
    densities = density(placed, points)
    enough = densities >= requirement.density
    rays = None if requirement.angle is None else bearings(placed, points[enough]).astype(np.float32)
    return Part(rows, densities, rows[enough], rays, None if requirement.error is None else information(placed, points))
