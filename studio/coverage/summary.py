"""The figures of a coverage: how much of each zone's floor meets its requirement."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studio.coverage.blind_spots import MOST_SPOTS, BlindSpot, blind_spots
from studio.coverage.coverage import Coverage
from studio.coverage.goals import Requirement
from studio.coverage.sight import Sight
from studio.coverage.verdicts import Verdict, lost_without, verdicts
from studio.geometry.arrays import Indices, Mask

LEFT_OUT = "Floor where that height is occupied or unscanned is not counted."


class FloorMap(NamedTuple):
    """Arrays [x, y]. Where zones overlap, the floor must meet them all, and belongs to the last one that it misses."""

    zone: Indices
    """An index into `Summary.zones`, or -1 where no floor is counted."""
    level: Indices
    """The z index of the voxel that is judged."""
    met: Mask
    met_if_clear: Mask
    """Whether it would be met if the unverified lines of sight were clear."""

    @property
    def indices(self) -> Indices:
        """(n, 3): the voxels that are judged, one for each counted column."""
        x, y = np.nonzero(self.zone >= 0)
        return np.stack([x, y, self.level[x, y]], axis=1)


@dataclass(frozen=True)
class ZoneSummary:
    name: str
    area: float
    """Of the floor that is counted, in square metres."""
    height: float
    requirement: Requirement
    share: float | None
    """Of that area, which meets the requirement. None if the zone has no floor."""
    unverified_share: float | None
    """What would be added to `share` if the unverified lines of sight were clear."""
    level_shares: tuple[float | None, ...]
    """For each of the goals' levels, the share that at least one camera sees at that density."""
    definition: str
    occupied_area: float = 0.0
    """Floor that is left out because that height is occupied."""
    unscanned_area: float = 0.0
    """Floor that is left out because that height was not scanned."""


@dataclass(frozen=True)
class Summary:
    zones: tuple[ZoneSummary, ...]
    share: float | None
    """The headline: of all counted floor, what meets the requirement of every zone that it lies in."""
    definition: str
    free_voxels: int
    covered_fraction: float
    """Of the free voxels at all heights, what at least one camera sees."""
    blind_spots: tuple[BlindSpot, ...]
    """The largest first."""
    notes: tuple[str, ...]
    area: float = 0.0
    """Of all counted floor, in square metres."""
    camera_total: int = 0
    """How many the layout has."""


class Loss(NamedTuple):
    """What a zone loses without one camera."""

    zone: str
    area: float
    share: float | None


def floor_map(coverage: Coverage) -> FloorMap:
    return _mapped(coverage, verdicts(coverage))


def summarise(coverage: Coverage) -> Summary:
    space, judged = coverage.space, verdicts(coverage)
    zones = tuple(_zone_summary(coverage, each) for each in judged)
    plan = _mapped(coverage, judged)
    found = [blind_spots(space, each.floor.name, each.floor.indices[~each.met]) for each in judged]
    spots = sorted((spot for largest, _ in found for spot in largest), key=lambda spot: -spot.area)
    notes = [*_camera_notes(coverage), *(note for zone in zones for note in _notes(zone))]
    if (count := sum(count for _, count in found)) > MOST_SPOTS:
        notes.append(f"Only the {MOST_SPOTS} largest of {count} blind spots are listed.")
    free = space.free
    free_voxels = int(np.count_nonzero(free))
    return Summary(
        zones,
        _share(plan.met[plan.zone >= 0]),
        _definition(zones),
        free_voxels,
        int(np.count_nonzero(free & (coverage.camera_count > 0))) / max(free_voxels, 1),
        tuple(spots[:MOST_SPOTS]),
        tuple(notes),
        int((plan.zone >= 0).sum()) * space.size**2,
        len(coverage.cameras),
    )


def losses(coverage: Coverage) -> list[tuple[Loss, ...]]:
    """For each camera, a loss for each of `Summary.zones`."""
    judged = verdicts(coverage)

    def loss(verdict: Verdict, camera: int) -> Loss:
        floor, met, lost = verdict.floor, verdict.met, int(lost_without(coverage, verdict, camera).sum())
        return Loss(floor.name, lost * coverage.space.size**2, lost / len(met) if len(met) else None)

    return [tuple(loss(verdict, camera) for verdict in judged) for camera in range(len(coverage.cameras))]


