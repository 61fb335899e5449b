"""Where in a photo there may be markers."""

import cv2
import numpy as np
import torch

from studio.geometry.arrays import Floats
from studio.geometry.pyramid import Pyramid
from studio.learning.centres import peaks
from studio.markers.networks import SIDES, STRIDE, USUAL_SIDE, Spotter

LEAST_SCORE = 0.25
MOST_PIXELS = 3.2e6
"""That the detector looks at. A larger photo is halved first, so its smallest markers are left to OpenCV."""
MOST_CANDIDATES = 400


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
