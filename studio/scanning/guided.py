"""Guided matching: a map's points, looked for near where a pose puts them, and the pose that they give."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from studio.alignment.optimiser import minimise
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, Indices, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.cuboid import corners_between
from studio.geometry.flow import flow, likeness, local_contrast
from studio.geometry.planes import other_tilt
from studio.geometry.pose import Pose, camera_centre, rotation_angle
from studio.geometry.pyramid import Pyramid
from studio.scanning.maps import ObjectMap
from studio.scanning.views import Lookout

FEWEST_MATCHES = 15
PLENTY = 50
"""With this many matches, no further keyframe is asked."""
KEYFRAMES, POINTS = 3, 120
SIDE, ZOOM, MARGIN = 256, 1.5, 12
WINDOW, LIKENESS = 11, 0.7
HUBER, GATES = 1.0, (3.0, 1.8)
"""In the view's pixels: where the cost turns linear, and how far from the pose a match may be in each round."""
FARTHEST_TURN = np.radians(50)
"""Between a keyframe's line of sight and the frame's."""
LEAST_SHARE = 0.15
"""Of the points that were looked for. Fewer can agree by chance."""
OTHER_TILT = np.radians(15)
"""A pose so far from another is a second answer."""


@dataclass(frozen=True, eq=False)
class Fix:
    camera_from_object: Pose
    points: Indices
    pixels: Floats
    """In the frame."""
    sigma: float
    """In the frame's pixels."""

    @property
    def worth(self) -> float:
        return len(self.points) / self.sigma


