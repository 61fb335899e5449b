"""What was measured of one rigid object in one photo."""

from dataclasses import dataclass
from typing import Protocol

from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose


@dataclass(frozen=True, eq=False)
class Observations:
    """Board corners, clicked points, and points on a mesh's edges or in its pattern are all of this one kind."""

    points: Floats
    """(n, 3), in the object's frame."""
    pixels: Floats
    """(n, 2): where each was seen."""
    sigma: float
    """The noise to expect, in pixels. With many points, their residuals replace it."""
    whitening: Floats | None = None
    """(n, 2, 2): turns a pixel error into two independent errors, each with the noise `sigma`.

    A point on an edge has the edge's normal as its first row, and zeros as its second. By default, the identity.
    """
    shape_modes: Floats | None = None
    """(n, 3, m): ways in which the real object may differ from its model, each one standard deviation large."""
    pixel_modes: Floats | None = None
    """(n, 2, k): likewise for errors that the pixels share, such as a bias of all edges towards the outside."""
    clusters: Indices | None = None
    """(n,): points with the same number may share an error that no mode describes. By default, none do."""
    verified: bool = False
    """Whether no point can be a gross mistake, as among a board's corners."""
    faint_modes: Floats | None = None
    """(n, 3, f): like `shape_modes`, for flaws that pass for the lens. They are not fitted, and only add doubt."""


class Sight(Protocol):
    """One known object in one photo, which can be measured once its pose is roughly known."""

    def start(self, camera: Camera) -> tuple[Camera, Pose]:
        """A rough camera and `camera_from_object`, given a camera whose size and lens model alone are known."""

    def pose(self, camera: Camera) -> Pose:
        """After `start`: a rough `camera_from_object` for another camera."""

    def measure(self, camera: Camera, camera_from_object: Pose, stage: int) -> Observations:
        """`stage` counts from 0 to below `stages`, while the camera and the pose get better."""

    @property
    def stages(self) -> int: ...
