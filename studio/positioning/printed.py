"""A printed marker as the thing that a landmark is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from studio.geometry.arrays import Mask
from studio.geometry.bending import sheet_grid
from studio.geometry.mesh import Mesh, Part, triangles_of
from studio.geometry.symmetry import Symmetries
from studio.markers.dictionaries import standard_dictionary
from studio.runtime.errors import StudioError

THICKNESS = 0.002
"""Of the sheet that stands for it in the views, in sides."""
INK, PAPER, BACK = 15, 245, 150


@dataclass(frozen=True)
class PrintedMarker:
    """Its frame has the origin in the middle of the pattern, x to the right, y up and z out of the print."""

    dictionary: str
    """The name of a standard one."""
    id: int
    side: float
    """Of the black square, in metres."""

    @property
    def name(self) -> str:
        return f"Marker {self.id}"

    @property
    def pattern(self) -> Mask:
        return standard_dictionary(self.dictionary).pattern(self.id)

    @property
    def mesh(self) -> Mesh:
        """The flat sheet, with a white margin of one cell."""
        return _sheet(self)

    @property
    def symmetries(self) -> Symmetries:
        return Symmetries()

    def looks_like(self, other: "PrintedMarker") -> bool:
        """Whatever their sizes and dictionaries: 5X5_50 and 5X5_100, for one, begin with the same patterns."""
        own, theirs = self.pattern, other.pattern
        return any(np.array_equal(np.rot90(own, turns), theirs) for turns in range(4))


def check_distinct(named: Iterable[tuple[str, PrintedMarker]]) -> None:
    """Refuses two landmarks, given with their names, that no photo could tell apart."""
    for (name, marker), (_, other) in combinations(named, 2):
        if marker.looks_like(other):
            raise StudioError(
                f"Marker {other.id} of {other.dictionary} is already the landmark {name}. Each needs its own id."
            )


@lru_cache(maxsize=256)
def _sheet(marker: PrintedMarker) -> Mesh:
    white = np.pad(marker.pattern, 1, constant_values=True)
    cell = marker.side / (len(white) - 2)
    middles, square = sheet_grid(len(white), cell * (len(white) - 1) / 2), sheet_grid(2)[[0, 2, 3, 1]]
    front = np.pad(middles[:, None] + cell * square, ((0, 0), (0, 0), (0, 1)))
    back = np.column_stack([square[::-1] * cell * len(white), np.full(4, -THICKNESS * marker.side)])
    greys = np.append(np.where(white, PAPER, INK), BACK).astype(np.uint8)
    faces = triangles_of(np.arange(4 * len(greys)).reshape(-1, 4))
    return Mesh((Part(np.vstack([*front, back]), faces, greys.repeat(12).reshape(-1, 3)),))
