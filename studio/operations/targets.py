"""What a calibration is given: photos, and the known things in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from studio.calibration.board import Board
from studio.geometry.pairs import PointPair
from studio.operations.inputs import MaskLike, MeshLike, PhotoLike, PoseLike
from studio.segmentation.prompt import Prompt

Line: TypeAlias = Sequence[Sequence[float]]
"""Two or more (x, y) pixels along an edge that is straight in the world. The edge is traced between them."""


@dataclass(frozen=True, eq=False)
class Target:
    """One rigid thing: a `board`, a `mesh`, a plain box with these `sides`, or only point `pairs`."""

    board: Board | str | None = None
    mesh: MeshLike | None = None
    unit: str | None = None
    sides: Sequence[float] | None = None
    """Along x, y and z, in metres. The box's origin is the middle of its bottom, and z is up."""
    prompt: Prompt = field(default_factory=Prompt)
    """Marks a mesh or a box in the photo, unless a `mask`, a `start` or four `pairs` do."""
    mask: MaskLike | None = None
    start: PoseLike | None = None
    """A rough `camera_from_object`."""
    pairs: Sequence[PointPair] = ()
    checks: Sequence[PointPair] = ()
    """Pairs that are left out of the fit, to show its error."""
    world_from_object: PoseLike | None = None
    name: str = ""


@dataclass(frozen=True, eq=False)
class Shot:
    photo: PhotoLike
    targets: Sequence[Target]
    lines: Sequence[Line] = ()
