"""The box as evidence. A mask may lack a part of the object, but the box was drawn around all that shows."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.view import Sighting
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose

USUAL_MARGIN, MOST_SHORT = 0.1, 0.3
"""In sides of the square with the box's area: how loose any box may be, and beyond what a gap counts no more."""


@dataclass(frozen=True, eq=False)
class Span:
    """A box whose four sides the object must come near."""

    sighting: Sighting
    ends: Floats
    """(2, 2): its top left and bottom right, within the photo."""
    margin: float

    @staticmethod
    def of(box: Box, sighting: Sighting) -> "Span | None":
        """None if the mask spans the box, which then tells nothing more."""
        ends = np.clip(box.corners[[0, 2]], -0.5, np.array(sighting.mask.shape[::-1]) - 0.5)
        gaps = np.sort(_gaps(ends, Box.around(sighting.mask).corners))
        # A quick drag starts or ends wide of the object, which leaves gaps on two sides. One gap alone is a lost part.
        margin = max(USUAL_MARGIN, 1.5 * gaps[2])
        return Span(sighting, ends, margin) if gaps[3] > margin else None

    def shortfall(self, mesh: Mesh, poses: Pose) -> Floats:
        """(n,), for poses in the frame of the views: the summed gaps beyond the margin between mesh and sides."""
        pixels = self.sighting.camera.project((self.sighting.view_from_camera.inverse() @ poses).apply(mesh.hull))
        return np.clip(_gaps(self.ends, pixels) - self.margin, 0, MOST_SHORT).sum(1)


def _gaps(ends: Floats, pixels: Floats) -> Floats:
    """(..., 4), between each side and the nearest of the pixels (..., n, 2)."""
    side = np.sqrt(np.ptp(ends, axis=0).prod() + 1)
    return np.concatenate([pixels.min(-2) - ends[0], ends[1] - pixels.max(-2)], axis=-1) / side
