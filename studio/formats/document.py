"""PDF documents that flow over A4 pages. Lengths are in points. Text is never read as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image
from reportlab import rl_config
from reportlab.lib.colors import Color
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Table

from studio.formats.lettering import draw_line, embedded_font, text_width, wrapped
from studio.geometry.arrays import Pixels
from studio.runtime.files import replacing

Colour: TypeAlias = tuple[int, int, int]
MARGIN = 46
WIDTH = A4[0] - 2 * MARGIN
INK, MUTED, RULE, TINT, WHITE = (26, 34, 48), (98, 108, 122), (210, 215, 222), (243, 246, 249), (255, 255, 255)
ACCENT = (20, 84, 140)
LEADING = 1.4
GAP = 10

# Streams stay binary: turning pictures into text is slow in Python, and adds a quarter to their size.
rl_config.useA85 = 0


def paint(colour: Colour) -> Any:
    return Color(*(part / 255 for part in colour))


@dataclass(frozen=True)
class Style:
    size: float = 8.5
    bold: bool = False
    colour: Colour = INK
    align: float = 0
    """0 is left, 0.5 the middle and 1 right."""

    def draw(self, page: Any, x: float, y: float, text: str) -> None:
        page.setFillColor(paint(self.colour))
        draw_line(page, x - self.align * self.width(text), y, text, self.size, self.bold)

    def width(self, text: str) -> float:
        return text_width(text, self.size, self.bold)

    def cut(self, text: str, width: float) -> str:
        """As much as fits on one line."""
        first, *rest = wrapped(text, width - self.size, self.size, self.bold)
        return first + "…" * bool(rest)


BODY, STRONG, SMALL = Style(), Style(bold=True), Style(7.5, colour=MUTED)


class Text(Flowable):
    """A paragraph. One with more than `most_lines` ends in an ellipsis."""

    def __init__(self, text: str, style: Style = BODY, *, after: float = 0, most_lines: int = 20) -> None:
        super().__init__()
        self.text, self.face, self.spaceAfter, self.most_lines = text, style, after, most_lines

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        self.lines = wrapped(self.text, width, self.face.size, self.face.bold)
        if len(self.lines) > self.most_lines:
            self.lines[self.most_lines - 1 :] = [self.lines[self.most_lines - 1][:-2] + "…"]
        self.width, self.height = width, len(self.lines) * self.face.size * LEADING
        return self.width, self.height

    def draw(self) -> None:
        for index, line in enumerate(self.lines):
            baseline = self.height - self.face.size * (index * LEADING + 1.08)
            self.face.draw(self.canv, self.face.align * self.width, baseline, line)


class Heading(Text):
    """It stays with what follows, and is listed in the document's outline."""

    def __init__(self, text: str) -> None:
        super().__init__(text, Style(13, True, ACCENT), after=4)
        self.spaceBefore, self.keepWithNext = 18, True

    def draw(self) -> None:
        self.canv.bookmarkHorizontal(self.text, 0, self.height)
        self.canv.addOutlineEntry(self.text, self.text)
        super().draw()


class Bar(Flowable):
    """Shares of its width, side by side, each in its colour."""

    def __init__(self, *shares: tuple[float, Colour]) -> None:
        super().__init__()
        self.shares = shares

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        self.width = width
        return width, BODY.size * LEADING

    def draw(self) -> None:
        left = 0.0
        for share, colour in self.shares:
            self.canv.setFillColor(paint(colour))
            self.canv.rect(left, 2.5, share * self.width, 7, stroke=0, fill=1)
            left += share * self.width


class Picture(Flowable):
    """As large as fits the width and `tallest`."""

    def __init__(self, pixels: Pixels, tallest: float) -> None:
        super().__init__()
        self.image, self.tallest = Image.fromarray(pixels), tallest

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        scale = min(width / self.image.width, self.tallest / self.image.height)
        self.width, self.height = scale * self.image.width, scale * self.image.height
        return self.width, self.height

    def draw(self) -> None:
        self.canv.drawImage(ImageReader(self.image), 0, 0, self.width, self.height)
        self.canv.setStrokeColor(paint(RULE))
        self.canv.setLineWidth(0.5)
        self.canv.rect(0, 0, self.width, self.height)


def table(columns: Sequence[tuple[str, float, float]], rows: Sequence[Sequence[Any]]) -> Any:
    """Each column has a title, a relative width and an alignment. A cell is text, a flowable or a list of them."""
    cells = [[Text(title, Style(7.5, True, MUTED, align)) for title, _, align in columns]]
    for row in rows:
        aligned = zip(row, (Style(align=align) for _, _, align in columns), strict=True)
        cells.append([Text(cell, style, most_lines=6) if isinstance(cell, str) else cell for cell, style in aligned])
    rules = [("LINEBELOW", (0, 0), (-1, 0), 0.8, paint(INK)), ("LINEBELOW", (0, 1), (-1, -1), 0.4, paint(RULE))]
    return _grid(
        cells, [width for _, width, _ in columns], WIDTH, 3.5, [*rules, ("VALIGN", (0, 0), (-1, 0), "BOTTOM")], 1
    )


def side_by_side(rows: Sequence[Sequence[Any]], widths: Sequence[float], width: float = WIDTH) -> Any:
    """Flowables in columns of these relative widths."""
    return _grid(rows, widths, width, 1, [], 0)


def panel(cells: Sequence[Any], widths: Sequence[float]) -> Any:
    """Flowables side by side on a tinted ground."""
    padding = [(f"{side}PADDING", (0, 0), (-1, -1), 12) for side in ("LEFT", "RIGHT")]
    look = [("BACKGROUND", (0, 0), (-1, -1), paint(TINT)), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    return _grid([cells], widths, WIDTH, 9, [*padding, *look], 0)


def write_document(path: Path, story: Sequence[Any], title: str, footer: str) -> None:
    def decorate(page: Any, _: Any) -> None:
        page.setFillColor(paint(ACCENT))
        page.rect(0, A4[1] - 9, A4[0], 9, stroke=0, fill=1)
        SMALL.draw(page, MARGIN, 26, SMALL.cut(footer, WIDTH - 40))
        Style(SMALL.size, colour=MUTED, align=1).draw(page, MARGIN + WIDTH, 26, str(page.getPageNumber()))

    frame = Frame(MARGIN, MARGIN, WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    about = {"title": title.encode(errors="replace").decode(), "author": "", "subject": "", "creator": "Pose Studio"}
    with replacing(path) as scratch:
        document = BaseDocTemplate(str(scratch), pagesize=A4, initialFontName=embedded_font(), **about)
        document.addPageTemplates(PageTemplate(frames=[frame], onPage=decorate))
        document.build(list(story))


def _grid(
    rows: Sequence[Sequence[Any]], widths: Sequence[float], width: float, padding: float, look: list[Any], headers: int
) -> Any:
    everywhere = (0, 0), (-1, -1)
    style = [
        ("FONTNAME", *everywhere, embedded_font()),
        ("VALIGN", *everywhere, "TOP"),
        *((f"{side}PADDING", *everywhere, padding) for side in ("TOP", "BOTTOM")),
        *((f"{side}PADDING", *everywhere, GAP / 2) for side in ("LEFT", "RIGHT")),
        ("LEFTPADDING", (0, 0), (0, -1), 0),
        ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
    ]
    sizes = [width * each / sum(widths) for each in widths]
    return Table([list(row) for row in rows], sizes, style=style + look, repeatRows=headers, hAlign="LEFT")
