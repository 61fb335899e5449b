"""All that is prepared once for a mesh."""

from functools import cached_property

import numpy as np

from studio.alignment.view import Sighting
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.pose.search import NO_HINTS, Hints, Search
from studio.pose.templates import Templates
from studio.rendering.context import opengl
from studio.rendering.model import Model
from studio.runtime.progress import Progress, Share


class Estimator:
    """Finds one mesh in photos."""

    def __init__(self, mesh: Mesh) -> None:
        # A missing OpenGL is then reported before the segmenter is downloaded or run.
        with opengl():
            self.model = Model(mesh)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.model)

    def search(self, sighting: Sighting, progress: Progress, hints: Hints = NO_HINTS, *, trace: bool = False) -> Search:
        return Search(self.model, lambda: self.templates, sighting, hints, progress, trace=trace)

    def warm_up(self, progress: Progress) -> None:
        """Search a blank photo, which builds the templates and levels of detail, and compiles the shaders."""
        mask = np.pad(np.ones((200, 200), bool), 20)
        blank = Sighting(np.zeros((240, 240, 3), np.uint8), Camera.centred(600, 240, 240), mask)
        self.search(blank, Share(progress, "Preparing the mesh", 0, 1)).from_nothing(None, refine=True)
