"""Labelled photos, as every dataset writer takes them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from studio.formats.photo import copy_upright, read_photo, write_picture
from studio.geometry.arrays import Mask
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.geometry.undistort import pinhole_for, undistorted


@dataclass(frozen=True)
class Shape:
    """One kind of object."""

    object_id: int
    name: str
    path: Path
    mesh: Mesh
    symmetries: Symmetries


class Instance(NamedTuple):
    shape: Shape
    camera_from_object: Pose
    confidence: float | None


@dataclass(frozen=True)
class Frame:
    """A photo with its labels."""

    scene_id: int
    image_id: int
    path: Path
    camera: Camera
    instances: list[Instance]

    @property
    def pinhole(self) -> Camera:
        """The camera of the picture that `write` makes."""
        return pinhole_for(self.camera)

    @property
    def stem(self) -> str:
        """A file name that is unique in the dataset."""
        return f"{self.scene_id:06d}_{self.image_id:06d}"

    def write(self, path: Path) -> None:
        """The photo, upright and without distortion."""
        if self.camera.distorted:
            write_picture(path, undistorted(read_photo(self.path).pixels, self.camera)[0])
        else:
            copy_upright(self.path, path)


class Patch(NamedTuple):
    """A mask whose first pixel lies at (`left`, `top`) in the photo. It may reach beyond the photo."""

    left: int
    top: int
    mask: Mask

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def rectangle(self) -> tuple[int, int, int, int]:
        """The first column and row that hold a true pixel, and how many each spans. The mask must not be empty."""
        x, y, width, height = cv2.boundingRect(self.mask.astype(np.uint8))
        return self.left + x, self.top + y, width, height

    def in_photo(self, camera: Camera) -> Mask:
        """(height, width)"""
        whole = np.zeros((camera.height, camera.width), bool)
        there, here = self.overlap(camera)
        whole[there] = self.mask[here]
        return whole

    def overlap(self, camera: Camera) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """What the two share, as an index into the photo and one into `mask`."""
        corner, size = np.array([self.top, self.left]), [camera.height, camera.width]
        ends = np.clip([corner, corner + self.mask.shape], 0, size)
        own = np.clip(ends - corner, 0, self.mask.shape)
        return (slice(*ends[:, 0]), slice(*ends[:, 1])), (slice(*own[:, 0]), slice(*own[:, 1]))


class Silhouette(NamedTuple):
    whole: Patch
    visible: Patch
    """The part that lies in the photo and behind no other instance."""


@dataclass(frozen=True)
class Dataset:
    shapes: list[Shape]
    frames: Iterable[Frame]
    """Can be walked once."""
    photo_suffix: str
    silhouettes: Callable[[Frame], list[Silhouette]]
    """Draws each instance for the frame's `pinhole`."""
