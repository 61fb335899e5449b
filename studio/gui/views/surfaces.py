"""Draws any number of surfaces with one shader."""

from collections.abc import Sequence

import numpy as np
from vispy import gloo, scene
from vispy.visuals.filters import TextureFilter

from studio.gui.shapes import WHITE, Surface, as_texture


class _Upload:
    """A surface on the GPU."""

    def __init__(self) -> None:
        self.corners, self.colours, self.uv = gloo.VertexBuffer(), gloo.VertexBuffer(), gloo.VertexBuffer()
        self.texture = gloo.Texture2D(WHITE, interpolation="linear", wrapping="repeat")
        self._surface: Surface | None = None

    def hold(self, surface: Surface) -> None:
        if surface is self._surface:
            return
        for name in ("corners", "colours", "uv"):
            if self._surface is None or getattr(surface, name) is not getattr(self._surface, name):
                getattr(self, name).set_data(np.ascontiguousarray(getattr(surface, name), np.float32))
        if self._surface is None or surface.texture is not self._surface.texture:
            self.texture.set_data(as_texture(surface.texture))
        self._surface = surface


class Surfaces(scene.visuals.Mesh):
    """vispy's mesh compiles its shader again whenever its data changes, which stalls software OpenGL.

    So this one keeps the invisible triangle that it starts with, and draws again with other buffers bound.
    """

    def __init__(self, parent: scene.Node) -> None:
        nothing = Surface.plain(np.eye(3) * 1e-6, np.zeros(4))
        self._surfaces = [nothing]
        self._uploads: list[_Upload] = []
        self._filter = TextureFilter(WHITE, nothing.uv)
        super().__init__(nothing.corners, np.array([[0, 1, 2]]), vertex_colors=nothing.colours, parent=parent)
        self.set_gl_state("translucent", depth_test=True, cull_face=False)
        self.attach(self._filter)

    def show(self, surfaces: Sequence[Surface]) -> None:
        """They are drawn in this order, so translucent ones go last."""
        self._surfaces[1:] = surfaces
        self.update()

    def draw(self) -> None:
        self._prepare_draw(self)
        self._uploads += [_Upload() for _ in self._surfaces[len(self._uploads) :]]
        for upload, surface in zip(self._uploads, self._surfaces, strict=False):
            upload.hold(surface)
            self.shared_program.vert["position"] = upload.corners
            self.shared_program.vert["base_color"] = upload.colours
            self._filter.vshader["texcoords"] = upload.uv
            self._filter.fshader["u_texture"] = upload.texture
            super().draw()
