"""Families of markers: which pattern has which id."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from studio.geometry.arrays import Mask
from studio.runtime.errors import StudioError

STANDARD = (
    *(f"{bits}X{bits}_{count}" for bits in (4, 5, 6, 7) for count in (50, 100, 250, 1000)),
    *("ARUCO_ORIGINAL", "ARUCO_MIP_36H12", "APRILTAG_16H5", "APRILTAG_25H9", "APRILTAG_36H10", "APRILTAG_36H11"),
)
"""OpenCV's."""
FEWEST_BITS, MOST_BITS = 4, 7


@dataclass(frozen=True, eq=False)
class Dictionary:
    name: str
    bits: Mask
    """(ids, n, n), by rows from the top left, true where white."""

    def __post_init__(self) -> None:
        if not FEWEST_BITS <= self.bits.shape[1] <= MOST_BITS:
            raise StudioError(
                f"The markers of {self.name} have {self.bits.shape[1]} bits a side; "
                f"{FEWEST_BITS} to {MOST_BITS} can be read."
            )

    def __len__(self) -> int:
        return len(self.bits)

    @property
    def cells(self) -> int:
        """Along the black square, with its border."""
        return int(self.bits.shape[1]) + 2

    @property
    def chance(self) -> float:
        """That a random pattern is one of its codes, at some turn."""
        return 4 * len(self) / 2.0 ** self.bits[0].size

    def pattern(self, marker_id: int) -> Mask:
        """(cells, cells), true where white."""
        if not 0 <= marker_id < len(self):
            raise StudioError(f"{self.name} has no marker {marker_id}: its ids run from 0 to {len(self) - 1}.")
        return np.pad(self.bits[marker_id], 1)

    @cached_property
    def turned(self) -> Mask:
        """(4, ids, n, n): each pattern after so many quarter turns, counter-clockwise."""
        return np.stack([np.rot90(self.bits, turns, (1, 2)) for turns in range(4)])


@cache
def standard_dictionary(name: str) -> Dictionary:
    """One of STANDARD, in either case, with or without OpenCV's `DICT_`."""
    known = name.strip().upper().removeprefix("DICT_")
    if known not in STANDARD:
        raise StudioError(f"'{name}' is no family of markers. Use one of {', '.join(STANDARD)}.")
    family = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{known}"))
    count = family.markerSize
    # Each id's first bytes hold its upright pattern; the last of them is filled from the right.
    bits = np.unpackbits(family.bytesList.reshape(len(family.bytesList), 4, -1)[:, 0], axis=1)
    whole = count**2 // 8 * 8
    kept = np.delete(bits, np.s_[whole : whole + bits.shape[1] - count**2], axis=1)
    return Dictionary(known, kept.reshape(-1, count, count).astype(bool))
