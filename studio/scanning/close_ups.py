"""The object in each keyframe, its features, and their matches from one keyframe to another."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeAlias

import cv2
import numpy as np

from studio.geometry.arrays import Indices, Mask, Pixels
from studio.geometry.pyramid import Pyramid, at_most
from studio.scanning.features import Features, features_within, find_features, match
from studio.scanning.following import Glimpse
from studio.scanning.views import WIDEST, Lookout

SIDE, ZOOM = 448, 2.0
"""A close-up's largest side in pixels, and how far it may magnify the frame."""
FEATURES, FAINTEST = 800, 0.003
SURROUNDINGS_SIDE = 800
NEIGHBOURS, LOOPS = (1, 2, 4), 2
"""Each close-up is matched with those so many places on, and with this many others that look most like it."""
SKETCH = 100
"""The features by which two close-ups are found alike."""
FEWEST_MATCHES = 12
EPIPOLAR = 1.5
"""The tolerance, in a close-up's pixels."""

Matches: TypeAlias = dict[tuple[int, int], Indices]
"""For pairs of close-ups, the features (n, 2) that fit one motion."""


@dataclass(frozen=True, eq=False)
class CloseUp:
    frame: int
    lookout: Lookout
    picture: Pixels
    mask: Mask
    features: Features
    surroundings: tuple[Pixels, Mask]
    """A small grey copy of the frame, and where that is not the object."""


def close_up(glimpse: Glimpse, mask: Mask) -> CloseUp:
    lookout = Lookout.at(glimpse.camera.directions(glimpse.box.border), glimpse.camera, SIDE, ZOOM, 0)
    # Beyond the frame a view repeats the frame's border, which is therefore not the object.
    bordered = cv2.copyMakeBorder(mask[1:-1, 1:-1] * np.uint8(255), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    picture, inside = lookout.picture(Pyramid(glimpse.pixels)), lookout.picture(Pyramid(bordered)) > 127
    features = find_features(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 2 * FEATURES, inside, FAINTEST)
    small, own = (at_most(each, SURROUNDINGS_SIDE)[0] for each in (glimpse.pixels, bordered))
    surroundings = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.dilate(own, np.ones((9, 9))) == 0
    return CloseUp(glimpse.frame, lookout, picture, inside, features[np.arange(len(features)) < FEATURES], surroundings)


def of_surroundings(own: CloseUp) -> CloseUp:
    """With the features around the object in place of its own. Most lie beyond the picture."""
    (grey, free), lookout = own.surroundings, own.lookout
    found = features_within(grey, free, FEATURES, lookout.source.width / grey.shape[1])
    found = found[lookout.view_from_camera.apply(lookout.source.directions(found.pixels))[:, 2] > np.cos(WIDEST)]
    return replace(own, features=Features(lookout.in_view(found.pixels), found.descriptors))


def match_close_ups(close_ups: Sequence[CloseUp]) -> Matches:
    """Pairs that are far apart in time close the loop."""
    total = len(close_ups)
    pairs = {(first, first + gap) for gap in NEIGHBOURS for first in range(total - gap)}
    sketches = np.zeros((total, SKETCH, 128), np.float32)
    for sketch, each in zip(sketches, close_ups, strict=True):
        sketch[: len(each.features)] = each.features.descriptors[:SKETCH]
    for first, own in enumerate(sketches):
        alike = ((sketches.reshape(-1, 128) @ own.T).reshape(total, SKETCH, SKETCH).max(1) ** 20).sum(1)
        others = [int(each) for each in np.argsort(-alike) if abs(each - first) > NEIGHBOURS[-1]]
        pairs |= {(min(first, other), max(first, other)) for other in others[:LOOPS]}
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        found = pool.map(lambda pair: _agreeing(close_ups[pair[0]], close_ups[pair[1]]), sorted(pairs))
    return {pair: each for pair, each in zip(sorted(pairs), found, strict=True) if len(each) >= FEWEST_MATCHES}


def _agreeing(first: CloseUp, second: CloseUp) -> Indices:
    pairs = match(first.features.descriptors, second.features.descriptors, 0.85)
    if len(pairs) < FEWEST_MATCHES:
        return pairs[:0]
    rays = [
        each.lookout.camera.rays(each.features.pixels[own])[:, :2].copy()
        for each, own in zip((first, second), pairs.T, strict=True)
    ]
    tolerance = EPIPOLAR / min(first.lookout.camera.fx, second.lookout.camera.fx)
    try:
        _, agree = cv2.findEssentialMat(*rays, np.eye(3), cv2.RANSAC, 0.99, tolerance, 100)
    except cv2.error:
        # Its solver gives up on points that have not moved at all.
        return pairs[:0]
    return pairs[:0] if agree is None or agree.mean() < 0.35 else pairs[agree.ravel() > 0]
