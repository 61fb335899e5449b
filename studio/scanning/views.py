"""Square views of an object, from a pinhole camera that is turned straight at it."""

from dataclasses import dataclass

import numpy as np

from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.geometry.pyramid import Pyramid

WIDEST = np.radians(60)
"""Off a view's axis."""


@dataclass(frozen=True, eq=False)
class Lookout:
    camera: Camera
    view_from_camera: Pose
    source: Camera
    """Of the frame."""
    zoom: float
    """View pixels for each of the frame's."""

    @staticmethod
    def at(points_in_camera: Floats, source: Camera, most_side: int, most_zoom: float, margin: float) -> "Lookout":
        """It holds the points (n, 3), with a `margin` in its own pixels."""
        directions = normalised(points_in_camera)
        axis = normalised(directions.min(0) + directions.max(0))
        view_from_camera = Pose.from_rotation(looking_along(axis))
        turned = view_from_camera.apply(directions)
        reach = min(float(np.abs(turned[:, :2] / np.maximum(turned[:, 2:], 1e-6)).max()), np.tan(WIDEST))
        native = float(np.sqrt(np.linalg.svd(source.linearised(axis).by_point)[1].prod()))
        focal = min(most_zoom * native, (most_side / 2 - margin) / max(reach, 1e-9))
        side = 8 * int(np.ceil((focal * reach + margin) / 4))
        return Lookout(Camera.centred(focal, side, side), view_from_camera, source, focal / native)

    def picture(self, frame: Pyramid) -> Pixels:
        return frame.drawn(self.source.warp_from(self.camera, self.view_from_camera.rotation.T), 1.3 / self.zoom)

    def in_frame(self, pixels: Floats) -> Floats:
        """The frame's pixels for the view's, (n, 2)."""
        return self.source.project(self.view_from_camera.inverse().apply(self.camera.rays(pixels)))

    def in_view(self, pixels: Floats) -> Floats:
        return self.camera.project(self.view_from_camera.apply(self.source.directions(pixels)))
