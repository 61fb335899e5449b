"""Markers at the photo's border, beyond which the networks see its last pixels repeated."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.markers.splines import basis, roughness
from studio.markers.warps import cell_middles

LEGIBLE, PLACED = 0.5, 1.5
"""In cells. Nearer to the border, the networks guess at a cell's colour, and at its place."""
FEWEST = 12
STIFFNESS = 1e-4


def missing_margin(grey: Pixels, cells: int) -> int:
    """The pixels of white to put around a picture that is only a black square, as generators write it. Otherwise 0."""
    bare = grey.shape[0] == grey.shape[1] and max(grey[[0, -1]].max(), grey[:, [0, -1]].max()) < grey.max() / 4
    return 2 * len(grey) // cells if bare else 0


def within(pixels: Floats, size: tuple[int, ...], inset: Floats | float = 0.0) -> Mask:
    """Whether pixels (..., 2) lie so far inside a photo of this height and width."""
    return np.all((pixels >= inset - 0.5) & (pixels <= np.array(size[::-1]) - 0.5 - inset), axis=-1)


def clear_of_border(middles: Floats, size: tuple[int, ...], cells: float = LEGIBLE) -> Mask:
    """Which of the `Readings.middles` (..., k, k, 2) lie so many cells inside the photo."""
    widths = np.linalg.norm(np.diff(middles, axis=-3), axis=-1, keepdims=True).mean((-3, -2), keepdims=True)
    return within(middles, size, cells * widths)


def continued(middles: Floats, size: tuple[int, ...]) -> Floats:
    """A marker's `Readings.middles`, with those that the border cuts off carried on from the others."""
    if within(middles, size).all():
        return middles
    flat, pixels = cell_middles(len(middles) - 2), middles.reshape(-1, 2)
    clear = clear_of_border(middles, size, PLACED).ravel()
    homography = cv2.findHomography(flat[clear], pixels[clear])[0] if clear.sum() >= FEWEST else None
    if homography is None:
        return middles
    plane, shares = cv2.perspectiveTransform(flat[None], homography)[0], basis(flat)
    seen = shares[clear]
    bend = shares @ np.linalg.solve(seen.T @ seen + STIFFNESS * roughness(), seen.T @ (pixels - plane)[clear])
    return np.where(clear[:, None], pixels, plane + bend).reshape(middles.shape)
