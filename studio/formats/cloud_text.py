"""Point clouds as text: XYZ, TXT, CSV and PTS.

The dialect is taken from the first lines. A block of lines that NumPy's parser refuses is read again cell by cell, by
the rules of `sheet`, which either makes sense of it or names the line.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from studio.formats.cloud_chunks import Chunk, Cloud, check_count, gathered
from studio.formats.ply import CUT_OFF
from studio.formats.sheet import MOST_TITLE_LINES, SEPARATORS, decimal_mark, find_header, number, records
from studio.formats.units import ALL_UNITS
from studio.geometry.arrays import Floats
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

LINES = 50_000
SAMPLE_LINES = 1000
ALIASES = {
    **dict.fromkeys(("easting", "east"), "x"),
    **dict.fromkeys(("northing", "north"), "y"),
    **dict.fromkeys(("elevation", "elev"), "z"),
    **{name: name[0] for name in ("red", "green", "blue")},
}
MISSING = ("nan", "-nan", "+nan", "inf", "-inf", "+inf")
NAME_THE_COLUMNS = "Add a first line that names the columns, with x, y and z among them"


@dataclass(frozen=True)
class _Dialect:
    start: int
    """How many lines lie above the first point."""
    separator: str
    mark: str
    columns: tuple[int, ...]
    """Of x, y and z, and then of red, green and blue if there are any."""
    width: int | None
    """How many values each line has, where no header says what they are."""
    unit: str | None
    count: int | None
    """Of points, where a line of its own above the first gives it. PTS has such a line before each scan."""


def read_text_cloud(path: Path, progress: Progress) -> Cloud:
    with path.open(encoding="utf-8-sig") as file:
        head = list(islice(file, MOST_TITLE_LINES + SAMPLE_LINES))
        dialect = _dialect(head, path.suffix.lower() == ".pts")
        check_count(dialect.count or 0)
        most = len(head)
        while text := file.read(1 << 22):
            progress.report("Counting points")
            check_count(most := most + text.count("\n"))
        file.seek(0)
        return gathered(_chunks(file, dialect), most + 1, progress, dialect.unit)


def text_records(file: TextIO, width: int, count: int, last: bool) -> Iterator[Floats]:
    """The next `count` lines of `width` numbers, in blocks (m, width). If they are `last`, no more may follow."""
    lines = (line for line in file if not line.isspace())
    with file:
        for start in range(0, count, LINES):
            block = list(islice(lines, min(LINES, count - start)))
            if len(block) < min(LINES, count - start) or len(block[-1].split()) < width:
                raise StudioError(CUT_OFF)
            try:
                yield np.loadtxt(block, ndmin=2, comments=None).reshape(len(block), width)
            except ValueError:
                row, line = next((row, line) for row, line in enumerate(block) if not _is_row(line.split(), width))
                raise StudioError(f"point {start + row + 1} is '{line.strip()[:60]}', not {width} numbers") from None
        if last and next(lines, None):
            raise StudioError("it holds more points than its header declares")


def _is_row(cells: list[str], width: int) -> bool:
    return len(cells) == width and all("," not in cell and _value(cell, ".") is not None for cell in cells)


def _value(cell: str, mark: str) -> float | None:
    return math.nan if cell.lower() in MISSING else number(cell, mark)


def _is_number(cell: str) -> bool:
    return any(_value(cell, mark) is not None for mark in ".,")


def _filled(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, and none at all of a comment."""
    while cells and not cells[-1]:
        cells.pop()
    return [] if (cells and cells[0].startswith(("# ", "//"))) or cells[:1] == ["#"] else cells


