"""What locating a photo returns."""

from dataclasses import dataclass, field
from typing import Literal

from studio.geometry.camera import Camera
from studio.geometry.pose import Pose


@dataclass(frozen=True)
class SeenLandmark:
    index: int
    """Among the venue's landmarks."""
    camera_from_object: Pose
    confidence: float


@dataclass(frozen=True)
class Position:
    venue_from_camera: Pose
    sigma: float
    """The root-mean-square error to expect of the position, in metres."""
    covariance: tuple[tuple[float, ...], ...]
    """(3, 3), in the venue's frame."""
    voxel: tuple[int, int, int]
    zone: str | None
    camera: Camera
    """In the pixels of the upright photo."""
    focal_source: str
    focal_doubt: float
    """One standard deviation, as a share of the focal length."""
    landmarks: tuple[SeenLandmark, ...]


@dataclass(frozen=True)
class Location:
    outcome: Literal["located", "no_landmark", "ambiguous"]
    message: str
    """For the visitor: where they are, or why that is not known and what to do."""
    position: Position | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    """By stage."""
    memory: str | None = None
    """What is known of the focal length so far. Pass it back with the same phone's next frame."""
