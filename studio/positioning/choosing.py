"""Which landmark is each thing that was seen? The reading that explains most of them wins, if it has no rival."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from studio.geometry.pose import Pose, rotation_angle
from studio.positioning.joining import Fix, Match

NEAR_TURN, NEAR_SHIFT = np.radians(20), 0.5
"""Two matches are worth a joint fit if their cameras differ by less than this angle, and this share of the distance."""
MOST_FITS = 24
"""With more readings than this to tell apart, the photo is ambiguous."""


def readings(options: Sequence[Sequence[Match]], fit: Callable[[Sequence[Match]], Fix | None]) -> list[Fix] | None:
    """The different fixes from as many of the things as agree. None if there are too many to try.

    `options` holds, for each thing, what it could be. `fit` gives None for matches that cannot all be true.
    """
    cameras = [Pose.stack([match.venue_from_camera for match in own]) for own in options if own]
    options = [own for own in options if own]
    groups = [_gathered(anchor, options, cameras) for own in options for anchor in own]
    tried = 0
    for size in range(len(options), 0, -1):
        fixes: list[Fix] = []
        for matches in _subsets(groups, size):
            if any(_same(fix, matches) for fix in fixes):
                continue
            if (tried := tried + 1) > MOST_FITS:
                return None
            if (fix := fit(matches)) and not any(_alike(fix, other) for other in fixes):
                fixes.append(fix)
        if fixes:
            return fixes
    return []


def _gathered(anchor: Match, options: Sequence[Sequence[Match]], cameras: Sequence[Pose]) -> list[list[Match]]:
    """For each thing, the matches that put the camera about where the anchor does: one for each landmark."""
    place, group = anchor.venue_from_camera, []
    reach = NEAR_SHIFT * np.linalg.norm(anchor.middle - place.translation)
    for own, poses in zip(options, cameras, strict=True):
        if own[0].seen is anchor.seen:
            group.append([anchor])
            continue
        further = NEAR_SHIFT * np.linalg.norm(own[0].middle - own[0].venue_from_camera.translation)
        turns = rotation_angle(poses.rotation, place.rotation) / NEAR_TURN
        shifts = np.linalg.norm(poses.translation - place.translation, axis=1) / (reach + further)
        misses = np.maximum(turns, shifts)
        best = {own[index].index: own[index] for index in np.argsort(-turns - shifts) if misses[index] < 1}
        group.append(list(best.values()))
    return group


def _subsets(groups: Sequence[list[list[Match]]], size: int) -> Iterator[tuple[Match, ...]]:
    """Each once. No landmark is seen twice in one."""
    given = set()
    for group in groups:
        for things in combinations(group, size):
            for matches in product(*things):
                if matches not in given and len({match.index for match in matches}) == size:
                    given.add(matches)
                    yield matches


def _same(fix: Fix, matches: Sequence[Match]) -> bool:
    """Whether they are the fix's own matches but for a small turn about an axis, which its fit has taken up."""
    return len(matches) > 1 and all(
        (own.seen, own.index) == (other.seen, other.index)
        and rotation_angle(own.twin.rotation, other.twin.rotation) < 2 * NEAR_TURN * bool(own.axes) + 1e-6
        for own, other in zip(fix.matches, matches, strict=True)
    )


def _alike(fix: Fix, other: Fix) -> bool:
    """Whether both take the same things for landmarks in the same places, as when one was entered twice."""
    return all(
        own.seen is theirs.seen and np.allclose(own.venue_from_seen.matrix, theirs.venue_from_seen.matrix, 0, 1e-3)
        for own, theirs in zip(fix.matches, other.matches, strict=True)
    )
