"""The virtual model that stands on each tracked object. No Qt."""

from functools import partial
from pathlib import Path

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.gui import jobs, scene
from studio.gui.shapes import Shape, Sketch
from studio.gui.state.workspace import Workspace
from studio.operations.track_overlay import GEM, GEM_FACES, GOLD, Model

SHARE = 0.6
"""The longest side of the user's model, as a share of the object's."""
Y_UP = ".glb", ".gltf"


class Models:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, corners = workspace, GEM_FACES.reshape(-1, 3)
        gem = Part(corners, np.arange(len(corners)).reshape(-1, 3), np.tile(GOLD, (len(corners), 1)).astype(np.uint8))
        self._models = {"Gem": (Shape.of(Mesh((gem,))), scene.Up(), float(GEM_FACES.max()))}
        """Each with the axis that points up, and its longest side as a share of the object's."""
        self.chosen = "Gem"

    @property
    def names(self) -> list[str]:
        return ["None", *self._models]

    def choose(self, name: str) -> None:
        self.chosen = name
        self._workspace.session.changed()

    def load(self, path: Path) -> None:
        def read(shape: Shape) -> None:
            self._models[path.name] = shape, scene.Up(1 if path.suffix.lower() in Y_UP else 2), SHARE
            self.choose(path.name)

        # Any unit will do, since the model takes its size from the object.
        self._workspace.run(partial(jobs.read_shape, path, "m"), read)

    @property
    def model(self) -> Model | None:
        """For the overlay video."""
        if self.chosen not in self._models:
            return None
        shape, up, share = self._models[self.chosen]
        corners = _stood(shape, up).apply(shape.coarse.corners).reshape(-1, 3, 3)
        own = Model(corners * share / shape.extent.max(), 255 * shape.coarse.colours[::3, :3])
        return GEM if self.chosen == "Gem" else own

    def sketch(self, bounds: Floats, camera: Camera, camera_from_object: Pose) -> Sketch | None:
        """On the middle of the top of the box `bounds` (2, 3)."""
        if self.chosen not in self._models:
            return None
        shape, up, share = self._models[self.chosen]
        scale, top = share * np.ptp(bounds, axis=0).max() / shape.extent.max(), np.r_[bounds.mean(0)[:2], bounds[1, 2]]
        # A model that is smaller looks like one that is as much farther away.
        camera_from_top = Pose(camera_from_object.rotation, camera_from_object.apply(top) / scale)
        return shape.sketch(camera, camera_from_top @ _stood(shape, up))


def _stood(shape: Shape, up: scene.Up) -> Pose:
    """Turns it upright, with the middle of its bottom at the origin."""
    upright = shape.bounds @ up.view_from_object.T
    return Pose(up.view_from_object, -np.r_[upright.mean(0)[:2], upright[:, 2].min()])
