"""The box as evidence. A mask may lack a part of the object, but the box was drawn around all that shows."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.view import Sighting
from studio.geometry.arrays import Floats, normalised
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose

USUAL_MARGIN, MOST_SHORT = 0.1, 0.3
"""In sides of the square with the box's area: how loose any box may be, and beyond what a gap counts no more."""


@dataclass(frozen=True, eq=False)
class Span:
    """The four sides of a box, as planes through the camera that the object must come near."""

    outwards: Floats
    """(4, 3), in the frame of the sighting's views; scaled so that a direction's product with one is in sides."""
    margin: float

    @staticmethod
    def of(box: Box, sighting: Sighting) -> "Span | None":
        """None if the mask spans the box, which then tells nothing more."""
        size = np.array(sighting.mask.shape[::-1])
        corners = sighting.camera.directions(np.clip(box.corners, -0.5, size - 0.5))
        normals = np.cross(np.roll(corners, -1, axis=0), corners)
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        outwards = normals / lengths / np.sqrt(lengths[:2].prod())
        gaps = np.sort(-(normalised(sighting.outline) @ outwards.T).max(0))
        # A box that is loose on three sides was drawn loosely.
        margin = max(USUAL_MARGIN, 1.5 * gaps[1])
        return Span(sighting.view_from_camera.apply(outwards), margin) if gaps[-1] > margin else None

    def shortfall(self, mesh: Mesh, poses: Pose) -> Floats:
        """(n,): the summed gaps beyond the margin between the mesh and the sides."""
        gaps = -(normalised(poses.apply(mesh.hull)) @ self.outwards.T).max(1)
        return np.clip(gaps - self.margin, 0, MOST_SHORT).sum(1)
