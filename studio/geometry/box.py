"""Rectangles in a photo."""

from typing import NamedTuple

import numpy as np

from studio.geometry.arrays import Floats, Mask


class Box(NamedTuple):
    """A rectangle in pixel coordinates: its top-left corner and its size."""

    x: float
    y: float
    width: float
    height: float

    @staticmethod
    def around(mask: Mask) -> "Box":
        """The outer edges of the true pixels. The mask must not be empty."""
        columns, rows = np.flatnonzero(mask.any(0)), np.flatnonzero(mask.any(1))
        left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])
        return Box(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1)

    @property
    def centre(self) -> Floats:
        return np.array([self.x + self.width / 2, self.y + self.height / 2])

    @property
    def border(self) -> Floats:
        """Points (n, 2) along all four sides. Through a lens, these may reach farther out than the corners."""
        shares = np.stack(np.meshgrid(*[np.linspace(0, 1, 17)] * 2), axis=-1)
        return shares[(shares % 1 == 0).any(-1)] * [self.width, self.height] + [self.x, self.y]

    @property
    def corners(self) -> Floats:
        """(4, 2), clockwise from the top left."""
        return np.array([self.x, self.y]) + np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * [self.width, self.height]
