"""The part of a photo that the segmenter looks at."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.pyramid import rescaled

MARGIN = 0.3
SMALLEST_SIDE = 256
"""A small object gets a cleaner mask from more surroundings than from more magnification."""
LOOSEST_SHARE = 1.12
"""How much wider than its own a crop that a box shares may be."""


class Crop(NamedTuple):
    """Whole pixels, all inside the photo."""

    left: int
    top: int
    width: int
    height: int

    @staticmethod
    def around(points: Floats, width: int, height: int, margin: float = MARGIN) -> "Crop":
        """A square with a margin around points (n, 2), moved into a photo of that size and cut to it if need be."""
        low, high = points.min(0), points.max(0)
        side = max(round(float((high - low).max()) * (1 + 2 * margin)), SMALLEST_SIDE)
        size = np.minimum(side, [width, height])
        corner = np.clip(np.round((low + high - size + 1) / 2), 0, [width, height] - size)
        return Crop(int(corner[0]), int(corner[1]), int(size[0]), int(size[1]))

    @staticmethod
    def shared(boxes: Sequence[Box], width: int, height: int) -> list["Crop"]:
        """One for each box. Neighbours share a crop that is hardly larger than their own, and so its embedding."""
        own = [Crop.around(box.corners, width, height) for box in boxes]
        padded = [box.centre + (box.corners - box.centre) * (1 + MARGIN) for box in boxes]
        groups = [[index] for index in range(len(boxes))]

        def side(group: list[int]) -> float:
            return float(np.ptp(np.vstack([padded[index] for index in group]), axis=0).max())

        while joinable := [
            (side(first + second), first, second)
            for first, second in combinations(groups, 2)
            if side(first + second) <= LOOSEST_SHARE * min(max(own[index][2:]) for index in first + second)
        ]:
            _, first, second = min(joinable)
            groups = [group for group in groups if group not in (first, second)] + [first + second]
        for group in (group for group in groups if len(group) > 1):
            crop = Crop.around(np.vstack([padded[index] for index in group]), width, height, 0)
            own = [crop if index in group else each for index, each in enumerate(own)]
        return own

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def holds(self, points: Floats) -> bool:
        return bool((np.abs(self.to_square(points, 1)) <= 0.5).all())

    def to_square(self, points: Floats, side: int) -> Floats:
        """Photo pixels (..., 2) as pixels of the crop resized to `side` by `side`."""
        return rescaled(points - self[:2], side / np.array(self[2:]))

    def from_square(self, points: Floats, side: int) -> Floats:
        return rescaled(points, np.array(self[2:]) / side) + self[:2]
