"""Bent sheets with a print of square cells."""

import moderngl
import numpy as np

from studio.geometry.arrays import Floats
from studio.rendering.context import opengl, program
from studio.rendering.passes import Target, set_uniforms, upload


def draw_sheets(vertices: Floats, prints: Floats, size: tuple[int, int]) -> Floats:
    """(height, width, 2): brightness times coverage, and coverage.

    `vertices` (n, nodes, nodes, 11) run by rows from each sheet's top left, laid out as `sheet.vert` says.
    `prints` (n, cells, cells) hold reflectances.
    """
    nodes = vertices.shape[1]
    corners = np.arange(vertices[..., 0].size, dtype=np.uint32).reshape(vertices.shape[:3])[:, :-1, :-1, None]
    faces = corners + np.array([0, nodes, 1, 1, nodes, nodes + 1], np.uint32)
    with opengl() as context:
        shader, target = program("sheet.vert", "sheet.frag"), Target(*size, depth=True)
        texture = upload(prints.reshape(-1, prints.shape[-1], 1).repeat(4, -1), smooth=True)
        set_uniforms(shader, {"size": size, "prints": texture})
        layout = [
            (context.buffer(np.ascontiguousarray(vertices, np.float32)), "3f 4f 4f", "position", "print", "limits")
        ]
        target.framebuffer.use()
        target.framebuffer.clear()
        context.enable_only(moderngl.DEPTH_TEST)
        context.vertex_array(shader, layout, context.buffer(faces)).render()
        return target.read()[..., :2]