def _dialect(head: list[str], pts: bool) -> _Dialect:
    header = find_header(head, "xyz", ALIASES) or find_header(head, "xyz", ALIASES | {"height": "z"})
    start, separator, headings = header or (*_first_point(head), [])
    start += bool(header and head[start:] and head[start].strip().isdecimal())
    count = int(head[start - 1]) if start and head[start - 1].strip().isdecimal() else None
    rows = {line: cells for line, cells in records(head[start:], separator, start) if len(_filled(cells)) > 2}
    names, units = [name for name, _ in headings], {unit for name, unit in headings if name in ("x", "y", "z") and unit}
    if twice := [axis for axis in "xyz" if names.count(axis) > 1]:
        raise StudioError(f"line {start} has two columns named {twice[0]}")
    if len(units) > 1 or not units <= set(ALL_UNITS):
        raise StudioError(f"x, y and z must share one of the units {', '.join(ALL_UNITS)}, but have {', '.join(units)}")
    columns = [names.index(axis) for axis in "xyz"] if header else [0, 1, 2]
    cells = {
        (line, axis): row[column]
        for line, row in rows.items()
        for axis, column in zip("xyz", columns, strict=True)
        if column < len(row) and row[column].lower() not in ("", *MISSING)
    }
    mark = decimal_mark(cells, separator)
    if header:
        columns += [names.index(name) for name in "rgb"] if set("rgb") <= set(names) else []
        return _Dialect(start, separator, mark, tuple(columns), None, next(iter(units), None), count)
    width = len(next(iter(rows.values())))
    table = np.array([[_value(cell, mark) for cell in row] for row in rows.values() if len(row) == width], float)
    steps = np.diff(table[:, 0])
    if width > 3 and len(steps) > 2 and (steps > 0).all() and np.median(steps) == 1:
        raise StudioError(f"its first column seems to number the points. {NAME_THE_COLUMNS}")
    # PTS puts the intensity before the colour.
    for first in (4, 3) if pts else (3, 4):
        shades = table[:, first : first + 3]
        if shades.shape[1] == 3 and np.isin(shades, np.arange(256)).all() and shades.max() > 1:
            columns += range(first, first + 3)
            break
    return _Dialect(start, separator, mark, tuple(columns), width, None, count)


def _first_point(head: list[str]) -> tuple[int, str]:
    """The index of the first line that starts with three numbers, and its separator."""
    for index, line in enumerate(head[:MOST_TITLE_LINES]):
        # Commas come last, since they may be decimal marks.
        for separator in reversed(SEPARATORS) if ", " not in line else SEPARATORS:
            cells = _filled(next(records([line], separator, 0), (0, []))[1])
            if len(cells) >= 3 and all(map(_is_number, cells[:3])):
                return index, separator
    raise StudioError(f"it has no lines that start with three numbers. {NAME_THE_COLUMNS}")


def _chunks(file: TextIO, dialect: _Dialect) -> Iterator[Chunk]:
    counts = [] if dialect.count is None else [dialect.count]
    lines, before, total = islice(file, dialect.start, None), dialect.start, 0
    while block := list(islice(lines, LINES)):
        try:
            values = _parsed(block, dialect)
        except (ValueError, IndexError):
            values = np.fromiter(chain.from_iterable(_by_cell(block, dialect, before, counts)), float)
            values = values.reshape(-1, len(dialect.columns))
        before, total = before + len(block), total + len(values)
        yield Chunk(values[:, :3], values[:, 3:] if len(dialect.columns) > 3 else None)
    if total < sum(counts):
        raise StudioError(f"it is cut off after {total:,} of {sum(counts):,} points")


def _parsed(block: list[str], dialect: _Dialect) -> Floats:
    if dialect.mark == ",":
        text = "".join(block)
        if "." in text or dialect.separator == ",":
            raise ValueError
        block = text.replace(",", ".").split("\n")
    with warnings.catch_warnings(action="ignore"):
        values = np.loadtxt(
            block,
            delimiter=dialect.separator.strip(" ") or None,
            usecols=None if dialect.width else dialect.columns,
            comments=None,
            quotechar='"',
            ndmin=2,
        )
    if dialect.width and values.shape[1] != dialect.width:
        raise ValueError
    return values[:, dialect.columns] if dialect.width else values


def _by_cell(block: list[str], dialect: _Dialect, before: int, counts: list[int]) -> Iterator[list[float]]:
    for line, cells in records(block, dialect.separator, before):
        if not _filled(cells):
            continue
        if counts and len(cells) == 1 and cells[0].isdecimal():
            counts.append(int(cells[0]))
            continue
        if len(cells) <= max(dialect.columns) or (dialect.width and len(cells) != dialect.width):
            expected = dialect.width or max(dialect.columns) + 1
            raise StudioError(f"line {line} has {len(cells)} values where {expected} belong; the file may be cut off")
        values = [_value(cells[column], dialect.mark) for column in dialect.columns]
        if None in values:
            cell = cells[dialect.columns[values.index(None)]]
            raise StudioError(f"line {line} has '{cell[:40]}' where a number belongs")
        yield [value for value in values if value is not None]
