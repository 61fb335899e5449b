"""A marker in a photo. Front ends import this without torch."""

from dataclasses import dataclass

import numpy as np

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.pose import Pose


@dataclass(frozen=True, eq=False)
class MarkerPose:
    """The origin is the middle of the pattern, on the paper.

    The axes are those of the flat marker that best fits the bent one: x right, y up, z out of the print.
    """

    camera_from_marker: Pose
    surface: Floats
    """(k, k, 3): the corners of the cells in the marker's frame, in metres, by rows from the top left."""
    shape: str | None = None
    """One of `flat`, `bent` (about parallel lines) and `crumpled`. Unknown without the refinement."""
    covariance: Floats | None = None
    """(6, 6): of a turn about the origin, then a shift, both in the camera's frame. Unknown without the refinement."""
    twin: Pose | None = None
    """The pose with the tilt mirrored in the line of sight, if the photo does not rule that out."""

    @property
    def ambiguous(self) -> bool:
        return self.twin is not None


@dataclass(frozen=True, eq=False)
class Marker:
    id: int
    confidence: float
    """From 0 to 1, that this is a marker of the dictionary and has this id."""
    grid: Floats
    """(k, k, 2): the pixels of the cells' corners, by rows from the top left of the black square."""
    flattened: Pixels
    """Grey (side, side): the photo drawn upright and flat, with half a cell of paper around the black square."""
    pose: MarkerPose | None = None
    """Unknown without a camera and the marker's size."""

    @property
    def corners(self) -> Floats:
        """(4, 2): clockwise from the top left, as OpenCV lists them."""
        return self.grid[[0, 0, -1, -1], [0, -1, -1, 0]]

    @property
    def outline(self) -> Floats:
        """(4 (k − 1), 2): along the bent edge of the black square, clockwise from the top left."""
        return np.concatenate([np.rot90(self.grid, turns)[0, :-1] for turns in range(4)])
