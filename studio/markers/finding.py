"""From a photo to its markers."""

import cv2
import numpy as np

from studio.geometry.arrays import Pixels
from studio.geometry.bending import sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.markers.dictionaries import Dictionary
from studio.markers.result import Marker, MarkerPose
from studio.markers.squares import find_squares, spanned


def read_markers(
    photo: Pixels,
    dictionary: Dictionary,
    camera: Camera | None = None,
    side: float | None = None,
    *,
    refine: bool = True,
) -> list[Marker]:
    """The markers of an RGB photo, by id. They have poses if the photo's camera and their side in metres are given."""
    grey, nodes, markers = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), dictionary.cells + 1, []
    for marker_id, corners in sorted(zip(*find_squares(grey, dictionary), strict=True), key=lambda each: each[0]):
        pose = None
        if camera and side:
            flat = np.pad(sheet_grid(nodes) * side, ((0, 0), (0, 1))).reshape(nodes, nodes, 3)
            rays = camera.rays(corners)[:, :2].copy()
            square = flat[[0, 0, -1, -1], [0, -1, -1, 0]]
            _, turn, shift = cv2.solvePnP(square, rays, np.eye(3), None, flags=cv2.SOLVEPNP_IPPE_SQUARE)
            pose = MarkerPose(Pose(cv2.Rodrigues(turn)[0], shift[:, 0]), flat)
        places = spanned(corners, 96, 0.5 + 0.5 / dictionary.cells).astype(np.float32)
        flattened = cv2.remap(grey, places, None, cv2.INTER_LINEAR)
        markers.append(Marker(int(marker_id), 1.0, spanned(corners, nodes, 0.5), flattened, pose))
    return markers
