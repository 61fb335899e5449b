"""Following an object through its footage in 2D, and choosing the frames that a scan is made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.flow import flow_both_ways
from studio.geometry.pyramid import at_most
from studio.runtime.errors import StudioError
from studio.scanning.features import find_features, match

MARGIN = 0.1
"""By which a tracked box is widened."""
WORKING_SIDE = 640
CORNERS, FEWEST = 200, 8
CHANGED, KEPT = 0.035, 0.45
"""A new keyframe is due when the corners have moved against each other by this share of their spread, or when only
this share of them is left."""
MANY_KEYFRAMES = 60
"""From about this many on, they are taken ever more sparingly."""
FAST, SLOW = 3.0, 0.7
"""In pixels a frame."""
LOOK_AGAIN = 4
"""Frames between two searches for an object that flow has lost."""

Outliner = Callable[[Pixels, Box], Mask | None]
"""The pixels of the object that was in the first box, if it is near this one."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    """The object in one frame."""

    frame: int
    pixels: Pixels
    camera: Camera
    box: Box
    """With the margin."""
    mask: Mask | None
    """Known in keyframes only."""


def follow(frames: Iterable[tuple[Pixels, Camera]], box: Box, outline: Outliner, *, video: bool) -> Iterator[Glimpse]:
    """From the `box` in the first frame. Frames in which the object is lost are left out."""
    key: _Key | None = None
    keys, lost, pending = 0, 0, None
    for index, (pixels, camera) in enumerate(frames):
        small, scale = at_most(pixels, WORKING_SIDE)
        grey, due = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), True
        if key is not None:
            if video and lost % LOOK_AGAIN:
                lost += 1
                continue
            hull = None if lost else key.advance(grey)
            due = hull is None or key.due(CHANGED * ((1 if video else 0.5) + (keys / MANY_KEYFRAMES) ** 2))
            box = _within((key.find(grey) if hull is None else hull) / scale, camera)
        if not due:
            yield (pending := Glimpse(index, pixels, camera, _widened(box, camera), None))
        elif (mask := outline(pixels, box)) is not None:
            shrunk = cv2.resize(mask.view(np.uint8), grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
            key, keys, lost, pending = _Key(grey, shrunk, key.speed if key else 0), keys + 1, 0, None
            yield Glimpse(index, pixels, camera, _widened(Box.around(mask), camera), mask)
        elif key is None:
            raise StudioError("Nothing was found in the box. Draw it closely around the object in the first frame.")
        else:
            lost, pending = lost + 1, None
    if key and pending and key.change > CHANGED / 3 and (mask := outline(pending.pixels, pending.box)) is not None:
        yield replace(pending, mask=mask)


def _widened(box: Box, camera: Camera) -> Box:
    return _within(box.centre + (box.corners - box.centre) * (1 + MARGIN), camera)


def _within(points: Floats, camera: Camera) -> Box:
    low, high = np.clip([points.min(0), points.max(0)], -0.5, [camera.width - 0.5, camera.height - 0.5]).tolist()
    return Box(low[0], low[1], high[0] - low[0], high[1] - low[1])


class _Key:
    """The latest keyframe, and where its corners have gone since. Lengths are in the small copies' pixels."""

    def __init__(self, grey: Pixels, mask: Pixels, speed: float) -> None:
        self._grey, self._latest, self._mask, self._blurred = grey, grey, mask, speed > FAST
        self._hull = cv2.convexHull(cv2.findNonZero(mask)).reshape(-1, 2) * 1.0 if mask.any() else np.zeros((1, 2))
        size, depths = np.sqrt(mask.sum()), cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        inner = (depths > min(size / 30, depths.max() / 2)).view(np.uint8)
        corners = cv2.goodFeaturesToTrack(grey, CORNERS, 0.02, max(size / CORNERS**0.5 / 2, 3), mask=inner)
        self._starts = self._now = np.zeros((0, 2)) if corners is None else corners.reshape(-1, 2).astype(float)
        self._count, self._expected, self.change, self.speed = len(self._starts), self._hull, 0.0, speed

    def due(self, enough: float) -> bool:
        """Whether the next keyframe is. One that was taken in fast motion is followed by a sharp one."""
        return self.change > enough or len(self._now) < KEPT * self._count or (self._blurred and self.speed < SLOW)

    def advance(self, grey: Pixels) -> Floats | None:
        """The object's outline (n, 2) in the next frame."""
        if grey.shape != self._latest.shape or len(self._now) < FEWEST:
            return None
        found, kept = flow_both_ways(self._latest, grey, self._now, 13)
        if kept.sum() < max(FEWEST, 0.3 * len(kept)):
            return None
        self.speed = float(np.median(np.linalg.norm(found - self._now, axis=1)[kept]))
        self._starts, self._now, self._latest = self._starts[kept], found[kept], grey
        before, after = ((each - each.mean(0)) @ [1, 1j] for each in (self._starts, self._now))
        turn = np.vdot(before, after) / np.vdot(before, before)
        self.change = np.median(np.abs(after - turn * before)) / (np.abs(after).mean() + 1e-9)
        self.change += abs(np.log(abs(turn) + 1e-9)) / 8
        return self._expected if self._move(self._starts, self._now) else None

    def find(self, grey: Pixels) -> Floats:
        """Likewise in a frame that may look quite different. If nothing matches, it is where it last was."""
        own, others = (
            find_features(cv2.pyrDown(picture), 600, mask)
            for picture, mask in ((self._grey, self._mask[::2, ::2] > 0), (grey, None))
        )
        pairs = match(own.descriptors, others.descriptors, 0.8)
        self._move(2 * own.pixels[pairs[:, 0]], 2 * others.pixels[pairs[:, 1]])
        return self._expected

    def _move(self, before: Floats, after: Floats) -> bool:
        if len(before) < FEWEST:
            return False
        tolerance = 0.04 * np.ptp(self._hull, axis=0).max() + 1
        motion, agree = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=tolerance)
        if sound := motion is not None and agree.sum() >= FEWEST and 0.1 < np.linalg.det(motion[:, :2]) < 10:
            self._expected = self._hull @ motion[:, :2].T + motion[:, 2]
        return bool(sound)
