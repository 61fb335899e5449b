"""Points followed from one grey picture to another."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels, normalised

FAINT = 0.015
"""A contrast below this is taken for noise."""
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)


def flow(
    first: Pixels, second: Pixels, pixels: Floats, window: int, levels: int, guesses: Floats | None = None
) -> Floats:
    """Where `pixels` (n, 2) have gone. A point that is lost goes far outside the picture."""
    starts = (pixels if guesses is None else guesses).astype(np.float32)
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        pixels.astype(np.float32),
        starts,
        None,
        None,
        (window,) * 2,
        levels,
        _STOP,
        cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.where(status > 0, found.reshape(-1, 2), -100).astype(float)


def flow_both_ways(first: Pixels, second: Pixels, pixels: Floats, window: int) -> tuple[Floats, Mask]:
    """Where `pixels` have gone, and whether the flow leads back from there."""
    found = flow(first, second, pixels, window, 3)
    return found, np.linalg.norm(flow(second, first, found, window, 3) - pixels, axis=1) < 1.5


def local_contrast(grey: Floats, known: Mask | None = None) -> Pixels:
    """Grey from 0 to 1 against its surroundings, which hardly depends on the light; mid-grey where nothing is known."""
    weights = np.float32(1) if known is None else known.astype(np.float32)
    share = 1 if known is None else cv2.GaussianBlur(weights, (13, 13), 3) + 1e-4

    def around(values: Floats) -> Floats:
        return cv2.GaussianBlur(values * weights, (13, 13), 3) / share

    detail = (grey - around(grey)) * weights
    return (128 + 48 * detail / np.sqrt(around(detail**2) + FAINT**2)).clip(0, 255).astype(np.uint8)


def likeness(first: Pixels, here: Floats, second: Pixels, there: Floats, window: int) -> Floats:
    """The correlations of the patches around pixels (n, 2) in two pictures."""
    offsets = np.indices((window, window)).reshape(2, -1).T - window // 2
    patches = [
        cv2.remap(picture, (centres[:, None] + offsets).astype(np.float32), None, cv2.INTER_LINEAR).astype(np.float32)
        for picture, centres in ((first, here), (second, there))
    ]
    own, other = (normalised(each - each.mean(1, keepdims=True)) for each in patches)
    return (own * other).sum(1)