class Guide:
    """A map, made ready for matching."""

    def __init__(self, mapped: ObjectMap) -> None:
        self.map, self._greys = mapped, dict[int, tuple[Pyramid, Indices]]()

    def fix(self, frame: Pyramid, camera: Camera, expected: Pose) -> Fix | None:
        """The pose near `expected` that the grey frame shows."""
        mapped, hull = self.map, expected.apply(self._hull)
        if hull[:, 2].min() <= 0 or not camera.sees(hull).any():
            return None
        lookout = Lookout.at(hull, camera, SIDE, ZOOM, MARGIN)
        seen = local_contrast(lookout.picture(frame) / np.float32(255))
        start = lookout.view_from_camera @ expected
        points, pixels, sought, fitted = np.zeros(0, int), np.zeros((0, 2)), 0, None
        for index in self._nearest(expected):
            own, found, tried = self._match(index, lookout, seen, fitted[0] if fitted else start)
            fresh = ~np.isin(own, points)
            points, pixels = np.hstack([points, own[fresh]]), np.vstack([pixels, found[fresh]])
            sought = max(sought, tried)
            if fitted := _fit(mapped.points[points], pixels, lookout.camera, start, mapped.centre):
                points, pixels = points[fitted[1]], pixels[fitted[1]]
                if len(points) >= PLENTY:
                    break
        if fitted is None or len(points) < max(FEWEST_MATCHES, LEAST_SHARE * sought):
            return None
        return Fix(
            lookout.view_from_camera.inverse() @ fitted[0], points, lookout.in_frame(pixels), fitted[2] / lookout.zoom
        )

    def twin(self, frame: Pyramid, camera: Camera, fix: Fix) -> Fix | None:
        """Matches on one flat face also fit the opposite tilt. This is what the frame shows near that pose.

        It is matched anew, since the fix's own matches were chosen for agreeing with it.
        """
        pose = fix.camera_from_object
        turned = other_tilt(pose, self.map.points[fix.points], OTHER_TILT)
        twin = turned and self.fix(frame, camera, turned)
        twin = twin and self.fix(frame, camera, twin.camera_from_object)
        return twin if twin and rotation_angle(twin.camera_from_object.rotation, pose.rotation) > OTHER_TILT else None

    def pose_from(self, points: Indices, pixels: Floats, camera: Camera, near: Pose) -> Pose:
        """The pose near another that puts these points at these pixels."""
        cue = PairCue(self.map.points[points], camera.rays(pixels), HUBER / camera.fx, huber=True)
        return minimise([cue], Placement(near[None], self.map.centre), steps=4)[0].camera_from_object[0]

    @cached_property
    def _hull(self) -> Floats:
        """Some of the outermost points."""
        ways = np.vstack([np.eye(3), -np.eye(3), corners_between(np.outer([-1, 1], np.ones(3)))])
        return self.map.points[(self.map.points @ ways.T).argmax(0)]

    def _nearest(self, camera_from_object: Pose) -> Indices:
        """Keyframes by line of sight and distance. One with few points, such as a blurred one, counts as farther."""
        sights, sight = self.map.viewpoints - self.map.centre, camera_centre(camera_from_object) - self.map.centre
        turns = np.arccos((normalised(sights) @ normalised(sight)).clip(-1, 1))
        sizes = np.array([len(each.points) for each in self.map.keyframes])
        costs = (
            turns
            + 0.15 * np.abs(np.log(np.linalg.norm(sights, axis=1) / np.linalg.norm(sight)))
            - 0.15 * np.log(sizes + 1)
        )
        order = np.argsort(costs)
        return order[(turns[order] < FARTHEST_TURN) & (sizes[order] >= 6)][:KEYFRAMES]

    def _match(self, index: int, lookout: Lookout, seen: Pixels, view_from_object: Pose) -> tuple[Indices, Floats, int]:
        """Points of a keyframe, where the view shows them, and how many were looked for."""
        keyframe, (grey, chosen) = self.map.keyframes[index], self._prepared(index)
        points = view_from_object.apply(self.map.points[keyframe.points[chosen]])
        expected, sources = lookout.camera.project(points), keyframe.pixels[chosen]
        # The keyframe is warped so that its patches look as they should in the view.
        back = np.linalg.lstsq(np.column_stack([expected, np.ones(len(chosen))]), sources)[0].T
        stretches = np.linalg.svd(back[:, :2])[1]
        shown = lookout.source.sees(lookout.view_from_camera.inverse().apply(points))
        if stretches[1] < 0.3 * stretches[0] or np.linalg.det(back[:, :2]) <= 0 or not shown.any():
            return chosen[:0], sources[:0], 0
        remembered = local_contrast(grey.view(back, len(seen), 1.3 * stretches[1]))
        here = (sources[shown] - back[:, 2]) @ np.linalg.inv(back[:, :2]).T
        found = flow(remembered, seen, here, WINDOW, 1, expected[shown])
        alike = likeness(remembered, here, seen, found, WINDOW) > LIKENESS
        return keyframe.points[chosen][shown][alike], found[alike], int(shown.sum())

    def _prepared(self, index: int) -> tuple[Pyramid, Indices]:
        """A keyframe in grey, and those of its points that flow follows best, spread out."""
        if index not in self._greys:
            keyframe = self.map.keyframes[index]
            grey = cv2.cvtColor(keyframe.picture, cv2.COLOR_RGB2GRAY)
            columns, rows = keyframe.pixels.round().astype(int).clip(0, len(grey) - 1).T
            order = np.argsort(-cv2.cornerMinEigenVal(grey, len(grey) // 32 | 3)[rows, columns])
            cells = (keyframe.pixels[order] * 40 // len(grey)) @ [1, 64]
            self._greys[index] = Pyramid(grey), order[np.sort(np.unique(cells, return_index=True)[1])[:POINTS]]
        return self._greys[index]


def _fit(
    points: Floats, pixels: Floats, camera: Camera, start: Pose, pivot: Floats
) -> tuple[Pose, Indices, float] | None:
    """The pose, the matches that agree with it, and their standard deviation in pixels."""
    kept, placement, rays = np.arange(len(points)), Placement(start[None], pivot), camera.rays(pixels)
    for gate in GATES:
        if len(kept) < FEWEST_MATCHES // 2:
            return None
        cue = PairCue(points[kept], rays[kept], HUBER / camera.fx, huber=True)
        placement, _ = minimise([cue], placement, steps=4, enough=0.02)
        misses = np.linalg.norm(camera.project(placement.camera_from_object[0].apply(points)) - pixels, axis=1)
        kept = np.flatnonzero(misses < gate)
    if len(kept) < FEWEST_MATCHES // 2:
        return None
    return placement.camera_from_object[0], kept, float(np.sqrt((misses[kept] ** 2).mean() / 2))
