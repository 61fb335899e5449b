"""What the user says a venue is.

The venue's frame is its file's own, in metres and turned so that z is up. It is never shifted or levelled, so survey
coordinates and cameras that were placed elsewhere keep their meaning.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

Outline: TypeAlias = tuple[tuple[float, float], ...]
"""(x, y) corners in the venue's frame."""
Corner: TypeAlias = tuple[float, float, float]
VenueKind: TypeAlias = Literal["mesh", "cloud", "plan"]


@dataclass(frozen=True)
class Shape:
    """Something drawn from above. A later shape acts on what the file and the earlier shapes leave."""

    kind: Literal["wall", "obstacle", "erase", "floor"]
    """A wall runs along the outline, and the others fill it. Floor is area to cover that would not be found so."""
    outline: Outline
    bottom: float
    """A z in the venue's frame, as is `top`."""
    top: float
    thickness: float = 0.15
    """Of a wall."""
    name: str = ""


@dataclass(frozen=True)
class Venue:
    kind: VenueKind
    path: Path | None
    """None for a plan that is drawn on blank paper."""
    unit: str | None = None
    """Of a mesh or a cloud whose file does not state one."""
    up: str = "z"
    """The file's axis that points up: x, y, z, -x, -y or -z."""
    crop: tuple[Corner, Corner] | None = None
    """The lowest and highest corner of what is kept. By default, all but stray points."""
    floor_level: float | None = None
    """About the z of the floor to cover. By default it is found; a plan's is 0."""
    plan_scale: float | None = None
    """Metres per unit of the drawing: a picture's pixel, a PDF's point, a DXF's unit. Its y points up the page."""
    plan_page: int = 0
    plan_height: float = 3.0
    """Of a plan's ceiling."""
    shapes: tuple[Shape, ...] = ()
    voxel_size: float = 0.25
