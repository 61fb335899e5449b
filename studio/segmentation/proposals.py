"""The things in a photo that someone might mean, with no prompt."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.segmentation.sam import SIDE, Segmenter

BOXES = (1, 0, 0.4), (3, 0.15, 0.26), (5, 0.3, 0.15)
"""Grids of them about the middle: how many a side, how far they reach and half their size, as shares of the photo."""
CLICKS = 3, 0.25
SECOND_LOOKS, MOST = 16, 8
LEAST_QUALITY = 0.4
SMALLEST, LARGEST, AMPLE = 0.004, 0.75, 0.08
"""Shares of the photo. From the last on, size is no further merit."""
CORNERS, AMPLE_CORNERS = 1000, 100
CLEAR_EDGE = 40
"""In levels of a colour."""
ALIKE, SAME, WITHIN = 0.7, 0.5, 0.8
"""Overlaps: of masks that need only one look, of masks that are one thing, and of a part with its whole."""
NEARLY_AS_GOOD = 0.6
"""A whole takes the place of its part if it has this share of the part's merit."""


def propose(segmenter: Segmenter, pixels: Pixels) -> list[Box]:
    """The likeliest first.

    A click on a printed thing gives only a patch of the print, so most prompts are boxes. A loose box gives a rough
    mask, and that mask's own box a good one.
    """
    size = np.array(pixels.shape[1::-1])
    boxes = np.vstack([_grid(count, reach) + np.array([[-half], [half]]) for count, reach, half in BOXES])
    detail = _detail(pixels)
    rough = [each for prompts in (boxes, _grid(*CLICKS)) for each in _rated(segmenter, pixels, prompts, detail, 0.1)]
    chosen = _distinct(rough, ALIKE, parts=True)[:SECOND_LOOKS]
    if not chosen:
        return []
    masks = _distinct(_rated(segmenter, pixels, np.array([*map(_ends, chosen)]), detail, LEAST_QUALITY), SAME)
    ends = [(_ends(mask) * size).round() for mask in masks[:MOST]]
    return [Box(*low.tolist(), *(high - low).tolist()) for low, high in ends]


def _grid(count: int, reach: float) -> Floats:
    """(count², 1, 2)"""
    return np.stack(np.meshgrid(*[np.linspace(0.5 - reach, 0.5 + reach, count)] * 2), axis=-1).reshape(-1, 1, 2)


def _ends(mask: Mask) -> Floats:
    """Its box's top left and bottom right, as shares of the photo."""
    return (Box.around(mask).corners[[0, 2]] + 0.5) / mask.shape[::-1]


def _detail(pixels: Pixels) -> tuple[Floats, Floats]:
    """For each pixel of a mask: how many corners lie in it, and how surely an edge passes, from 0 to 1."""
    grey = cv2.cvtColor(cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    found = cv2.goodFeaturesToTrack(grey, CORNERS, 0.005, 5)
    x, y = np.zeros((2, 0)) if found is None else found.reshape(-1, 2).T
    small = cv2.resize(pixels, (SIDE // 4, SIDE // 4), interpolation=cv2.INTER_AREA)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(2)
    return np.histogram2d(y, x, SIDE // 4, [[0, SIDE]] * 2)[0], np.minimum(steps / CLEAR_EDGE, 1)


def _rated(
    segmenter: Segmenter, pixels: Pixels, prompts: Floats, detail: tuple[Floats, Floats], least: float
) -> list[tuple[float, Mask]]:
    """Masks with their merits, for prompts in shares of the photo."""
    logits, ratings = segmenter.guesses(pixels, prompts * pixels.shape[1::-1] - 0.5)
    qualities = ratings * (logits > 1).sum((1, 2)) / np.maximum((logits > -1).sum((1, 2)), 1)
    masks = [_largest_piece(each > 0) for each in logits[qualities > least]]
    merits = qualities[qualities > least] ** 0.5 * [_prominence(mask, *detail) for mask in masks]
    return [(merit, mask) for merit, mask in zip(merits, masks, strict=True) if merit > 0]


def _distinct(rated: list[tuple[float, Mask]], same: float, *, parts: bool = False) -> list[Mask]:
    """The best first, without duplicates, and without `parts` of others unless they are wanted."""
    kept: list[tuple[float, Mask]] = []
    for merit, mask in sorted(rated, key=lambda each: -each[0]):
        area, others = mask.sum(), np.array([other.sum() for _, other in kept])
        shared = np.array([np.count_nonzero(mask & other) for _, other in kept])
        held = [] if parts else np.flatnonzero((shared > WITHIN * others) & (area > 1.15 * others)).tolist()
        if held and merit > NEARLY_AS_GOOD * kept[held[0]][0]:
            kept[held[0]] = kept[held[0]][0], mask
            kept = [each for index, each in enumerate(kept) if index not in held[1:]]
        elif (shared < same * (area + others - shared)).all() and (parts or (shared < WITHIN * area).all()):
            kept.append((merit, mask))
    return [mask for _, mask in kept]


def _largest_piece(mask: Mask) -> Mask:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return labels == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()


def _prominence(mask: Mask, corners: Floats, edges: Floats) -> float:
    """From 0 to 1: large, central, compact and textured, and clear of the borders as a table or a wall is not."""
    borders = sum(side.any() for side in (mask[:2], mask[-2:], mask[:, :2], mask[:, -2:]))
    if borders > 2 or not SMALLEST < mask.mean() < LARGEST:
        return 0
    ones = mask.view(np.uint8)
    size, off_centre = min(mask.mean() / AMPLE, 1), np.linalg.norm(_ends(mask).mean(0) - 0.5)
    solidity = min(mask.sum() / (cv2.contourArea(cv2.convexHull(cv2.findNonZero(ones))) + 1), 1)
    inner = cv2.erode(ones, np.ones((3, 3))) > 0
    texture = min((corners[inner].sum() + 1) / AMPLE_CORNERS, 1)
    # A mask that merely fills its prompt ends where the photo has no edge.
    shape = solidity * edges[mask & ~inner].mean() ** 2
    return float(size**0.25 * texture**0.5 * shape * np.exp(-((off_centre / 0.45) ** 2)) * 0.5**borders)
