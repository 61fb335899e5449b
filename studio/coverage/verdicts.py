"""Which of the zones' floor meets its requirement. Each camera's part is kept, so that moving one costs little."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from studio.coverage.coverage import Coverage
from studio.coverage.goals import Goals
from studio.coverage.judging import Part, meets, part_of
from studio.coverage.layout import PlacedCamera
from studio.coverage.sight import Sight, Voxels
from studio.coverage.space import Space
from studio.coverage.zones import ZoneFloor, zone_floors
from studio.geometry.arrays import Floats, Mask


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
        met, best = _met(floor, sure, goals), np.full(len(floor.indices), np.nan)
        for own in sure:
            best[own.rows] = np.fmax(best[own.rows], own.density)
        found.append(Verdict(floor, met, _met(floor, sure + unsure, goals) if unsure else met, best, sure))
    _LATEST[space] = _Latest(goals, cameras, found, parts)
    return found


def lost_without(coverage: Coverage, verdict: Verdict, camera: int) -> Mask:
    """(n,): which of the floor's voxels meet its requirement only with this camera."""
    rest = verdict.parts[:camera] + verdict.parts[camera + 1 :]
    return verdict.met & ~_met(verdict.floor, rest, coverage.goals)


def _met(floor: ZoneFloor, parts: Sequence[Part], goals: Goals) -> Mask:
    return meets(parts, len(floor.indices), floor.requirement, goals.pixel_noise)


def _part(space: Space, placed: PlacedCamera, voxels: Voxels, floor: ZoneFloor) -> Part:
    rows = np.flatnonzero(voxels.holds(space.flat(floor.indices)))
    return part_of(
        placed, rows, space.centre(space.first) + floor.indices.take(rows, 0) * space.size, floor.requirement
    )