def requirement_words(requirement: Requirement) -> str:
    """A phrase such as "seen by at least 2 cameras at 125 px/m or more"."""
    words = "seen by " + ("a camera" if requirement.cameras == 1 else f"at least {requirement.cameras} cameras")
    if requirement.density:
        words += f" at {requirement.density:g} px/m or more"
    if requirement.angle:
        words += f", with two rays crossing at {np.degrees(requirement.angle):.3g}° or more"
    if requirement.error is not None:
        words += f", with a triangulation error of {requirement.error * 1000:g} mm or less"
    return words


def percent(share: float | None) -> str:
    """Rounded down, so that a share never reads as more than it is."""
    return "–" if share is None else f"{np.floor(share * 1000 + 1e-9) / 10:g}%"


def _mapped(coverage: Coverage, judged: list[Verdict]) -> FloorMap:
    shape = coverage.space.floor.shape
    zone, level = np.full(shape, -1), coverage.space.layer(coverage.goals.height)[0]
    met, met_if_clear = np.ones(shape, bool), np.ones(shape, bool)
    for index, each in enumerate(judged):
        x, y, z = each.floor.indices.T
        taken = met[x, y] | ~each.met
        zone[x[taken], y[taken]], level[x[taken], y[taken]] = index, z[taken]
        met[x, y] &= each.met
        met_if_clear[x, y] &= each.met_if_clear
    return FloorMap(zone, level, met & (zone >= 0), met_if_clear & (zone >= 0))


def _zone_summary(coverage: Coverage, judged: Verdict) -> ZoneSummary:
    floor, cell = judged.floor, coverage.space.size**2
    return ZoneSummary(
        floor.name,
        len(floor.indices) * cell,
        floor.height,
        floor.requirement,
        _share(judged.met),
        _share(judged.met_if_clear & ~judged.met),
        tuple(_share(judged.density >= level.density) for level in coverage.goals.levels),
        f"The share of floor area where a point {floor.height:g} m above the floor is "
        f"{requirement_words(floor.requirement)}.",
        floor.occupied * cell,
        floor.unscanned * cell,
    )


def _share(mask: Mask) -> float | None:
    return int(np.count_nonzero(mask)) / len(mask) if len(mask) else None


def _definition(zones: tuple[ZoneSummary, ...]) -> str:
    if not zones:
        return "No floor has a requirement."
    if len({zone.definition for zone in zones}) == 1:
        return f"{zones[0].definition} {LEFT_OUT}"
    heights = {zone.height for zone in zones}
    where = f"{zones[0].height:g} m above the floor" if len(heights) == 1 else "at its zone's height"
    return f"The share of floor area where a point {where} meets its zone's requirement. {LEFT_OUT}"


def camera_warning(sight: Sight) -> str | None:
    """What is wrong with a camera's place, as words that follow its name."""
    if sight.obstruction is not None:
        return (
            "is inside or close behind something, such as a wall, a lamp or a beam, that fills the middle of its "
            f"picture at {sight.obstruction:.1f} m. Move the camera, or erase the thing if it is clutter."
        )
    if not (sight.verified.bits.any() or sight.unverified):
        return "sees no free voxel. It may be blocked, outside the venue, or placed in another frame."
    return None


def _camera_notes(coverage: Coverage) -> list[str]:
    warnings = zip(coverage.cameras, map(camera_warning, coverage.sights), strict=True)
    return [f"{placed.name} {warning}" for placed, warning in warnings if warning]


def _notes(zone: ZoneSummary) -> list[str]:
    notes = []
    if zone.share is None:
        notes.append(f"{zone.name} has no floor that is free at {zone.height:g} m, so it has no share.")
    if zone.unscanned_area:
        notes.append(
            f"{zone.name}: {zone.unscanned_area:,.2f} m² of floor is unscanned at {zone.height:g} m and is not counted."
        )
    if zone.unverified_share and zone.unverified_share >= 0.001:
        notes.append(
            f"{zone.name}: a further {percent(zone.unverified_share)} depends on lines of sight through unscanned "
            "space, and counts as not met."
        )
    return notes
