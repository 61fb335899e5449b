"""Masks as picture files."""

from pathlib import Path

import numpy as np
from PIL import Image

from studio.formats.failures import reading
from studio.formats.photo import write_picture
from studio.formats.picture import has_deep_grey, open_picture, rgb_pixels, upright, upright_size
from studio.geometry.arrays import Mask
from studio.runtime.errors import StudioError

MOST_LABELS = 8
"""With more levels than this, the levels are soft edges or noise and not labels."""
MOST_MIDTONES = 0.2


def read_mask(path: Path, width: int, height: int) -> Mask:
    """The mask for a photo of that size: what is opaque in a cut-out, else what is brighter than the background."""
    with reading(path), open_picture(path) as image:
        size = upright_size(image)
        if size != (width, height):
            raise StudioError(f"the mask is {size[0]}×{size[1]} but the photo is {width}×{height}")
        mask = _foreground(_levels(upright(image)), lossy=image.format == "JPEG")
        if not mask.any():
            raise StudioError("the mask is empty")
        if mask[[0, -1]].all() and mask[:, [0, -1]].all() and not mask.all():
            raise StudioError("the mask covers the whole border, so it looks inverted; make the object white on black")
        return mask


def write_mask(path: Path, mask: Mask) -> None:
    """White on black, 8 bits."""
    write_picture(path, mask.astype(np.uint8) * np.uint8(255))


def _levels(image: Image.Image) -> np.ndarray:
    """(height, width), higher on the object."""
    if has_deep_grey(image):
        return np.asarray(image)
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("RGBA").getchannel("A"))
        if alpha.min() < alpha.max() or not alpha.any():
            return alpha
    return np.maximum.reduce(list(rgb_pixels(image).transpose(2, 0, 1)))


def _foreground(levels: np.ndarray, lossy: bool) -> Mask:
    distinct = np.unique(levels)
    if len(distinct) == 1:
        return levels > 0
    low, span = float(distinct[0]), float(distinct[-1]) - float(distinct[0])
    if len(distinct) <= MOST_LABELS and not lossy:
        return levels > low
    if np.mean((levels > low + 0.15 * span) & (levels < low + 0.6 * span)) > MOST_MIDTONES:
        raise StudioError("it has too many shades to be a mask; make the object white on black")
    return levels > low + span / 2
