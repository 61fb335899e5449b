"""The part of a photo that the segmenter looks at."""

from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats

MARGIN = 0.3
SMALLEST_SIDE = 256
"""A small object gets a cleaner mask from more surroundings than from more magnification."""


class Crop(NamedTuple):
    """Whole pixels, all inside the photo."""

    left: int
    top: int
    width: int
    height: int

    @staticmethod
    def around(points: Floats, width: int, height: int) -> "Crop":
        """A square with a margin around points (n, 2), moved into a photo of that size and cut to it if need be."""
        low, high = points.min(0), points.max(0)
        side = max(round(float((high - low).max()) * (1 + 2 * MARGIN)), SMALLEST_SIDE)
        size = np.minimum(side, [width, height])
        corner = np.clip(np.round((low + high - size + 1) / 2), 0, [width, height] - size)
        return Crop(int(corner[0]), int(corner[1]), int(size[0]), int(size[1]))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def holds(self, points: Floats) -> bool:
        return bool((np.abs(self.to_square(points, 1)) <= 0.5).all())

    def to_square(self, points: Floats, side: int) -> Floats:
        """Photo pixels (..., 2) as pixels of the crop resized to `side` by `side`."""
        return (points - [self.left, self.top] + 0.5) * side / [self.width, self.height] - 0.5

    def from_square(self, points: Floats, side: int) -> Floats:
        return (points + 0.5) * [self.width, self.height] / side - 0.5 + [self.left, self.top]
