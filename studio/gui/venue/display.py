"""What the views are asked to show of a venue, and what the worker hands them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from studio.coverage import colours
from studio.coverage.colours import Colour
from studio.coverage.coverage import Measures, Seen
from studio.coverage.goals import Goals
from studio.coverage.space import Cell, Space
from studio.coverage.summary import Summary
from studio.geometry.arrays import Floats, Indices, Mask, Pixels
from studio.gui.venue.faces import Painted
from studio.positioning.reach import ReachSummary

Address = tuple[int, int, int]
Mode = Literal["layer", "slice", "volume"]
MODES: tuple[Mode, ...] = get_args(Mode)
PHONE_MEASURES = {"phone": "Phone position error", "live": "Phone position error, no EXIF"}
MEASURES = (
    {name: metric.title for name, metric in colours.METRICS.items()}
    | PHONE_MEASURES
    | {"camera": "The selected camera"}
)
OCCUPIED: Colour = (150, 158, 176)
UNKNOWN: Colour = (34, 38, 48)
"""These two stand in for the report's, which are meant for white paper."""
OTHERS: Colour = (62, 74, 104)
ALONE: Colour = (250, 226, 60)


@dataclass(frozen=True)
class Display:
    metric: str = "density"
    mode: Mode = "layer"
    """A layer follows the floor, and a slice is level. Beside the volume, the plan shows the layer."""
    height: float | None = None
    """Above the floor. By default, where each zone's requirement is checked."""
    cut: float | None = None
    """How far above the floor the 3D view cuts the venue open. By default, just under the ceiling."""
    hidden: frozenset[int] = frozenset()
    """The places in `legend_of` of the classes that the 3D view leaves out."""
    camera: int | None = None
    """For the measure "camera": its place in the layout."""


def legend_of(metric: str, goals: Goals, camera: str = "Selected") -> list[tuple[str, Colour]]:
    if metric == "camera":
        own = [(f"{camera} and others", colours.MET), (f"{camera} alone", ALONE)]
        return [("No camera", colours.BLIND), ("Other cameras", OTHERS), *own, ("Unverified", colours.UNVERIFIED)]
    if metric in PHONE_MEASURES:
        return [*colours.legend("phone", goals), ("Ambiguous", colours.UNVERIFIED)]
    return [*colours.legend(metric, goals), ("Unverified", colours.UNVERIFIED)]


class Storey(NamedTuple):
    """The z of the floor and of the ceiling."""

    floor: float
    ceiling: float


class Scenery(NamedTuple):
    points: Painted
    triangles: Painted


@dataclass(frozen=True, eq=False)
class Model:
    """A venue with no cameras."""

    space: Space
    """Without its triangles."""
    storey: Storey
    """The usual floor, and the ceiling where it is low."""
    origin: Floats
    """(3,): what is drawn is counted from here, so that single precision is enough."""
    scenery: Scenery
    coarse: Scenery
    """For a view that is moving."""
    spacing: float
    """About how far apart the scenery's points are."""

    @property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and highest corner of the voxels, in the venue's frame."""
        return self.space.origin + np.outer([0, self.space.size], self.space.cells.shape)


@dataclass(frozen=True, eq=False)
class Paper:
    """A plan's drawing."""

    inks: list[Pixels]
    """RGBA, with the bottom row first. Each is half as wide as the one before, as thin lines need averaging."""
    bounds: Floats
    """(2, 2): its lowest and highest x and y in the venue's frame."""


@dataclass(frozen=True, eq=False)
class Picture:
    """The coverage, as a `Display` asks for it."""

    mode: Mode
    bounds: Floats
    """(2, 2): the lowest and highest x and y of `plan`."""
    plan: Pixels
    """[y, x, RGBA]"""
    levels: Indices
    """[x, y]: the z index of the voxel that `plan` shows."""
    faces: Painted
    """From the model's origin."""
    shown: Mask
    """[x, y, z]: the voxels that `faces` bounds, from the z index `lowest` up."""
    lowest: int
    legend: list[tuple[str, Colour]]
    counts: list[int]
    """Of the voxels in each class of the legend."""
    summary: Summary
    idle: frozenset[str]
    """The names of the cameras that see no voxel."""
    reach: ReachSummary | None = None
    """If the measure is one of phones."""


class PhoneFacts(NamedTuple):
    error: float | None
    seen: list[tuple[int, str, float]]
    """Each landmark's place in the list, its name and its distance."""


class Facts(NamedTuple):
    """Of one voxel."""

    address: Address
    cell: Cell
    above_floor: float | None
    zone: str | None
    met: bool | None
    measures: Measures
    seen: list[tuple[str, Seen]]
    """With the cameras' names."""
    phone: PhoneFacts | None = None
