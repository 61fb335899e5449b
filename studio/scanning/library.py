"""Recognition among many maps: visual words, an inverted index over keyframes, and relocalisation to confirm."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pnp import consensus_pose
from studio.geometry.pyramid import Pyramid
from studio.scanning.features import Features, from_bytes, match
from studio.scanning.guided import Fix, Guide
from studio.scanning.maps import ObjectMap
from studio.scanning.words import Index

LEAST_SCORE = 2.5
ATTEMPTS = 6
"""Candidates that may fail in one frame."""
TELLS_TILT = 1.15
"""A flat face has no pose unless one of its two tilts is worth so many times the other."""
REGION_SIDES = 0.22, 0.4, 0.7, 1.0
"""As shares of the frame's longer side."""


class Library:
    def __init__(self, maps: Mapping[str, ObjectMap]) -> None:
        self.guides = {name: Guide(mapped) for name, mapped in maps.items()}
        self._keyframes = [(name, index) for name, mapped in maps.items() for index in range(len(mapped.keyframes))]
        self._index = Index([keyframe.descriptors for mapped in maps.values() for keyframe in mapped.keyframes])

    def recognise(
        self, frame: Pyramid, camera: Camera, features: Features, wanted: Collection[str], taken: Sequence[Fix] = ()
    ) -> dict[str, Fix]:
        """The `wanted` objects that a grey frame with these features shows, but not where others have been `taken`."""
        found: dict[str, Fix] = {}
        failures = 0
        for name, index, region in self._candidates(features, wanted):
            others = [*taken, *(fix for other, fix in found.items() if other != name)]
            if name in found or any(_covered(features.pixels[region], each) > 0.6 for each in taken):
                continue
            fix = self._relocalise(name, index, frame, camera, features[region])
            rivals = [each for each in others if fix and same_place(fix, each)]
            if fix and all(each not in taken and fix.worth > each.worth for each in rivals):
                found = {other: each for other, each in found.items() if each not in rivals} | {name: fix}
            elif (failures := failures + 1) >= ATTEMPTS:
                break
        return found

    def _candidates(self, features: Features, wanted: Collection[str]) -> Iterator[tuple[str, int, Indices]]:
        """A map, its keyframe, and the features of the region that looks like it; each map's best come first."""
        asked, keyframes, weights = self._index.votes(features.descriptors)
        if not len(asked):
            return
        low, extent = features.pixels.min(0), np.ptp(features.pixels, axis=0).max() + 1
        regions = [
            (np.array([x, y]) * extent + low, side * extent)
            for side in REGION_SIDES
            for x in np.arange(0, 1 - side / 2, side / 2)
            for y in np.arange(0, 1 - side / 2, side / 2)
        ]
        holds = np.stack(
            [((features.pixels >= corner) & (features.pixels < corner + side)).all(1) for corner, side in regions]
        )
        voted, columns = np.unique(keyframes, return_inverse=True)
        votes = np.zeros((len(features), len(voted)), np.float32)
        votes[asked, columns] = weights
        # Clutter votes too, in proportion to its features.
        scores = holds.astype(np.float32) @ votes - holds.sum(1, keepdims=True) * np.median(votes.mean(0))
        scores /= (1 + holds.sum(1, keepdims=True) / 500) ** 0.5
        ranked, turns = [], dict.fromkeys(wanted, 0)
        for column in np.argsort(-scores.max(0)):
            (name, index), region = self._keyframes[voted[column]], scores[:, column].argmax()
            if scores[region, column] < LEAST_SCORE:
                break
            if name in turns and turns[name] < 3:
                ranked.append((-scores[region, column] / 2 ** turns[name], name, index, region))
                turns[name] += 1
        for _, name, index, region in sorted(ranked):
            yield name, index, np.flatnonzero(holds[region])

    def _relocalise(self, name: str, index: int, frame: Pyramid, camera: Camera, features: Features) -> Fix | None:
        guide = self.guides[name]
        viewpoints, chosen = guide.map.viewpoints, dict[int, int]()
        for near in np.argsort(np.linalg.norm(viewpoints - viewpoints[index], axis=1))[2::-1]:
            keyframe = guide.map.keyframes[near]
            pairs = match(from_bytes(keyframe.descriptors), features.descriptors, 0.85)
            chosen.update(zip(keyframe.points[pairs[:, 0]].tolist(), pairs[:, 1].tolist(), strict=True))
        pose = consensus_pose(guide.map.points[list(chosen)], features.pixels[list(chosen.values())], camera)
        fix = None if pose is None else guide.fix(frame, camera, pose)
        fix = fix and guide.fix(frame, camera, fix.camera_from_object)
        if fix is None or (twin := guide.twin(frame, camera, fix)) is None:
            return fix
        worse, better = sorted((fix, twin), key=lambda each: each.worth)
        return better if better.worth > TELLS_TILT * worse.worth else None


def same_place(first: Fix, second: Fix) -> bool:
    """Whether two maps claim the same part of a frame, as two scans of one object would."""
    return min(_covered(first.pixels, second), _covered(second.pixels, first)) > 0.4


def _covered(pixels: Floats, fix: Fix) -> float:
    """The share of the pixels that lie in the box of its matches."""
    return float(((pixels >= fix.pixels.min(0)) & (pixels <= fix.pixels.max(0))).all(1).mean())
