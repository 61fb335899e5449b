"""Vector PDF pages at true size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

if TYPE_CHECKING:
    from reportlab.pdfgen.canvas import Canvas

PAPERS = {
    "A5": (0.148, 0.210),
    "A4": (0.210, 0.297),
    "A3": (0.297, 0.420),
    "A2": (0.420, 0.594),
    "A1": (0.594, 0.841),
    "A0": (0.841, 1.189),
    "Letter": (0.2159, 0.2794),
    "Legal": (0.2159, 0.3556),
    "Tabloid": (0.2794, 0.4318),
}
"""The shorter and the longer side, in metres."""
POINTS_PER_METRE = 72 / 0.0254
RULER_MM = 100
MARGIN = 0.012
"""White paper around what is printed, in metres."""
FOOT = 0.019
"""Below the margin, for `draw_foot`."""


def paper_size(name: str) -> tuple[float, float]:
    if name.capitalize() not in PAPERS:
        raise StudioError(f"'{name}' is not a paper size. Use one of {', '.join(PAPERS)}.")
    return PAPERS[name.capitalize()]


@contextmanager
def writing_pdf(path: Path, size: tuple[float, float], title: str) -> Iterator["Canvas"]:
    """A document whose pages are `size` metres wide and high, and which asks to be printed unscaled.

    The functions below take places on it in metres from the bottom left.
    """
    from reportlab.pdfgen.canvas import Canvas

    with replacing(path) as scratch:
        page = Canvas(str(scratch), pagesize=(size[0] * POINTS_PER_METRE, size[1] * POINTS_PER_METRE), invariant=True)
        page.setTitle(title)
        page.setAuthor("")
        page.setSubject("")
        page.setCreator("Pose Studio")
        page.setViewerPreference("PrintScaling", "None")
        yield page
        page.save()


def draw_cells(page: "Canvas", xs: Floats, ys: Floats, black: Mask) -> None:
    """Fill the `black` cells (rows, columns) of a table whose borders are at `xs` and `ys`."""
    xs, ys = xs * POINTS_PER_METRE, ys * POINTS_PER_METRE
    # As one path, so that no seams show between cells.
    outline = page.beginPath()
    for row, cells in enumerate(black):
        for start, end in np.flatnonzero(np.diff(cells, prepend=False, append=False)).reshape(-1, 2):
            outline.rect(xs[start], ys[row], xs[end] - xs[start], ys[row + 1] - ys[row])
    page.drawPath(outline, stroke=0, fill=1, fillMode=1)


def draw_foot(page: "Canvas", option: str, advice: str) -> None:
    """The `option` that names what is on the page, how to print it, and a ruler."""
    draw_text(page, MARGIN, 0.0175, option, "Courier-Bold", 9)
    draw_text(page, MARGIN, 0.0135, f"Print at 100%, check the ruler, and {advice}.")
    draw_ruler(page, MARGIN, 0.009)


def draw_text(page: "Canvas", x: float, y: float, text: str, font: str = "Helvetica", size: float = 8) -> None:
    page.setFont(font, size)
    page.drawString(x * POINTS_PER_METRE, y * POINTS_PER_METRE, text)


def draw_ruler(page: "Canvas", x: float, y: float) -> None:
    """A ruler that runs to the right from (x, y), by which to check the scale of a print."""
    left, base, millimetre = x * POINTS_PER_METRE, y * POINTS_PER_METRE, POINTS_PER_METRE / 1000
    page.setLineWidth(0.15 * millimetre)
    page.line(left, base, left + RULER_MM * millimetre, base)
    for mark in range(RULER_MM + 1):
        height = 1 if mark % 5 else 1.7 if mark % 10 else 2.5
        page.line(left + mark * millimetre, base, left + mark * millimetre, base + height * millimetre)
    draw_text(page, x + (RULER_MM + 2) / 1000, y, f"{RULER_MM} mm")
