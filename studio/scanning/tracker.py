"""Mapped objects, followed from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.flow import flow
from studio.geometry.pose import Pose
from studio.geometry.pyramid import Pyramid, at_most, level_for, rescaled
from studio.runtime.threads import serial_algebra
from studio.scanning.features import NO_FEATURES, Features, features_within
from studio.scanning.guided import Fix, Guide
from studio.scanning.library import Library, same_place
from studio.scanning.maps import Tracked

FORGET = 4.0
"""Seconds after which a lost object is no longer looked for where it was, but recognised afresh."""
RELOCALISE, RECOGNISE = 0.1, 0.7
"""Seconds between two searches around a lost object, and between two of the whole frame."""
USUAL_RATE = 30.0
FEATURES, SEARCHED_SIDE, AROUND_SIDE = 2000, 960, 256
"""A frame, and the region around a lost object, are searched at these sizes at most."""
CUT = 0.06
"""A mean change of grey by this much makes a frame a new picture, which is searched at once."""
DAMPING = 0.8
RETILT, OUTWEIGHS = 0.3, 1.5
"""Seconds between two trials of a flat face's opposite tilt, and how many times as much that must be worth."""


@dataclass
class _Trail:
    fix: Fix
    time: float
    step: Floats
    """(1, 6): its motion over the frame before, as a step of a placement."""
    lost: bool = False
    searched: float = -np.inf


class Tracker:
    """Each map is taken to be of one object."""

    def __init__(self, library: Library) -> None:
        self.library, self._trails = library, dict[str, _Trail]()
        self._time = self._searched = self._retilted = -np.inf
        self._before: Pyramid | None = None

    @serial_algebra()
    def update(self, pixels: Pixels, camera: Camera, time: float | None = None) -> list[Tracked]:
        """The objects in the next RGB frame, by name. Its `time` is in seconds; photos have none."""
        frame = Pyramid(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        self._time = now = max(self._time + 1 / USUAL_RATE, 0) if time is None else time
        self._trails = {name: trail for name, trail in self._trails.items() if now - trail.time <= FORGET}
        fixes = {name: fix for name, trail in self._trails.items() if (fix := self._follow(name, trail, frame, camera))}
        if time is None or now - self._retilted >= RETILT:
            self._retilted = now
            fixes = {name: self._best_tilt(name, fix, frame, camera) for name, fix in fixes.items()}
        wanted = self.library.guides.keys() - fixes.keys()
        missed = not fixes or bool(wanted & self._trails.keys())
        if wanted and (now - self._searched >= RECOGNISE or (missed and (time is None or self._is_cut(frame)))):
            self._searched = now
            fixes |= self.library.recognise(frame, camera, features_of(frame), wanted, list(fixes.values()))
        for name, trail in self._trails.items():
            if name not in fixes and now > self._searched and now - trail.searched >= RELOCALISE:
                trail.searched = now
                fixes |= self.library.recognise(frame, camera, _around(frame, trail.fix), {name}, list(fixes.values()))
        for name in list(fixes):
            if any(
                other != name and len(fix.points) >= len(fixes[name].points) and same_place(fix, fixes[name])
                for other, fix in fixes.items()
            ):
                del fixes[name]
                self._trails.pop(name, None)
        self._remember(fixes, frame)
        return [tracked(name, self.library.guides[name], fixes[name]) for name in sorted(fixes)]

    def _follow(self, name: str, trail: _Trail, frame: Pyramid, camera: Camera) -> Fix | None:
        guide, last = self.library.guides[name], trail.fix
        expected = (
            Placement(last.camera_from_object[None], guide.map.centre).moved(DAMPING * trail.step).camera_from_object[0]
        )
        fix = guide.fix(frame, camera, expected)
        if trail.lost or (fix and len(fix.points) > 0.6 * len(last.points)):
            return fix
        # The motion changed: flow from the frame before tells how.
        better = fix.camera_from_object if fix else self._flowed(guide, last, frame, camera)
        again = better and guide.fix(frame, camera, better)
        return again if again and (not fix or len(again.points) > len(fix.points)) else fix

    def _best_tilt(self, name: str, fix: Fix, frame: Pyramid, camera: Camera) -> Fix:
        twin = self.library.guides[name].twin(frame, camera, fix)
        if twin is None or twin.worth < OUTWEIGHS * fix.worth or len(twin.points) < len(fix.points):
            return fix
        # The jump is no motion to predict from.
        del self._trails[name]
        return twin

    def _flowed(self, guide: Guide, last: Fix, frame: Pyramid, camera: Camera) -> Pose | None:
        if self._before is None or self._before[0].shape != frame[0].shape:
            return None
        level = level_for(np.ptp(last.pixels, axis=0).max() / 150)
        before = rescaled(last.pixels, 0.5**level)
        after = flow(self._before[level], frame[level], before, 15, 3)
        motion, agree = cv2.estimateAffine2D(before, after, ransacReprojThreshold=3, maxIters=200)
        if motion is None or agree.sum() < 8 or after[agree.ravel() > 0].min() < 0:
            return None
        kept = agree.ravel() > 0
        return guide.pose_from(last.points[kept], rescaled(after[kept], 2**level), camera, last.camera_from_object)

    def _is_cut(self, frame: Pyramid) -> bool:
        if self._before is None or self._before[0].shape != frame[0].shape:
            return True
        return bool(cv2.absdiff(self._before[3], frame[3]).mean() > 255 * CUT)

    def _remember(self, fixes: dict[str, Fix], frame: Pyramid) -> None:
        for name, trail in self._trails.items():
            if name not in fixes:
                trail.lost, trail.step = True, np.zeros((1, 6))
        for name, fix in fixes.items():
            earlier, step, pivot = self._trails.get(name), np.zeros((1, 6)), self.library.guides[name].map.centre
            if earlier and not earlier.lost:
                now, before = (Placement(each.camera_from_object[None], pivot) for each in (fix, earlier.fix))
                step[:] = now.step_from(before)
            self._trails[name] = _Trail(fix, self._time, step)
        self._before = frame


def tracked(name: str, guide: Guide, fix: Fix) -> Tracked:
    return Tracked(name, fix.camera_from_object, guide.map.scaled, guide.map.points[fix.points], fix.pixels, fix.sigma)


def features_of(frame: Pyramid) -> Features:
    return _features(frame[0], np.zeros(2), SEARCHED_SIDE, FEATURES)


def _around(frame: Pyramid, fix: Fix) -> Features:
    middle, reach = fix.pixels.mean(0), max(1.2 * np.ptp(fix.pixels, axis=0).max(), 0.2 * max(frame[0].shape))
    (left, top), (right, bottom) = np.clip([middle - reach, middle + reach], 0, frame[0].shape[::-1]).astype(int)
    return _features(frame[0][top:bottom, left:right], np.array([left, top]), AROUND_SIDE, FEATURES // 3)


def _features(grey: Pixels, corner: Floats, side: int, most: int) -> Features:
    if min(grey.shape) < 16:
        return NO_FEATURES
    small, scale = at_most(grey, side)
    found = features_within(small, None, most, 1 / scale)
    return Features(found.pixels + corner, found.descriptors)
