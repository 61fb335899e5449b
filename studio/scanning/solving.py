"""The reconstruction that the object's outlines bear out, with the help of its surroundings if they stood still."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.pose import Pose, camera_centre
from studio.runtime.progress import Progress
from studio.scanning.cleaning import in_masks
from studio.scanning.close_ups import NEIGHBOURS, CloseUp, Matches, match_close_ups, of_surroundings
from studio.scanning.features import Features
from studio.scanning.reconstruction import Reconstruction, reconstruct

STARTS = 0.5, 0.25, 0.75, 0.4, 0.6, 0.1
"""Where in the footage further attempts begin."""
GOOD, SOUND = 0.85, 0.55
"""Shares of a reconstruction's points within the masks: enough to stop trying, and to be used at all."""
NARROW = np.radians(60)
"""A smaller turn leaves the object's depth in doubt, which its surroundings can settle."""
STILL = 0.08
"""If a smaller share of the frame ever changes, the surroundings have nothing to add."""
AS_MANY, AS_NEAR = 0.85, 1.35
"""The surroundings stood still if, with them, the object keeps this share of its observations and errs no more."""


def widest_turn(viewpoints: Floats, centre: Floats) -> float:
    """The widest angle between two lines of sight, in radians."""
    sights = normalised(viewpoints - centre)
    return float(np.arccos(np.clip((sights @ sights.T).min(), -1, 1)))


def solve(close_ups: Sequence[CloseUp], matches: Matches, progress: Progress) -> Reconstruction | None:
    """With only the points that are within the masks.

    While a single flat face is in view, the mapper may take a turn for its mirror image, and build on that. The
    points then leave the masks, and another start is tried.
    """
    best, share = None, 0.0
    for start in _starts(matches, len(close_ups)):
        if scene := reconstruct(close_ups, matches, progress, start):
            inside = in_masks(scene, close_ups)
            own = scene.with_points(inside)
            if inside.mean() >= SOUND and (best is None or len(own.observations) > len(best.observations)):
                best, share = own, float(inside.mean())
        if best and share >= GOOD:
            break
    if best is None:
        return None
    viewpoints = camera_centre(Pose.stack(list(best.view_from_world.values())))
    if widest_turn(viewpoints, np.median(best.points, axis=0)) > NARROW or _camera_stood_still(close_ups):
        return best
    progress.report("Matching the surroundings")
    wider = _with_surroundings(close_ups, matches, progress)
    if wider is None or len(wider.observations) < AS_MANY * len(best.observations):
        return best
    return wider if wider.misses(close_ups).mean() < AS_NEAR * best.misses(close_ups).mean() else best


def _starts(matches: Matches, total: int) -> Iterator[tuple[int, int] | None]:
    yield None
    wide = [
        pair
        for pair, found in matches.items()
        if pair[1] - pair[0] >= min(NEIGHBOURS[-1], total // 2) and len(found) > 40
    ]
    if wide:
        yield from dict.fromkeys(
            min(wide, key=lambda pair: abs(sum(pair) / 2 - share * total) + pair[1] - pair[0]) for share in STARTS
        )


def _camera_stood_still(close_ups: Sequence[CloseUp]) -> bool:
    first, *others = (each.surroundings[0] for each in close_ups)
    return all(each.shape == first.shape and (cv2.absdiff(each, first) > 12).mean() < STILL for each in others)


def _with_surroundings(close_ups: Sequence[CloseUp], matches: Matches, progress: Progress) -> Reconstruction | None:
    around, counts = list(map(of_surroundings, close_ups)), np.array([len(each.features) for each in close_ups])
    joined, matches = [], dict(matches)
    for own, other in zip(close_ups, around, strict=True):
        pixels = np.vstack([own.features.pixels, other.features.pixels])
        joined.append(replace(own, features=Features(pixels, np.zeros((len(pixels), 0)))))
    for pair, found in match_close_ups(around).items():
        matches[pair] = np.vstack([matches.get(pair, found[:0]), found + counts[list(pair)]])
    if (scene := reconstruct(joined, matches, progress)) is None:
        return None
    points, indices, features = scene.observations.T
    scene = scene.with_points(np.bincount(points, features >= counts[indices], len(scene.points)) == 0)
    return scene.with_points(in_masks(scene, close_ups))
