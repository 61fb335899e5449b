"""A mask from a rough one and the photo's colours, with no network."""

import cv2
import numpy as np

from studio.geometry.arrays import Mask, Pixels
from studio.geometry.box import Box
from studio.segmentation.crop import Crop

SIDE = 240
BAND = 0.12
"""How far the border may move, as a share of the side of a square with the mask's area."""


def tightened(pixels: Pixels, rough: Mask) -> Mask:
    """GrabCut in a band around the border of `rough`, which must not be empty."""
    crop = Crop.around(Box.around(rough).corners, *rough.shape[::-1])
    scale = min(SIDE / max(crop.width, crop.height), 1)
    size = max(round(crop.width * scale), 1), max(round(crop.height * scale), 1)
    picture = cv2.resize(pixels[crop.slices], size, interpolation=cv2.INTER_AREA)
    inside = (cv2.resize(rough[crop.slices] * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 127).view(np.uint8)
    if min(inside.sum(), (1 - inside).sum()) < 25:
        return rough
    outward, inward = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (1 - inside, inside))
    band = BAND * np.sqrt(inside.sum())
    classes = [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD]
    labels = np.select([inward > band, inward > 0, outward < band], classes, cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(picture, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    mask = np.zeros_like(rough)
    mask[crop.slices] = cv2.resize((labels & 1) * np.uint8(255), (crop.width, crop.height)) > 127
    return mask if mask.any() else rough
