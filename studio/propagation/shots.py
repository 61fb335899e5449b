"""What propagation is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from studio.geometry.arrays import Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.pose.result import Fit

if TYPE_CHECKING:
    from studio.rendering.model import Model

NAMED = 3


@dataclass(frozen=True, eq=False)
class Shot:
    """A photo that is read only when it is needed."""

    name: str
    camera: Camera
    read: Callable[[], Pixels]


@dataclass(frozen=True, eq=False)
class Subject:
    """A kind of object, of which a scene may hold several copies."""

    name: str
    model: "Model"
    symmetries: Symmetries = field(default_factory=Symmetries)


@dataclass(frozen=True, eq=False)
class Seed:
    """A pose that a person vouches for."""

    shot: Shot
    subject: Subject
    camera_from_object: Pose


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of a photo's mask, whose first pixel is at (`left`, `top`)."""

    mask: Mask
    left: int
    top: int


@dataclass(frozen=True, eq=False)
class Proposal:
    shot: Shot
    subject: Subject
    fit: Fit
    visible: Patch


def listed(photos: Sequence[Shot] | Sequence[Path]) -> str:
    """The first few names, for a message."""
    names = ", ".join(photo.name for photo in photos[:NAMED])
    return names if len(photos) <= NAMED else f"{names} and {len(photos) - NAMED} more"


def small_copy(pixels: Pixels, camera: Camera, side: int) -> tuple[Pixels, Camera]:
    """The picture with at most `side` pixels along its longer side, and its camera."""
    factor = min(side / max(camera.width, camera.height), 1)
    size = round(camera.width * factor), round(camera.height * factor)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), camera.resized(*size)


def small_grey(pixels: Pixels, camera: Camera, side: int) -> tuple[Pixels, Camera]:
    return small_copy(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), camera, side)
