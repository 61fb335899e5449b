"""Suggests cameras: the best few, or the fewest that meet the goals."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from studio.coverage.coverage import Coverage, cover
from studio.coverage.goals import Goals
from studio.coverage.layout import PlacedCamera
from studio.coverage.suggest_aims import Aimer
from studio.coverage.suggest_candidates import candidates
from studio.coverage.suggest_places import STANDOFF, Place, mount_places, surface_places
from studio.coverage.suggest_search import Search
from studio.coverage.suggest_tally import Samples, Tally, Worth
from studio.coverage.summary import losses, percent, requirement_words
from studio.coverage.zones import ZoneFloor, zone_floors
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

MOST_CAMERAS = 200
MOST_LENSES = 8
PLACES = 500
"""Tried in a venue of up to `USUAL_AREA` square metres. A larger one gets more, as it does of `SAMPLES`."""
USUAL_AREA = 1500
SAMPLES = 3000
AIMING_SAMPLES = 30_000
SLIGHT = 3.0
"""In square metres: a camera that adds less is pointed out."""
ROUNDS = 5
"""Samples miss slivers of floor. Each round after the first is for what the cameras so far leave."""


@dataclass(frozen=True)
class Suggestion:
    cameras: tuple[PlacedCamera, ...]
    """Those that were to be kept, then the new ones."""
    notes: tuple[str, ...]
    shares: tuple[float | None, ...] = ()
    """What each of `Summary.zones` then has."""


def suggest(
    sightlines: "Sightlines",
    goals: Goals,
    lenses: Sequence[Camera],
    *,
    count: int | None = None,
    target: float = 0.95,
    keep: Sequence[PlacedCamera] = (),
    range: float | None = None,
    effort: float = 1.0,
    progress: Progress = SILENT,
) -> Suggestion:
    """The `count` more cameras that serve the most floor, or else the fewest that bring each zone to `target`.

    `effort` scales how long it searches.
    """
    lenses, every_floor = list(dict.fromkeys(lenses)), zone_floors(sightlines.space, goals)
    floors = [floor for floor in every_floor if len(floor.indices)]
    _check(lenses, count, target, range, floors)
    sizes = np.array([len(floor.indices) for floor in floors])
    scale = float(np.clip(np.sqrt(sizes.sum() * sightlines.space.size**2 / USUAL_AREA), 1, 3))
    progress.report("Finding places for cameras")
    places = _places(sightlines, goals, int(PLACES * scale * min(1, 3 / len(lenses))))
    coverage = kept = cover(sightlines, keep, goals, progress)
    dense = _samples(kept, floors, [floor.indices for floor in floors], int(AIMING_SAMPLES * scale))
    aimer, new = Aimer(sightlines, _tally(kept, dense), progress), list[PlacedCamera]()
    # With a count, all floor is worth the same. A target is a share, so there all zones are.
    weights = np.ones(len(sizes)) if count else 1 / sizes
    wanted = sizes if count else np.ceil(target * sizes - 1e-9)
    most, attainable, missed = count or MOST_CAMERAS, sizes.astype(float), _missed(coverage, floors)
    for turn in np.arange(ROUNDS):
        met, free = sizes - [len(own) for own in missed], _with_room(places, coverage.cameras)
        if (met >= wanted).all() or len(new) >= most or not free:
            break
        samples = _samples(coverage, floors, missed, int(SAMPLES * scale / (3 if turn else 1)))
        options, tally = candidates(sightlines, samples, free, lenses, range, progress), _tally(coverage, samples)
        attainable = met + samples.by_zone(options.attainable(tally))
        # The last scraps of a zone that cannot reach its target would each take a camera.
        wanted = np.where(attainable < wanted - 1e-6, np.ceil((1 if count else target) * attainable - 1e-6), wanted)
        search = Search(options, tally, Worth(weights, wanted - met), progress, effort / (10 if turn else 1))
        chosen, fewer = (search.best(most - len(new)), None) if count else search.fewest(most - len(new))
        if not chosen:
            break
        full = len(new) + len(chosen) >= MOST_CAMERAS
        # The aimer's goals allow for what its samples get wrong about the cameras so far.
        worth = Worth(weights, wanted + (aimer.met() - met if turn else 0))
        if not (fewer is not None and aimer.aim(new + [options.placed(index) for index in fewer], worth)):
            aimer.aim(new + [options.placed(index) for index in chosen], worth)
        aimer.thin(worth)
        new = aimer.cameras
        coverage = cover(sightlines, [*keep, *new], goals, progress)
        missed = _missed(coverage, floors)
        if full:
            break
    shares = (sizes - [len(own) for own in missed]) / sizes
    notes = _notes(floors, shares, attainable / sizes, len(new), count, target, goals)
    slight = sum(
        all(lost.area < SLIGHT and (lost.share or 0) < 0.05 for lost in own) for own in losses(coverage)[len(keep) :]
    )
    if slight:
        notes.append(
            f"New cameras that add less than {SLIGHT:g} m² each: {slight} of {len(new)}. "
            "Ask for less, or draw zones that leave out nooks and the ragged edges of a scan."
        )
    notes += [f"{floor.name} has no floor to cover." for floor in every_floor if floor not in floors]
    by_floor = dict(zip(floors, shares.tolist(), strict=True))
    return Suggestion((*keep, *_named(new, keep)), tuple(notes), tuple(map(by_floor.get, every_floor)))


def _check(
    lenses: list[Camera], count: int | None, target: float, range: float | None, floors: list[ZoneFloor]
) -> None:
    if not 1 <= len(lenses) <= MOST_LENSES:
        raise StudioError(f"Choose 1 to {MOST_LENSES} lenses for the suggested cameras, not {len(lenses)}.")
    if count is not None and not 1 <= count <= MOST_CAMERAS:
        raise StudioError(f"1 to {MOST_CAMERAS} cameras can be suggested at a time, not {count}.")
    if not 0 < target <= 1:
        raise StudioError(f"The target is a share above 0 and at most 1, not {target:g}.")
    if range is not None and not range > 0:
        raise StudioError(f"A camera's range must be above zero, not {range:g}.")
    if not floors:
        raise StudioError("There is no floor with a requirement. Check the zones, their heights and the up axis.")


def _places(sightlines: "Sightlines", goals: Goals, most: int) -> list[Place]:
    places = mount_places(goals.mounts, most) if goals.mounts else surface_places(sightlines, most)
    if not places:
        raise StudioError("The venue has no wall or ceiling that is high enough for a camera. Add a mount.")
    return places


def _with_room(places: list[Place], cameras: Sequence[PlacedCamera]) -> list[Place]:
    taken = np.array([placed.venue_from_camera.translation for placed in cameras]).reshape(-1, 3)
    rooms = [place.room - int((np.linalg.norm(taken - place.position, axis=1) < STANDOFF).sum()) for place in places]
    return [place._replace(room=room) for place, room in zip(places, rooms, strict=True) if room > 0]


def _missed(coverage: Coverage, floors: list[ZoneFloor]) -> list[Indices]:
    return [floor.indices[~coverage.meets(floor.indices, floor.requirement)] for floor in floors]


def _samples(coverage: Coverage, floors: list[ZoneFloor], voxels: list[Indices], most: int) -> Samples:
    return Samples.drawn(
        coverage.space, voxels, [floor.requirement for floor in floors], coverage.goals.pixel_noise, most
    )


def _tally(coverage: Coverage, samples: Samples) -> Tally:
    tally, flat = Tally(samples), coverage.space.flat(samples.indices)
    for placed, sight in zip(coverage.cameras, coverage.sights, strict=True):
        tally.add(tally.view(placed, sight.verified.holds(flat)))
    return tally


def _named(cameras: list[PlacedCamera], keep: Sequence[PlacedCamera]) -> list[PlacedCamera]:
    """Numbered from one end of the venue to the other."""
    used = {placed.name for placed in keep}
    names = (name for number in itertools.count(len(keep) + 1) if (name := f"Camera {number}") not in used)
    ordered = sorted(cameras, key=lambda placed: tuple(placed.venue_from_camera.translation))
    return [replace(placed, name=name) for placed, name in zip(ordered, names, strict=False)]


def _notes(
    floors: list[ZoneFloor],
    shares: Floats,
    attainable: Floats,
    new: int,
    count: int | None,
    target: float,
    goals: Goals,
) -> list[str]:
    # Fine aiming may have removed a few.
    capped = new > 0.9 * MOST_CAMERAS
    notes, where = [], "on the mounts" if goals.mounts else "on walls and ceilings"
    for floor, share, limit in zip(floors, shares, np.maximum(attainable, shares), strict=True):
        note = f"{floor.name}: {percent(share)} of the floor is {requirement_words(floor.requirement)}."
        if count is None and share < target - 1e-9:
            note += f" The target of {percent(target)} was not reached"
            if limit < target and not capped:
                note += (
                    f": with these lenses, cameras in every place {where} would serve about {limit:.0%}. The rest is "
                    "hidden, too far away, or seen only through unscanned space. Try a narrower or sharper lens, "
                    "mounts nearer to it, or a lower requirement."
                )
            elif capped:
                note += f", because a search adds at most {MOST_CAMERAS} cameras. Try a sharper or wider lens."
            else:
                note += f": the places {where} that see the rest are taken. Add mounts, or try a wider lens."
        notes.append(note)
    if count is not None and new < count:
        notes.append(f"Only {new} of {count} cameras were placed: no further one {where} would serve more floor.")
    elif not new and (shares >= target - 1e-9).all():
        notes.append("The cameras that are kept already reach the target.")
    return notes
