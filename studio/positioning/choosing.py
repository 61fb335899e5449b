"""Which landmark is each thing that was seen? The reading that explains most of them wins, if it has no rival."""

from collections.abc import Callable, Sequence
from itertools import combinations, product

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, rotation_angle
from studio.positioning.joining import Fix, Match

NEAR_TURN, NEAR_SHIFT = np.radians(20), 0.5
"""Two matches are worth a joint fit if their cameras agree within this angle and this share of the distances."""
MOST_FITS = 24
"""With more readings than this to tell apart, the photo is ambiguous."""
SAME_PLACE, FAR_WORSE = 2.0, 7.0
"""In standard deviations; and in cost, for odds of a thousand to one."""

Group = list[list[tuple[float, Match]]]
"""For each thing, the matches that roughly agree with one anchor, and how far each is from it."""


def readings(options: Sequence[Sequence[Match]], fit: Callable[[Sequence[Match]], Fix | None]) -> list[Fix] | None:
    """The different fixes from as many of the things as agree. None if there are too many to try.

    `options` holds, for each thing, what it could be. `fit` gives None for matches that cannot all be true.
    """
    cameras = [Pose.stack([match.venue_from_camera for match in own]) for own in options]
    groups = [_gathered(anchor, options, cameras) for own in options for anchor in own]
    tried = 0
    for size in range(len(options), 0, -1):
        subsets, fixes = _subsets(groups, size), list[Fix]()
        if (tried := tried + len(subsets)) > MOST_FITS:
            return None
        for matches in subsets:
            if fix := fit(matches):
                fixes.append(fix)
        if fixes:
            return _distinct(fixes)
    return []


def _gathered(anchor: Match, options: Sequence[Sequence[Match]], cameras: Sequence[Pose]) -> Group:
    place, group = anchor.venue_from_camera, Group()
    for own, poses in zip(options, cameras, strict=True):
        if anchor in own:
            group.append([(0.0, anchor)])
            continue
        reach = NEAR_SHIFT * sum(np.linalg.norm(_to_camera(match)) for match in (anchor, own[0]))
        turns = rotation_angle(poses.rotation, place.rotation) / NEAR_TURN
        misses = np.hypot(turns, np.linalg.norm(poses.translation - place.translation, axis=1) / reach)
        near = [(float(misses[index]), own[index]) for index in np.argsort(-misses) if misses[index] < 1]
        # Of one landmark's twins, the last and so the nearest stays.
        group.append(list({match.index: (miss, match) for miss, match in near}.values()))
    return group


def _subsets(groups: Sequence[Group], size: int) -> list[tuple[Match, ...]]:
    """No landmark is in one twice. Of those that differ only by free turns, which a fit takes up, the nearest."""
    every = [pairs for group in groups for things in combinations(group, size) for pairs in product(*things)]
    subsets = {}
    for pairs in sorted(every, key=lambda pairs: -sum(miss for miss, _ in pairs)):
        matches = tuple(match for _, match in pairs)
        if len({match.index for match in matches}) == size:
            subsets[tuple((match.seen, match.index, match.flip) for match in matches)] = matches
    return list(subsets.values())


def _to_camera(match: Match) -> Floats:
    return match.venue_from_camera.translation - match.middle


def _distinct(fixes: Sequence[Fix]) -> list[Fix]:
    kept: list[Fix] = []
    for fix in sorted(fixes, key=lambda fix: fix.left.cost[0]):
        if not any(_alike(fix, other) or _outdone(fix, other) for other in kept):
            kept.append(fix)
    return kept


def _outdone(fix: Fix, better: Fix) -> bool:
    """Whether they differ only in mirrored twins, and `better` fits far better or has much the same place."""
    pairs = list(zip(fix.matches, better.matches, strict=True))
    if not all(own is theirs or own.seen is theirs.seen.twin or own.seen.twin is theirs.seen for own, theirs in pairs):
        return False
    gap = fix.venue_from_camera.translation - better.venue_from_camera.translation
    same_place = gap @ np.linalg.solve(better.covariance, gap) < SAME_PLACE**2
    return bool(same_place or fix.left.cost[0] > better.left.cost[0] + FAR_WORSE)


def _alike(fix: Fix, other: Fix) -> bool:
    """Whether both take the same things for landmarks in the same places, as when one was entered twice."""
    return all(
        own.seen is theirs.seen and np.allclose(own.venue_from_seen.matrix, theirs.venue_from_seen.matrix, 0, 1e-3)
        for own, theirs in zip(fix.matches, other.matches, strict=True)
    )
