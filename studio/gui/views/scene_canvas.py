"""Lines and surfaces in 3D, under a turntable camera."""

from collections.abc import Callable, Sequence

import numpy as np
from vispy import scene as vispy_scene
from vispy.color import Color
from vispy.visuals.transforms import MatrixTransform

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose
from studio.gui import scene, theme
from studio.gui.shapes import Surface
from studio.gui.stage import Viewpoint
from studio.gui.views.surfaces import Surfaces

NO_OPENGL = "There is no 3D view, because OpenGL could not be started. Install or update the graphics driver."
Lines = tuple[Floats, str, float]
"""The ends (2n, 3) of n lines, their colour and their opacity."""


def axis_lines(ends: Floats, opacity: float = 1) -> list[Lines]:
    """Of `scene.axis_ends`, in red, green and blue."""
    return [(pair, colour, opacity) for pair, colour in zip(ends, theme.AXIS_COLOURS, strict=True)]


class SceneCanvas:
    """A drag turns it, and the wheel zooms it. What it draws is in the scene's frame, and the view's z is up."""

    def __init__(self, samples: int = 4) -> None:
        self.canvas = vispy_scene.SceneCanvas(app="pyside6", bgcolor=theme.CANVAS, config={"samples": samples})
        self._camera = vispy_scene.TurntableCamera(fov=scene.FIELD_OF_VIEW, up="+z")
        self._root = vispy_scene.Node(parent=self.canvas.central_widget.add_view(camera=self._camera).scene)
        self._root.transform = MatrixTransform()
        self._lines = vispy_scene.visuals.Line(connect="segments", parent=self._root)
        self._lines.set_gl_state("translucent", depth_test=True)
        self._surfaces = Surfaces(self._root)
        self._surfaces.order = 1

    @property
    def viewpoint(self) -> Viewpoint:
        """From the scene's frame to the widget's pixels."""
        matrix = self._root.node_transform(self.canvas.scene).map(np.eye(4)).T[[0, 1, 3]]
        return Viewpoint.of_projection(matrix, *self.canvas.size)

    def on_movement(self, resized: Callable[[], None], moved: Callable[[], None]) -> None:
        """`moved` is called after the pointer may have turned or zoomed the view."""
        events = self.canvas.events
        events.resize.connect(lambda event: resized())
        for emitter in (events.mouse_move, events.mouse_wheel):
            emitter.connect(lambda event: moved(), position="last")

    def place(self, view_from_scene: Pose) -> None:
        self._root.transform.matrix = view_from_scene.matrix.T

    def look_at(self, points_in_view: Floats, towards_camera: Floats) -> None:
        width, height = self.canvas.size
        self._camera.set_state(scene.Framing.of(points_in_view, towards_camera, width / height)._asdict())

    def draw(self, lines: Sequence[Lines], surfaces: Sequence[Surface]) -> None:
        self._surfaces.show(surfaces)
        colours = [np.tile(Color(colour, alpha).rgba, (len(ends), 1)) for ends, colour, alpha in lines]
        ends = np.concatenate([ends for ends, _, _ in lines]).astype(np.float32)
        self._lines.set_data(ends, color=np.concatenate(colours))
