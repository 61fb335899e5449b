"""Tables of surveyed points with their pixels, and of pixels along straight edges."""

from collections.abc import Sequence
from pathlib import Path

from studio.formats.failures import reading
from studio.formats.sheet import Row, read_sheet, write_table, yes_or_no
from studio.formats.units import metres_per
from studio.geometry.pairs import PointPair
from studio.runtime.errors import StudioError

CHECK_WORDS = {"check": True, "fit": False}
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
    groups = enumerate((pairs, checks))
    rows = ([*map(float, (*point, *pixel)), check] for check, group in groups for point, pixel in group)
    write_table(path, [*"xyzuv", "check"], rows, plain=True)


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
    cell = row.texts["check"]
    if (check := CHECK_WORDS.get(cell.lower(), yes_or_no(cell))) is None:
        raise StudioError(f"line {row.line} has '{cell}' for check, where yes or no belongs")
    return check
