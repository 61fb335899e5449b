"""Cameras that stand in a venue."""

from dataclasses import dataclass

from studio.geometry.camera import Camera
from studio.geometry.pose import Pose


@dataclass(frozen=True)
class PlacedCamera:
    name: str
    camera: Camera
    venue_from_camera: Pose
    range: float | None = None
    """In metres: it sees nothing beyond."""
    fixed: bool = False
    """Whether suggestions must keep it."""
    source: str = ""
    """A phrase that says where the lens and the place came from."""


@dataclass(frozen=True)
class Layout:
    name: str
    cameras: tuple[PlacedCamera, ...] = ()
