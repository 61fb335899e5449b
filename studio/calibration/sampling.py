"""Grey values between pixels and their peaks, and reduced copies of a photo."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels

_ROW = 4096
"""OpenCV's maps have fewer than 32768 rows and columns."""


def sample(image: Floats, points: Floats) -> Floats:
    """The values (...) of a float32 image (height, width) at points (..., 2). NaN outside."""
    count = points.size // 2
    padded = np.zeros((count // _ROW + 1, _ROW, 2), np.float32)
    padded.reshape(-1, 2)[:count] = points.reshape(-1, 2)
    values = cv2.remap(image, padded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_CONSTANT, borderValue=np.nan)
    return values.ravel()[:count].reshape(points.shape[:-1])


def row_peaks(values: Floats) -> Mask:
    """The local maxima along each row of (n, m)."""
    return (values >= np.roll(values, 1, axis=1)) & (values > np.roll(values, -1, axis=1))


def smoothed_around(grey: Pixels, points: Floats, reach: float, blur: float) -> tuple[Floats, Floats]:
    """The part of a grey photo within `reach` of points (n, 2), blurred, and the place (2,) of its first pixel."""
    last = np.array(grey.shape[::-1]) - 1
    low, high = (bound.clip(0, last).astype(int) for bound in (points.min(0) - reach, points.max(0) + reach))
    part = grey[low[1] : high[1] + 1, low[0] : high[0] + 1].astype(np.float32)
    side = 2 * round(3 * blur) + 1
    return cv2.GaussianBlur(part, (side, side), blur, dst=part), low.astype(float)


def halvings(grey: Pixels, smallest: int) -> dict[int, Pixels]:
    """A grey photo by the factor that it is reduced by: 1, 2, 4 and so on, while it stays `smallest` pixels long."""
    levels, factor = {1: grey}, 1
    while max(grey.shape) >= 2 * smallest and min(grey.shape) >= 32:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        levels[factor := 2 * factor] = grey
    return levels
