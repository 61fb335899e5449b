"""Photos and their pixel coordinates at other scales, without aliasing."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels


class Pyramid:
    """A photo, and its halvings as they are asked for."""

    def __init__(self, photo: Pixels) -> None:
        self._levels = [photo]

    def __getitem__(self, level: int) -> Pixels:
        while level >= len(self._levels):
            finer = self._levels[-1]
            bottom, right = len(finer) % 2, finer.shape[1] % 2
            even = cv2.copyMakeBorder(finer, 0, bottom, 0, right, cv2.BORDER_REPLICATE) if bottom or right else finer
            self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[level]

    def drawn(self, pixels: Floats, spacing: float) -> Pixels:
        """The photo at its pixels (rows, columns, 2), without detail finer than `spacing`."""
        level = level_for(spacing)
        places = np.asarray(rescaled(pixels, 0.5**level) if level else pixels, np.float32)
        return cv2.remap(self[level], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def at(self, pixels: Floats, spacing: float) -> Floats:
        """Likewise, from 0 to 1."""
        return self.drawn(pixels, spacing) / np.float32(255)

    def view(self, pixels_from_view: Floats, side: int, spacing: float) -> Floats:
        """Likewise for a square picture whose pixels the matrix (2, 3) takes to the photo's."""
        level = level_for(spacing)
        to_edge = np.array([0, 0, 0.5])
        matrix = (pixels_from_view + to_edge) / 2**level - to_edge
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self[level], matrix, (side, side), None, flags, cv2.BORDER_REPLICATE) / np.float32(255)


def level_for(spacing: float) -> int:
    """The smallest halving whose pixels span at most `spacing` of the photo's, or else the photo itself."""
    return int(max(spacing, 1)).bit_length() - 1


def rescaled(pixels: Floats | Indices, scale: Floats | float) -> Floats:
    """Where pixel coordinates go when their picture is scaled. A halving has the scale 0.5 ** level."""
    return (pixels + 0.5) * scale - 0.5


def at_most(picture: Pixels, side: int) -> tuple[Pixels, float]:
    """The picture reduced to `side` pixels along its longer side if it is larger, and the scale of that."""
    scale = min(side / max(picture.shape[:2]), 1)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), scale
