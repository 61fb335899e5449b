"""Lines over a photo."""

from collections.abc import Iterable

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Pixels

Colour = tuple[int, int, int]
SUBPIXEL_BITS = 4


def draw_lines(canvas: Pixels, lines: Iterable[Floats], colour: Colour, stroke: int) -> None:
    """Smooth polylines, each (n, 2) in pixels, `stroke` pixels wide."""
    fixed = [np.round(np.clip(line, -1e5, 1e5) * 2**SUBPIXEL_BITS).astype(np.int32) for line in lines]
    cv2.polylines(canvas, fixed, False, colour, stroke, cv2.LINE_AA, SUBPIXEL_BITS)
