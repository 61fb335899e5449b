"""Floor plans: pictures, PDF pages and DXF drawings."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from studio.formats.failures import reading
from studio.formats.picture import open_picture, rgb_pixels, upright
from studio.formats.suffixes import PLAN_SUFFIXES
from studio.geometry.arrays import Floats, Pixels
from studio.runtime.errors import StudioError

LONGEST_SIDE = 4096
"""Of a drawing's picture, in pixels."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """Its unit is a picture's pixel, a PDF's point or a DXF's unit, and its y points up the page."""

    pixels: Pixels
    """(height, width, 3), top row first. Their outer edges lie on `bounds`."""
    bounds: tuple[tuple[float, float], tuple[float, float]]
    """The bottom left and the top right corner."""
    scale: float | None = None
    """Metres per unit, if the file states it."""
    pages: int = 1
    lines: dict[str, list[Floats]] = field(default_factory=dict)
    """A DXF's polylines (n, 2), by layer. A closed one ends where it began."""


def read_drawing(path: Path, page: int = 0) -> Drawing:
    """Pages count from 0."""
    with reading(path):
        suffix = path.suffix.lower()
        if suffix not in PLAN_SUFFIXES:
            advice = "; save a DWG as DXF first" if suffix == ".dwg" else ""
            raise StudioError(f"a floor plan ends in one of {', '.join(PLAN_SUFFIXES)}{advice}")
        if suffix == ".pdf":
            return _pdf_page(path, page)
        _check_page(page, 1)
        if suffix == ".dxf":
            from studio.formats.plan_dxf import drawn, read_dxf

            lines, lettering, scale = read_dxf(path)
            pixels, bounds = drawn([line for layer in lines.values() for line in layer], lettering, LONGEST_SIDE)
            return Drawing(pixels, bounds, scale, 1, lines)
        return _picture(path)


def _check_page(page: int, pages: int) -> None:
    if not 0 <= page < pages:
        raise StudioError(f"it has {pages} page{'s' * (pages != 1)}, so there is no page {page + 1}")


def _picture(path: Path) -> Drawing:
    with open_picture(path) as opened:
        image = upright(opened)
        # Plans are often black lines on a transparent black.
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        shown = Image.fromarray(rgb_pixels(image))
        shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
        return Drawing(np.array(shown), ((0.0, 0.0), (float(image.width), float(image.height))))


def _pdf_page(path: Path, page: int) -> Drawing:
    import pypdfium2

    with path.open("rb") as file:
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            locked = "password" in str(error).lower()
            raise StudioError("it needs a password" if locked else "it is not a PDF, or is damaged") from error
        with closing(document):
            _check_page(page, len(document))
            sheet = document[page]
            width, height = sheet.get_size()
            picture = sheet.render(scale=(LONGEST_SIDE - 0.5) / max(width, height)).to_pil()
            return Drawing(rgb_pixels(picture), ((0.0, 0.0), (width, height)), None, len(document))
