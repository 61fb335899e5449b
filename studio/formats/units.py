"""Units of length, and the question to ask when a file has none."""

import math
from pathlib import Path

from studio.runtime.errors import StudioError

METRES_PER_UNIT: dict[str, float] = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}
ALL_UNITS = METRES_PER_UNIT | {"us-ft": 1200 / 3937}
"""With the US survey foot, which differs from the foot only in survey coordinates."""
LENGTH = rf"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)? *(?:{'|'.join(METRES_PER_UNIT)})?"
"""The pattern of a typed length, such as 0.05 or 50mm."""


class UnitNeeded(StudioError):
    """A mesh file does not say what its numbers mean. `extent` is its size along x, y and z in those numbers."""

    def __init__(self, path: Path, extent: tuple[float, float, float]) -> None:
        # Pickle rebuilds an exception from the arguments given here.
        super().__init__(path, extent)
        self.path, self.extent = path, extent

    def size_if(self, unit: str) -> str:
        """The object's real size if the file is in `unit`, such as "7.26 × 7.35 × 21.5 cm"."""
        metres = [side * metres_per(unit) for side in self.extent]
        shown = "m" if max(metres) >= 1 else "cm" if max(metres) >= 0.01 else "mm"
        return " × ".join(f"{float(f'{side / metres_per(shown):.3g}'):g}" for side in metres) + f" {shown}"

    def __str__(self) -> str:
        sizes = "".join(f"\n  {unit:>2}: {self.size_if(unit)}" for unit in METRES_PER_UNIT)
        return f"{self.path} does not say what unit it is in. Give the unit that makes its size right:{sizes}"


def metres_per(unit: str) -> float:
    if unit not in ALL_UNITS:
        raise StudioError(f"'{unit}' is not a unit. Use one of {', '.join(METRES_PER_UNIT)}.")
    return ALL_UNITS[unit]


def typed_metres(length: str) -> float:
    """From text that matches `LENGTH`. A bare number is in metres."""
    number = length.rstrip("".join(METRES_PER_UNIT))
    unit = length[len(number) :]
    return round(float(number) * METRES_PER_UNIT[unit], 12) if unit else float(number)


def unit_name(metres: float) -> str:
    """The short name of a unit that is `metres` long, or that length written out."""
    names = (name for name, length in ALL_UNITS.items() if math.isclose(length, metres, rel_tol=1e-6))
    return next(names, f"{metres:g} m")
