"""Tables that people type or save from a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from studio.formats.failures import check_size
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

SEPARATORS = ",;\t "
MOST_BYTES = 20_000_000
MOST_TITLE_LINES = 100
SUMMARIES = ("total", "totals", "sum", "average", "mean")
FLAGS = dict.fromkeys(("1", "yes", "y", "true", "x"), True) | dict.fromkeys(("", "0", "no", "n", "false"), False)
_HEADING = re.compile(r"[#\s]*(.*?)\s*(?:[(\[](.*)[)\]])?\s*", re.DOTALL)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}([{group}'’\s]\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.IGNORECASE
    )
    for mark, group in (".,", ",.")
}
"""By decimal mark."""


@dataclass(frozen=True)
class Row:
    line: int
    """In the file, counted from 1."""
    numbers: dict[str, float]
    """Without the optional ones that are left empty."""
    texts: dict[str, str]
    """Empty where the cell or its whole column is missing."""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    units: dict[str, str]
    """Of the columns with a heading such as "x (mm)"."""


def read_sheet(
    path: Path,
    numbers: Sequence[str],
    texts: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    optional_numbers: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    most_bytes: int = MOST_BYTES,
) -> Sheet:
    """The rows below the header that names these columns, in lower case. Use it inside `reading`.

    `numbers` and `texts` must be filled in on every row. `optional` columns hold text. Others are ignored.
    `aliases` lead from other headings to these names.
    """
    check_size(path, most_bytes)
    lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    required = [*texts, *numbers]
    header = find_header(lines, required, aliases or {})
    if header is None:
        raise StudioError(f"it has no header line that names the columns {', '.join(required)}")
    start, separator, headings = header
    names = [name for name, _ in headings]
    if twice := [name for name in (*required, *optional, *optional_numbers) if names.count(name) > 1]:
        raise StudioError(f"line {start} has two columns named {twice[0]}")
    table = {}
    for line, cells in records(lines[start:], separator, start):
        # A point may be named #1.
        if not any(cells) or re.match(r"#(\s|$)", cells[0]):
            continue
        if cells[0].lower().rstrip(":") in SUMMARIES:
            raise StudioError(f"line {line} ('{cells[0]}') seems to sum up the others. Delete or rename it")
        if any(cells[len(names) :]):
            raise StudioError(
                f"line {line} has {len(cells)} values, but the header has {len(names)} columns. "
                "Put quotes around a value that holds the separator, or separate the columns with semicolons"
            )
        table[line] = row = dict(zip(names, cells, strict=False))
        if empty := [name for name in required if not row.get(name)]:
            raise StudioError(f"line {line} has no value for {empty[0]}")
    numeric = {
        line: {name: row[name] for name in (*numbers, *optional_numbers) if row.get(name)}
        for line, row in table.items()
    }
    mark = decimal_mark({(line, name): cell for line, row in numeric.items() for name, cell in row.items()}, separator)
    rows = [
        Row(
            line,
            {name: value for name, cell in numeric[line].items() if (value := number(cell, mark)) is not None},
            {n: _name(row.get(n, "")) for n in (*texts, *optional)},
        )
        for line, row in table.items()
    ]
    return Sheet(rows, {name: unit for name, unit in headings if unit})


def write_table(path: Path, columns: Iterable[str], rows: Iterable[Iterable[object]], *, plain: bool = False) -> None:
    """As CSV, in which None is an empty cell. Pass users' text through `cell_text`.

    Excel reads UTF-8 only after a byte-order mark. A `plain` table is for programs, and has none.
    """
    encoding, ending = ("utf-8", "\n") if plain else ("utf-8-sig", "\r\n")
    with replacing(path) as scratch, scratch.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, lineterminator=ending).writerows(chain([columns], rows))


def yes_or_no(cell: str) -> bool | None:
    """None if it is neither. An empty cell is no."""
    word = cell.lower()
    # A spreadsheet may give 1 as 1.00 or 1,00.
    return FLAGS.get(word[0] if word[1:].rstrip("0") in (".", ",") else word)


def cell_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula. `read_sheet` takes it off again."""
    return f"'{name}" if _FORMULA.match(name) else name


def _name(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def find_header(
    lines: list[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[tuple[str, str]]] | None:
    """Its line, the separator, and each column's name and unit."""
    aliases = {name.replace("_", " "): name for name in required} | dict(aliases)
    for index, line in enumerate(lines[:MOST_TITLE_LINES]):
        for separator in SEPARATORS:
            joined = re.sub(r" (?=[(\[])", "", line.lstrip("#/"))
            cells = next(records([joined.lower()], separator, index), (0, []))[1]
            headings = [
                (aliases.get(match[1].replace("_", " "), match[1]), match[2] or "")
                for match in map(_HEADING.fullmatch, cells)
                if match
            ]
            if set(required) <= {name for name, _ in headings}:
                while not headings[-1][0]:
                    headings.pop()
                return index + 1, separator, headings
    return None


def records(lines: list[str], separator: str, before: int) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with its line in a file that has `before` lines above these."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield before + reader.line_num, [cell.strip() for cell in cells]


def decimal_mark(cells: dict[tuple[int, str], str], separator: str) -> str:
    """Of numbers by line and column. The file has one, which any number that can be read only one way gives away."""
    readings: dict[str, dict[tuple[int, str], float]] = {mark: {} for mark in _NUMBERS}
    for (line, name), cell in cells.items():
        values = {mark: value for mark in _NUMBERS if (value := number(cell, mark)) is not None}
        if not values:
            raise StudioError(f"line {line} has '{cell[:40]}' for {name}, where a number belongs")
        readings = {mark: reading for mark, reading in readings.items() if mark in values}
        if not readings:
            raise StudioError(f"line {line} has '{cell}' for {name}, with another decimal mark than the lines before")
        for mark, reading in readings.items():
            reading[line, name] = values[mark]
    first, *others = readings.values()
    for (line, name), cell in cells.items():
        # Only where semicolons separate the columns is a point likely to group thousands.
        if others and ("," in cell or ("." in cell and separator == ";")):
            raise StudioError(
                f"line {line} has '{cell}' for {name}, which may be {first[line, name]:g} or "
                f"{others[0][line, name]:g}. Add a decimal place, or write it without a thousands separator"
            )
    return next(iter(readings))


def number(cell: str, mark: str) -> float | None:
    cell = cell.replace("−", "-")
    if not _NUMBERS[mark].fullmatch(cell):
        return None
    value = float(re.sub(rf"[^\deE+\-{mark}]", "", cell).replace(mark, "."))
    return value if math.isfinite(value) else None
