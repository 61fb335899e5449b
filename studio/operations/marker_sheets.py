"""Markers to print."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.pdf import FOOT, MARGIN, PAPERS, POINTS_PER_METRE, draw_cells, draw_foot, paper_size, writing_pdf
from studio.geometry.arrays import Floats
from studio.markers.dictionaries import Dictionary
from studio.operations.inputs import PathLike
from studio.operations.markers import DictionaryLike, check_side, load_dictionary
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix

SMALLEST_PRINTED = 0.005
MOST_PRINTED = 5000
LABEL_WIDTH, LABEL_HEIGHT = 0.034, 0.009
"""The strip below a marker's white margin, in metres. It is wider if the marker is."""
INSET = 0.002
CUT_LINE = 0.0002
"""It lies outside the margin."""


@dataclass(frozen=True)
class _Layout:
    """A table of tiles on a page, each a marker in its margin above its label. Sizes are width and height."""

    page: tuple[float, float]
    tile: tuple[float, float]

    @property
    def columns(self) -> int:
        return math.floor((self.page[0] - 2 * MARGIN) / self.tile[0])

    @property
    def places(self) -> int:
        return self.columns * math.floor((self.page[1] - 2 * MARGIN - FOOT) / self.tile[1])

    def corner(self, place: int) -> tuple[float, float]:
        """The bottom left of a tile."""
        row, column = divmod(place, self.columns)
        return (
            self.page[0] / 2 + (column - self.columns / 2) * self.tile[0],
            self.page[1] - MARGIN - (row + 1) * self.tile[1],
        )


def print_markers(
    dictionary: DictionaryLike, ids: Iterable[int], side: float, out: PathLike, *, paper: str = "A4"
) -> Path:
    """Write a PDF of these markers at true size, on as many pages as it takes. `side` is the black square's."""
    family, path, wanted = load_dictionary(dictionary), Path(out), list(islice(ids, MOST_PRINTED + 1))
    check_suffix(path, [".pdf"])
    if not wanted or not all(isinstance(each, Integral) for each in wanted):
        raise StudioError("Give the ids of the markers to print, as whole numbers.")
    patterns = [family.pattern(marker_id) for marker_id in wanted]
    if len(wanted) > MOST_PRINTED:
        raise StudioError(f"One file takes up to {MOST_PRINTED} markers.")
    check_side(side)
    if side < SMALLEST_PRINTED:
        raise StudioError(f"To print well, a marker must be at least {SMALLEST_PRINTED * 1000:g} mm wide.")
    layouts = _layouts(family, side, paper)
    if not layouts:
        larger = [name for name in PAPERS if _layouts(family, side, name)]
        largest = next(mm for mm in range(math.ceil(side * 1000), 0, -1) if _layouts(family, mm / 1000, paper))
        raise StudioError(
            f"With its white margin, a marker of {side * 1000:g} mm does not fit on {paper.capitalize()}, which takes "
            f"up to {largest} mm." + (f" It fits on {larger[0]}." if larger else "")
        )
    layout = min(layouts, key=lambda each: math.ceil(len(wanted) / each.places))
    ramp = np.linspace(-side / 2, side / 2, family.cells + 1)
    with writing_pdf(path, layout.page, f"Markers, {side * 1000:g} mm") as page:
        for start in range(0, len(wanted), layout.places):
            draw_foot(page, f"--side {side * 1000:g}mm", "cut along the grey lines, not inside")
            for place, pattern in enumerate(patterns[start : start + layout.places]):
                (x, y), (width, height) = layout.corner(place), layout.tile
                draw_cells(page, x + width / 2 + ramp, y + (height + LABEL_HEIGHT) / 2 - ramp, ~pattern)
                _frame(page, np.array([x, y, width, height]), wanted[start + place], family.name, side)
            page.showPage()
    return path


def _layouts(family: Dictionary, side: float, paper: str) -> list[_Layout]:
    """Upright, then on its side, if that has room for a marker."""
    short, long = paper_size(paper)
    padded = side * (1 + 2 / family.cells) + CUT_LINE
    tile = max(padded, LABEL_WIDTH), padded + LABEL_HEIGHT
    return [each for each in (_Layout((short, long), tile), _Layout((long, short), tile)) if each.places]


def _frame(page: Any, tile: Floats, marker_id: int, family: str, side: float) -> None:
    """The lines to cut along, and the label. `tile` is x, y, width and height in metres."""
    from studio.formats.document import MUTED, Style

    (x, y, width, height), inset = (tile * POINTS_PER_METRE).tolist(), INSET * POINTS_PER_METRE
    left, right, upper, lower = x + inset, x + width - inset, y + 14, y + 5
    page.saveState()
    page.setStrokeGray(0.75)
    page.setLineWidth(CUT_LINE * POINTS_PER_METRE)
    page.rect(x, y, width, height)
    small, size = Style(6, colour=MUTED), f", {side * 1000:g} mm"
    Style(9, bold=True).draw(page, left, upper, f"id {marker_id}")
    small.draw(page, left, lower, small.cut(family, right - left - small.width(size) + small.size) + size)
    Style(7, colour=MUTED, align=1).draw(page, right - 8, upper, "up")
    page.setStrokeGray(0.4)
    page.lines(
        [(right - 3, upper + 7, right - 3 + across, upper + up) for across, up in ((0, -1), (-2.5, 4), (2.5, 4))]
    )
    page.restoreState()
