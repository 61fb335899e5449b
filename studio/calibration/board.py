"""Printed calibration boards."""

import re
from dataclasses import dataclass

import numpy as np

from studio.formats.units import LENGTH, typed_metres
from studio.geometry.arrays import Floats, Indices, Mask
from studio.markers.dictionaries import STANDARD, standard_dictionary
from studio.runtime.errors import StudioError

FEWEST_CORNERS, MOST_CORNERS = 3, 50
"""Along one side."""
SMALLEST_SQUARE, LARGEST_SQUARE = 0.0001, 2.0
USUAL_MARKER = 0.75
DICTIONARIES = tuple(name for name in STANDARD if name[0].isdigit() or name in ("ARUCO_ORIGINAL", "APRILTAG_36H11"))
"""The families of markers that boards are made with."""
_MARKER_DECIMALS = 6
_TEXT = re.compile(
    rf"(?P<kind>chessboard|charuco):(?P<columns>\d{{1,6}}) *[x×] *(?P<rows>\d{{1,6}})(?::(?P<square>{LENGTH}))?"
    rf"(?::(?:dict_)?(?P<dictionary>\w+_\w+)(?::(?P<marker>{LENGTH}))?)?"
)


@dataclass(frozen=True)
class Board:
    """A chessboard or, with a `dictionary`, a ChArUco board.

    Its frame has the origin at the first inner corner, x along the row, y down the column and z into the paper.
    The square diagonally outside the origin is black.
    """

    columns: int
    """Of inner corners, as is `rows`."""
    rows: int
    square: float | None = None
    """The side of a square in metres. If it is unknown, lengths are in squares."""
    dictionary: str | None = None
    """The markers' family, such as 5X5_100."""
    marker: float = USUAL_MARKER
    """The side of a marker, as a share of a square's."""

    def __post_init__(self) -> None:
        # So that a board equals the one parsed from its text.
        object.__setattr__(self, "marker", round(self.marker, _MARKER_DECIMALS))
        if not FEWEST_CORNERS <= min(self.columns, self.rows) <= max(self.columns, self.rows) <= MOST_CORNERS:
            raise StudioError(
                f"A board has {FEWEST_CORNERS} to {MOST_CORNERS} inner corners along each side, "
                f"not {self.columns}x{self.rows}."
            )
        if self.square is not None and not SMALLEST_SQUARE <= self.square <= LARGEST_SQUARE:
            hint = f" For millimetres, write {self.square:g}mm." if self.square > LARGEST_SQUARE else ""
            raise StudioError(
                f"A board's squares are {SMALLEST_SQUARE * 1000:g} mm to {LARGEST_SQUARE:g} m wide, "
                f"not {self.square:g} m.{hint}"
            )
        if self.dictionary is None:
            return
        if self.dictionary not in DICTIONARIES:
            raise StudioError(f"'{self.dictionary}' is no family of markers. Use one of {', '.join(DICTIONARIES)}.")
        if (needed := len(self.marker_squares())) > (count := len(standard_dictionary(self.dictionary))):
            raise StudioError(
                f"This board needs {needed} markers, but {self.dictionary} has {count}. "
                "Choose a larger family or fewer corners."
            )
        if not 0.3 <= self.marker <= 0.95:
            raise StudioError(f"A marker's side is 30% to 95% of a square's, not {self.marker:.0%}.")

    def __str__(self) -> str:
        """The text that `parse_board` reads."""
        parts = ["charuco" if self.dictionary else "chessboard", f"{self.columns}x{self.rows}"]
        parts += [str(part) for part in (self.square, self.dictionary) if part is not None]
        if self.dictionary and self.marker != USUAL_MARKER:
            square = self.square or 1.0
            sides = (f"{self.marker * square:.{digits}g}" for digits in range(1, 18))
            parts.append(next(side for side in sides if round(float(side) / square, _MARKER_DECIMALS) == self.marker))
        return ":".join(parts)

    @property
    def corners(self) -> Floats:
        """The inner corners row by row, (rows × columns, 3)."""
        y, x = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return np.stack([x, y, np.zeros(len(x))], axis=-1) * (self.square or 1.0)

    @property
    def ambiguous(self) -> bool:
        """Whether it looks the same when turned by 180°."""
        return self.dictionary is None and (self.columns + self.rows) % 2 == 0

    def marker_squares(self, *, legacy: bool = False) -> Indices:
        """The column and row (markers, 2) of each white square, by marker id. The outer squares count.

        Before version 4.6, OpenCV began with a white square if the rows of squares were even in number.
        """
        y, x = np.indices((self.rows + 1, self.columns + 1))
        return np.argwhere((x + y + (legacy and self.rows % 2)) % 2)[:, ::-1]

    def pattern(self) -> tuple[Floats, Floats, Mask]:
        """The print as a table: the borders of its columns and of its rows, in squares, and which cells are black."""
        family = standard_dictionary(self.dictionary) if self.dictionary else None
        bits = family.cells if family else 0
        cuts = np.append(0.0, 0.5 + self.marker * np.linspace(-0.5, 0.5, bits + 1) if family else [])
        black = np.ones((self.rows + 1, len(cuts), self.columns + 1, len(cuts)), bool)
        for marker, (x, y) in enumerate(self.marker_squares()):
            black[y, :, x] = False
            if family:
                black[y, 1:-1, x, 1:-1] = ~family.pattern(marker)
        xs, ys = (np.append(np.arange(-1, count)[:, None] + cuts, count) for count in (self.columns, self.rows))
        return xs, ys, black.reshape(len(ys) - 1, len(xs) - 1)


def parse_board(text: str) -> Board:
    """From `chessboard:9x6[:SQUARE]` or `charuco:8x5[:SQUARE]:5X5_100[:MARKER]`, which count inner corners.

    Lengths are in metres, unless they end in a unit. Without a square's size, the marker's is in squares.
    """
    found = _TEXT.fullmatch(":".join(part.strip() for part in text.lower().split(":"))) if len(text) < 200 else None
    if found is None or (found["kind"] == "charuco") != bool(found["dictionary"]):
        raise StudioError(
            f"'{text[:200]}' does not describe a board. Give its inner corners and the side of a square, as in "
            "chessboard:9x6:20mm, and for ChArUco the markers' family too, as in charuco:8x5:20mm:5X5_100."
        )
    square = typed_metres(found["square"]) if found["square"] else None
    marker = typed_metres(found["marker"]) / (square or 1.0) if found["marker"] else USUAL_MARKER
    dictionary = found["dictionary"].upper() if found["dictionary"] else None
    return Board(int(found["columns"]), int(found["rows"]), square, dictionary, marker)
