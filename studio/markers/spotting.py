"""Where in a photo there may be markers."""

import cv2
import numpy as np
import torch

from studio.geometry.arrays import Floats, Pixels
from studio.learning.centres import peaks
from studio.markers.networks import SIDES, STRIDE, USUAL_SIDE, Spotter

LEAST_SCORE = 0.25
MOST_PIXELS = 3.2e6
"""That the detector looks at. A larger photo is halved first, so its smallest markers are left to OpenCV."""
MOST_CANDIDATES = 400


class Pyramid:
    """A grey photo, and its halvings as they are asked for."""

    def __init__(self, grey: Pixels) -> None:
        self._levels = [grey]

    def __getitem__(self, level: int) -> Pixels:
        while level >= len(self._levels):
            finer = self._levels[-1]
            even = cv2.copyMakeBorder(finer, 0, len(finer) % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
            self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[level]

    def at(self, pixels: Floats, spacing: float) -> Floats:
        """Grey levels from 0 to 1 at the photo's pixels (rows, columns, 2), without detail finer than `spacing`."""
        level = _level(spacing)
        places = ((pixels + 0.5) / 2**level - 0.5).astype(np.float32)
        return cv2.remap(self[level], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) / np.float32(255)

    def view(self, pixels_from_view: Floats, side: int, spacing: float) -> Floats:
        """Likewise for a square picture whose pixels the matrix (2, 3) takes to the photo's."""
        level = _level(spacing)
        to_edge = np.array([0, 0, 0.5])
        matrix = (pixels_from_view + to_edge) / 2**level - to_edge
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self[level], matrix, (side, side), None, flags, cv2.BORDER_REPLICATE) / np.float32(255)


def _level(spacing: float) -> int:
    return int(max(spacing, 1)).bit_length() - 1


def spot(pyramid: Pyramid, spotter: Spotter) -> tuple[Floats, Floats]:
    """Middles and tops (n,), as `warps.similarities` gives them but right only up to quarter turns; likeliest first."""
    first = int(pyramid[0].size > 320 * 240)
    while pyramid[0].size / 4**first > MOST_PIXELS:
        first += 1
    found, level = [], first
    while level == first or min(pyramid[level].shape) > SIDES[1] / 4:
        picture = pyramid[level]
        bottom, right = -np.array(picture.shape) % (2 * STRIDE)
        padded = cv2.copyMakeBorder(picture, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
        cells = spotter(torch.from_numpy(padded / np.float32(255))[None, None]).float()
        scores = cells[..., :1].sigmoid()
        _, rows, columns, _ = peaks(scores, LEAST_SCORE).numpy().T
        said = cells.numpy()[0, rows, columns].astype(float)
        middles = (columns + 1j * rows + said[:, 1:3] @ [1, 1j]) * STRIDE
        tops = USUAL_SIDE * np.exp(said[:, 3] + 0.25j * np.angle(said[:, 4:] @ [1, 1j]))
        found.append(np.stack([said[:, 0], (middles + 0.5 + 0.5j) * 2**level - 0.5 - 0.5j, tops * 2**level]))
        level += 2
    logits, middles, tops = np.concatenate(found, axis=1)
    order = np.argsort(-logits.real)[:MOST_CANDIDATES]
    return middles[order], tops[order]
