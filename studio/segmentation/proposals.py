"""The things in a photo that someone might mean, with no prompt."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.segmentation.sam import Segmenter

GRID = 6
MOST = 8
LEAST_RATING, LEAST_STABILITY = 0.6, 0.7
SMALLEST, LARGEST, AMPLE = 0.003, 0.75, 0.08
"""Shares of the photo. From the last on, size is no further merit."""
SAME, WITHIN = 0.6, 0.8
"""Masks are one if they overlap by this share of their union; one is a part if this share of it is in the other."""
NEARLY_AS_GOOD = 0.6
"""A whole takes the place of its part if it has this share of the part's merit."""


def propose(segmenter: Segmenter, pixels: Pixels) -> list[Box]:
    """The likeliest first."""
    size = np.array(pixels.shape[1::-1])
    # Closer together in the middle, where the object usually is.
    steps = np.linspace(-1, 1, GRID)
    steps = 0.5 + 0.28 * steps + 0.1 * steps**3
    clicks = np.vstack([[0.5, 0.5], np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)])
    masks = distinct_objects(*segmenter.guesses(pixels, clicks * size - 0.5))
    edges = ((Box.around(mask).corners[[0, 2]] + 0.5) * size / mask.shape[::-1] for mask in masks)
    return [Box(*np.floor(low).tolist(), *np.ceil(high - np.floor(low)).tolist()) for low, high in edges]


def distinct_objects(logits: Floats, ratings: Floats) -> list[Mask]:
    """Of rated logits (n, height, width), the best masks, without duplicates, parts and backgrounds."""
    stability = (logits > 1).sum((1, 2)) / np.maximum((logits > -1).sum((1, 2)), 1)
    sound = (ratings > LEAST_RATING) & (stability > LEAST_STABILITY)
    masks = [_largest_piece(each > 0) for each in logits[sound]]
    merits = (ratings * stability)[sound] * [_prominence(mask) for mask in masks]
    kept: list[int] = []
    for index in np.argsort(-merits)[: np.count_nonzero(merits)]:
        own = masks[index]
        shared = {other: (own & masks[other]).sum() for other in kept}
        parts = [other for other in kept if shared[other] > WITHIN * masks[other].sum()]
        if parts and merits[index] > NEARLY_AS_GOOD * merits[parts[0]] and own.sum() > 1.15 * masks[parts[0]].sum():
            kept[kept.index(parts[0])] = index
            kept = [other for other in kept if other not in parts]
        elif all(shared[other] < min(WITHIN * own.sum(), SAME * (own | masks[other]).sum()) for other in kept):
            kept.append(index)
    return [masks[index] for index in kept[:MOST]]


def _largest_piece(mask: Mask) -> Mask:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return labels == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()


def _prominence(mask: Mask) -> float:
    """From 0 to 1: large, central and compact, and clear of the borders as a table or a wall is not."""
    borders = sum(side.any() for side in (mask[:2], mask[-2:], mask[:, :2], mask[:, -2:]))
    if borders > 2 or not SMALLEST < mask.mean() < LARGEST:
        return 0
    off_centre = np.linalg.norm((Box.around(mask).centre + 0.5) / mask.shape[::-1] - 0.5)
    solidity = min(mask.sum() / (cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))) + 1), 1)
    return float(min(mask.mean() / AMPLE, 1) ** 0.4 * np.exp(-((off_centre / 0.4) ** 2)) * solidity**0.5 * 0.5**borders)
