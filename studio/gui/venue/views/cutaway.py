"""Coloured points or triangles in 3D, cut away above a height."""

import numpy as np
from vispy import gloo, scene, visuals

from studio.geometry.arrays import Floats
from studio.gui import scene as geometry
from studio.gui.venue.display import Model
from studio.gui.venue.faces import Painted
from studio.gui.views.scene_canvas import SceneCanvas
from studio.runtime.assets import shader_text

NO_CUT = 1e9
POINT_SIZES = 1.5, 5.0
"""The smallest and the largest, in screen pixels."""
ELEVATION, AZIMUTH = np.radians([48, -18])


class _CutawayVisual(visuals.Visual):
    """Its shader is compiled once, whatever it is given to show."""

    def __init__(self, *, voxels: bool = False, on_top: bool = False) -> None:
        self._on_top = on_top
        self._vertices, self._colours = (gloo.VertexBuffer(np.zeros((3, 3), np.float32)) for _ in range(2))
        self._painted: Painted | None = None
        super().__init__(shader_text("cutaway.vert"), shader_text("cutaway.frag"))
        # Where a voxel's face lies in a wall, the wall wins.
        behind = {"polygon_offset_fill": voxels, "polygon_offset": (1, 4)}
        self.set_gl_state(depth_test=True, blend=False, cull_face=voxels, **behind)
        self.shared_program["position"], self.shared_program["colour"] = self._vertices, self._colours
        self.show(None)

    def show(self, painted: Painted | None, cut: float = NO_CUT, point_size: float | None = None) -> None:
        """With a `point_size`, in pixels, it is points."""
        if painted is not self._painted and painted is not None and len(painted.vertices):
            # vispy does not recognise the type of an array that has come from another process.
            self._vertices.set_data(painted.vertices.view(np.float32))
            self._colours.set_data(painted.colours * np.float32(1 / 255))
            # The buffers' old views have the old length.
            self.shared_program["position"], self.shared_program["colour"] = self._vertices, self._colours
        self._painted, self._draw_mode = painted, "points" if point_size else "triangles"
        self.shared_program["cut"], self.shared_program["point_size"] = cut, point_size or 1.0

    def _prepare_transforms(self, view: visuals.Visual) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: visuals.Visual) -> bool:
        if self._on_top:
            gloo.clear(color=False, depth=True)
        return self._painted is not None and len(self._painted.vertices) > 0


Cutaway = scene.visuals.create_visual_node(_CutawayVisual)


class VenueCanvas(SceneCanvas):
    def __init__(self) -> None:
        # Multisampling would halve the frame rate of software OpenGL.
        super().__init__(samples=0)
        self._lines.visible = self._surfaces.visible = False
        # The default spends the depth buffer on distances that no venue has.
        self._camera.depth_value = 1e3
        self.voxels = Cutaway(voxels=True, parent=self._root)
        # The coloured layer would hide them.
        self.landmarks = Cutaway(on_top=True, parent=self._root)
        self.landmarks.order = 1
        self._scenery = [(Cutaway(parent=self._root), Cutaway(parent=self._root)) for _ in range(2)]

    def show_venue(self, model: Model | None, cut: float, moving: bool) -> None:
        """`cut` is a z from the model's origin. Both levels of detail stay uploaded."""
        spacing = model.spacing / self._span if model else 0
        point_size = float(np.clip(spacing, *POINT_SIZES)) * self.canvas.native.devicePixelRatioF()
        rough = moving and model is not None and model.coarse is not model.scenery
        for is_coarse, (points, triangles) in enumerate(self._scenery):
            scenery = None if model is None else model.coarse if is_coarse else model.scenery
            points.show(scenery and scenery.points, cut, point_size * (1.3 if is_coarse else 1))
            triangles.show(scenery and scenery.triangles, cut)
            points.visible = triangles.visible = is_coarse == rough

    @property
    def _span(self) -> float:
        """The size of a screen pixel at the middle of the view, in metres."""
        return float(self._camera.scale_factor) / max(min(self.canvas.size), 1)

    def frame(self, bounds: Floats) -> None:
        """Shows the box between two corners (2, 3) from above and in front."""
        width, height = self.canvas.size
        corners = geometry.box_corners(bounds)
        framing = geometry.Framing.towards(corners, AZIMUTH, ELEVATION, width / max(height, 1))
        self._camera.set_state(framing._asdict())

    def centre_on(self, point: Floats) -> None:
        self._camera.center = tuple(point)
