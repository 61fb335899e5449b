"""Tables of surveyed points with their pixels, and of pixels along straight edges."""

import csv
from collections.abc import Sequence
from pathlib import Path

from studio.formats.failures import reading
from studio.formats.sheet import Row, read_sheet
from studio.formats.units import metres_per
from studio.geometry.pairs import PointPair
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

CHECK_WORDS = ("1", "yes", "y", "true", "x", "check")
FIT_WORDS = ("", "0", "no", "n", "false", "fit")
FEWEST_ON_A_LINE = 3


def read_pairs(path: Path, unit: str | None = "m") -> tuple[tuple[PointPair, ...], tuple[PointPair, ...]]:
    """The pairs to fit and the pairs to check, in metres, from the columns x, y, z (in `unit`), u, v and check.

    With no `unit`, it is that of the headings, or else the metre.
    """
    fitted: list[PointPair] = []
    checks: list[PointPair] = []
    with reading(path):
        sheet = read_sheet(path, tuple("xyzuv"), optional=("name", "check"))
        unit = unit or sheet.units.get("x", "m")
        scale = metres_per(unit)
        if other := [axis for axis in "xyz" if sheet.units.get(axis, unit) != unit]:
            raise StudioError(f"its column {other[0]} is in {sheet.units[other[0]]}, but the unit given is {unit}")
        if not sheet.rows:
            raise StudioError("it has no points below its header")
        for row in sheet.rows:
            x, y, z, u, v = row.numbers.values()
            (checks if _is_check(row) else fitted).append(PointPair((x * scale, y * scale, z * scale), (u, v)))
    return tuple(fitted), tuple(checks)


def write_pairs(path: Path, pairs: Sequence[PointPair], checks: Sequence[PointPair] = ()) -> None:
    """In metres, with every digit."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*"xyzuv", "check"])
        for check, group in enumerate((pairs, checks)):
            writer.writerows([*map(float, (*point, *pixel)), check] for point, pixel in group)


def read_lines(path: Path) -> list[list[tuple[float, float]]]:
    """The pixels of each straight edge, from the columns line (any name), u and v."""
    edges: dict[str, list[Row]] = {}
    with reading(path):
        for row in read_sheet(path, ("u", "v"), ("line",)).rows:
            edges.setdefault(row.texts["line"], []).append(row)
        if not edges:
            raise StudioError("it has no points below its header")
        for name, rows in edges.items():
            if len(rows) < FEWEST_ON_A_LINE:
                raise StudioError(
                    f"the edge '{name}' at line {rows[0].line} needs at least {FEWEST_ON_A_LINE} points to show a bend"
                )
    return [[(row.numbers["u"], row.numbers["v"]) for row in rows] for rows in edges.values()]


def _is_check(row: Row) -> bool:
    word = row.texts["check"].lower()
    # A spreadsheet may give 1 as 1.00 or 1,00.
    word = word[0] if word[1:].rstrip("0") in (".", ",") else word
    if word not in CHECK_WORDS + FIT_WORDS:
        raise StudioError(f"line {row.line} has '{row.texts['check']}' for check, where yes or no belongs")
    return word in CHECK_WORDS
