"""SIFT features, and matches between them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats, Indices, Mask, Pixels
from studio.geometry.pyramid import rescaled

LENGTH = 512
"""Of a descriptor that is stored as bytes."""
FARTHEST = 0.62
"""Between two unit descriptors of the same thing."""


@dataclass(frozen=True, eq=False)
class Features:
    pixels: Floats
    descriptors: Floats
    """(n, 128): RootSIFT, of unit length."""

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, index: Indices | Mask) -> "Features":
        return Features(self.pixels[index], self.descriptors[index])


NO_FEATURES = Features(np.zeros((0, 2)), np.zeros((0, 128), np.float32))


def find_features(grey: Pixels, most: int, mask: Mask | None = None, faintest: float = 0.006) -> Features:
    """The strongest ones, in that order. SIFT doubles the picture, so its finest features are about a pixel wide."""
    sift = cv2.SIFT.create(most, 3, faintest, 12, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(grey, None if mask is None else mask.view(np.uint8))
    if not len(found):
        return NO_FEATURES
    roots = np.sqrt(descriptors / np.maximum(descriptors.sum(1, keepdims=True), 1))
    return Features(cv2.KeyPoint.convert(found).astype(float), roots)[np.argsort([-each.response for each in found])]


def features_within(small: Pixels, mask: Mask | None, most: int, enlargement: float) -> Features:
    """Those of a reduced grey picture, at their pixels in the whole one."""
    found = find_features(small, most, mask)
    return Features(rescaled(found.pixels, enlargement), found.descriptors)


def as_bytes(descriptors: Floats) -> NDArray[np.uint8]:
    """As a map stores them."""
    return (descriptors * LENGTH).round().clip(0, 255).astype(np.uint8)


def from_bytes(stored: NDArray[np.uint8]) -> Floats:
    return stored / np.float32(LENGTH)


def match(first: Floats, second: Floats, ratio: float) -> Indices:
    """(n, 2): the descriptors that are each other's nearest, and nearer by `ratio` than the first one's next."""
    if len(first) == 0 or len(second) < 2:
        return np.zeros((0, 2), int)
    likeness, rows = first @ second.T, np.arange(len(first))
    best = likeness.argmax(1)
    nearest, mutual = likeness[rows, best], likeness[rows, best] >= likeness.max(0)[best]
    likeness[rows, best] = -1
    squares, next_squares = 2 - 2 * nearest, 2 - 2 * likeness.max(1)
    keep = mutual & (squares < FARTHEST**2) & (squares < ratio**2 * next_squares)
    return np.column_stack([rows[keep], best[keep]])
