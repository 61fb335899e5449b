"""Text in any script on a PDF page.

Latin, Greek and Cyrillic are set in Open Sans, which is embedded. Other scripts are shaped by HarfBuzz in a font of
the system's and drawn as outlines, which takes any kind of font file, with the text attached for search and copying.
A character that no font has is written as its code, such as [U+13000].
"""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

FONT_FOLDERS = {
    "win32": (r"%WINDIR%\Fonts", r"%LOCALAPPDATA%\Microsoft\Windows\Fonts"),
    "darwin": ("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
}.get(sys.platform, ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"))
_RIGHT_TO_LEFT = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_BACKWARDS = re.compile(rf"([{_RIGHT_TO_LEFT}](?:[{_RIGHT_TO_LEFT}\d\s.,/-]*[{_RIGHT_TO_LEFT}\d])?)")
"""A stretch that is read from right to left, with the numbers in it."""


class _Run(NamedTuple):
    text: str
    font: Any
    """HarfBuzz's, or None for the embedded one."""


@cache
def embedded_font(bold: bool = False) -> str:
    """The name under which ReportLab knows it."""
    name = f"OpenSans-{'Bold' if bold else 'Regular'}"
    pdfmetrics.registerFont(TTFont(name, str(distribution("vispy").locate_file(f"vispy/util/fonts/data/{name}.ttf"))))
    return name


def unprintable(text: str) -> bool:
    """Whether some character of it will be written as its code."""
    return any(not _is_embedded(letter) and _system_font(letter) is None for letter in _cleaned(text))


def text_width(text: str, size: float, bold: bool = False) -> float:
    """In points, as is `size`."""
    return size * sum(_width(run, bold) for run in _runs(text))


def draw_line(page: Any, x: float, y: float, text: str, size: float, bold: bool = False) -> None:
    """In the page's fill colour, from a place on the baseline in points."""
    for run in _runs(text):
        if run.font is None:
            page.setFont(embedded_font(bold), size)
            page.drawString(x, y, run.text)
        else:
            _draw_outlines(page, x, y, run, size)
        x += size * _width(run, bold)


def wrapped(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Lines no wider than `width`. A word that is wider is broken anywhere."""
    lines = [""]
    for word in filter(None, _cleaned(text).split(" ")):
        pieces = [word] if text_width(word, size, bold) <= width else list(word)
        for index, piece in enumerate(pieces):
            longer = lines[-1] + " " * bool(lines[-1] and not index) + piece
            if lines[-1] and text_width(longer, size, bold) > width:
                lines.append(piece)
            else:
                lines[-1] = longer
    return lines


def _cleaned(text: str) -> str:
    text = re.sub(r"[^\S\xa0]", " ", unicodedata.normalize("NFC", text))
    return "".join(letter for letter in text if unicodedata.category(letter) not in ("Cc", "Cs") and not _hint(letter))


def _hint(letter: str) -> bool:
    """Whether it only tells how to set its neighbours. The joiners are kept, since they change words."""
    return "\ufe00" <= letter <= "\ufe0f" or (unicodedata.category(letter) == "Cf" and letter not in "\u200c\u200d")


def _is_embedded(letter: str) -> bool:
    return ord(letter) in pdfmetrics.getFont(embedded_font()).face.charToGlyph


@lru_cache(4096)
def _runs(text: str) -> tuple[_Run, ...]:
    """From left to right."""
    runs: list[_Run] = []
    for index, stretch in enumerate(_BACKWARDS.split(_cleaned(text))):
        if index % 2:
            parts = re.split(r"(\d+(?:[.,]\d+)*|[\s.,/-])", stretch)
            runs += reversed([run for part in parts for run in _by_font(part)])
        else:
            runs += _by_font(stretch)
    return tuple(runs)


def _by_font(text: str) -> Iterator[_Run]:
    letters: list[_Run] = []
    for letter in text:
        # Letters join only within one font, so a word stays in the font that it began in.
        font = letters[-1].font if letters else None
        if font is None or letter.isascii() or not font.get_nominal_glyph(ord(letter)):
            font = None if _is_embedded(letter) else _system_font(letter)
        letters.append(_Run(letter if font or _is_embedded(letter) else f"[U+{ord(letter):04X}]", font))
    for font, run in groupby(letters, lambda each: each.font):
        yield _Run("".join(each.text for each in run), font)


@cache
def _system_fonts() -> list[Any]:
    """Those with outlines, and the plain sans-serif ones first."""
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in FONT_FOLDERS]
    paths = [path for folder in folders for path in folder.rglob("*.[oOtT][tT][fFcC]") if os.access(path, os.R_OK)]
    styled = re.compile("bold|black|ital|obli|light|thin|mono|cond|serif", re.IGNORECASE)
    paths.sort(key=lambda path: (len(styled.findall(path.stem)), "sans" not in path.stem.lower(), path.stem))
    # macOS has a font that draws a box for every character.
    faces = (uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path))) for path in paths if path.stem != "LastResort")
    return [uharfbuzz.Font(face) for face in faces if not {"CBDT", "sbix", "COLR"} & set(face.table_tags)]


@cache
def _system_font(letter: str) -> Any:
    return next((font for font in _system_fonts() if font.get_nominal_glyph(ord(letter))), None)


def _shaped(run: _Run) -> Any:
    buffer = uharfbuzz.Buffer()
    buffer.add_str(run.text)
    buffer.guess_segment_properties()
    uharfbuzz.shape(run.font, buffer)
    return buffer


def _width(run: _Run, bold: bool) -> float:
    """At a size of one."""
    if run.font is None:
        return pdfmetrics.stringWidth(run.text, embedded_font(bold), 1)
    return sum(place.x_advance for place in _shaped(run).glyph_positions) / run.font.face.upem


def _draw_outlines(page: Any, x: float, y: float, run: _Run, size: float) -> None:
    # HarfBuzz turns quadratic curves into cubic ones when it is given no way to draw them.
    pen = uharfbuzz.DrawFuncs()
    pen.set_move_to_func(lambda x, y, path: path.moveTo(x, y))
    pen.set_line_to_func(lambda x, y, path: path.lineTo(x, y))
    pen.set_cubic_to_func(lambda *values: values[-1].curveTo(*values[:-1]))
    pen.set_close_path_func(lambda path: path.close())
    buffer, scale, advance = _shaped(run), size / run.font.face.upem, 0
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        path = page.beginPath()
        run.font.draw_glyph(glyph.codepoint, pen, path)
        if path.getCode():
            page.saveState()
            page.transform(scale, 0, 0, scale, x + (advance + place.x_offset) * scale, y + place.y_offset * scale)
            page.drawPath(path, stroke=0, fill=1, fillMode=1)
            page.restoreState()
        advance += place.x_advance
    page.saveState()
    page.addLiteral(f"/Span <</ActualText <feff{run.text.encode('utf-16-be').hex()}>>> BDC")
    hidden = page.beginText(x, y)
    hidden.setTextRenderMode(3)
    hidden.setFont(embedded_font(), size)
    hidden.setHorizScale(100 * advance * scale / text_width("?", size))
    hidden.textOut("?")
    page.drawText(hidden)
    page.addLiteral("EMC")
    page.restoreState()
