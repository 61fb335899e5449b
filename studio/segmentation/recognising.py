"""Clicks that mend a box's mask, chosen from the colours that the object is known to have.

The segmenter takes what is in the middle of a box, and behind a post or another object that is the wrong thing.
"""

import cv2
import numpy as np
from scipy.spatial import KDTree

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.pyramid import rescaled
from studio.segmentation.crop import Crop
from studio.segmentation.prompt import Prompt

SIDE = 96
"""Of the square with the box's area, in pixels at most."""
COMMON = 0.06
"""A colour is the object's if this share of its surface comes near it."""
ALIKE, FOREIGN = 0.9, 1.5
"""Distances between colours."""
LEAST_FOREIGN = 0.06
"""Of the mask."""
INCLUDES, EXCLUDES, APART = 3, 2, 0.3
"""The most clicks of each kind, and their least distance in sides."""


def corrected(pixels: Pixels, box: Box, mask: Mask, palette: Floats) -> Prompt | None:
    """The box with clicks on the colours of `palette` (n, 3; 0 to 1) and off the mask's others, if it has many."""
    (left, top), (right, bottom) = np.clip(box.corners[[0, 2]] + [[0], [1]], 0, mask.shape[::-1]).astype(int).tolist()
    crop = Crop(left, top, right - left, bottom - top)
    if not mask[crop.slices].any():
        return None
    scale = min(SIDE / np.sqrt(crop.width * crop.height), 1)
    size = max(round(crop.width * scale), 1), max(round(crop.height * scale), 1)
    picture, masked = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA)
        for each in (pixels[crop.slices], mask[crop.slices] * np.uint8(255))
    )
    near = KDTree(_shades(palette)).query(_shades(picture / 255), [max(round(COMMON * len(palette)), 1)])[0]
    distances, masked = cv2.medianBlur(near.astype(np.float32), 3), masked > 127
    foreign, alike = _opened(masked & (distances > FOREIGN)), _opened(distances < ALIKE)
    if (alike & masked).sum() > 0.15 * masked.sum():
        alike &= masked
    if foreign.sum() < LEAST_FOREIGN * masked.sum() or not alike.any():
        return None
    include, exclude = (
        tuple((x, y) for x, y in (rescaled(_deepest(region, most), np.divide(crop[2:], size)) + crop[:2]).tolist())
        for region, most in ((alike, INCLUDES), (foreign, EXCLUDES))
    )
    return Prompt(box, include, exclude)


def _shades(colours: Floats) -> Floats:
    """(..., 4), in units of what light and cameras usually change: brightness much, and a strong hue more than grey."""
    levels = np.log(colours + 0.15)
    brightness = levels.mean(-1, keepdims=True)
    hues = levels - brightness
    return np.concatenate([hues / (0.1 + 0.2 * np.linalg.norm(hues, axis=-1, keepdims=True)), brightness / 0.55], -1)


def _opened(region: Mask) -> Mask:
    return cv2.morphologyEx(region.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))) > 0


def _deepest(region: Mask, most: int) -> Floats:
    """Pixels (n, 2) far inside the region, and far from one another."""
    depths = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1].copy()
    shallow, found = 0.4 * depths.max(), list[tuple[int, int]]()
    while len(found) < most and depths.max() > shallow:
        found.append(cv2.minMaxLoc(depths)[3])
        cv2.circle(depths, found[-1], round(APART * np.sqrt(region.size)), 0, cv2.FILLED)
    return np.reshape(found, (-1, 2)).astype(float)
