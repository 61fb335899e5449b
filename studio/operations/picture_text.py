"""Text in any script for a picture, set as it would be on a PDF page."""

from functools import lru_cache
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from studio.formats.lettering import draw_line, embedded_font, text_width

FINER = 4
"""It is drawn so many times too large, which smooths its edges."""
HEIGHT, BASELINE = 1.4, 1.05
"""In sizes, from the top."""


@lru_cache(64)
def lettered(text: str, size: int) -> Image.Image:
    """One line as a mask, in which the ink is white. `size` is in pixels."""
    page = _Page(max(round(text_width(text, size)), 1) * FINER, round(HEIGHT * size) * FINER, size * FINER)
    draw_line(page, 0, -BASELINE * size * FINER, text, size * FINER)
    return page.mask.reduce(FINER)


class _Page(Canvas):
    """Its origin is the top left corner of `mask`, and its y points up."""

    def __init__(self, width: int, height: int, size: int) -> None:
        super().__init__(BytesIO())
        self.mask = Image.new("L", (width, height))
        self._letters = ImageFont.truetype(pdfmetrics.getFont(embedded_font()).face.filename, size)

    def drawString(self, x: float, y: float, text: str) -> None:
        ImageDraw.Draw(self.mask).text((x, -y), text, 255, self._letters, anchor="ls")

    def drawPath(self, path: Any, **_: int) -> None:
        outlines, numbers, steps = [], [], np.linspace(0, 1, 7)[1:, None]
        # PDF's operators follow their numbers: m starts an outline, l is a line and c a cubic curve.
        for word in path.getCode().split():
            if not word.isalpha():
                numbers.append(float(word))
                continue
            points, numbers = [self.absolutePosition(*each) for each in np.reshape(numbers, (-1, 2))], []
            if word == "m":
                outlines.append(points)
            elif word == "c":
                weights = np.array([1, 3, 3, 1]) * steps ** np.arange(4) * (1 - steps) ** np.arange(3, -1, -1)
                outlines[-1] += list(weights @ np.array([outlines[-1][-1], *points]))
            elif word == "l":
                outlines[-1] += points
        pixels = np.array(self.mask)
        cv2.fillPoly(pixels, [(np.array(each) * [1, -1]).round().astype(np.int32) for each in outlines], 255)
        self.mask = Image.fromarray(pixels)
