"""Printed calibration boards."""

from dataclasses import dataclass

import numpy as np

from studio.geometry.arrays import Floats


@dataclass(frozen=True)
class Board:
    """A chessboard or, with a `dictionary`, a ChArUco board.

    Its frame has the origin at the first inner corner, x along the row, y down the column and z into the paper.
    """

    columns: int
    """Of inner corners, as is `rows`."""
    rows: int
    square: float | None = None
    """The side of a square in metres. If it is unknown, lengths are in squares."""
    dictionary: str | None = None
    """The markers' family, such as 5X5_100."""
    marker: float = 0.75
    """The side of a marker, as a share of a square's."""

    @property
    def corners(self) -> Floats:
        """The inner corners row by row, (rows × columns, 3)."""
        y, x = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return np.stack([x, y, np.zeros(len(x))], axis=-1) * (self.square or 1.0)

    @property
    def ambiguous(self) -> bool:
        """Whether it looks the same when turned by 180°."""
        return self.dictionary is None and (self.columns + self.rows) % 2 == 0
