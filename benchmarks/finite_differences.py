"""The baseline for refinement: BFGS with finite differences over 1 − Dice plus colour MSE, on the whole frame.

It draws with the studio's own renderer and levels of detail, and sums in a shader, so that only the method differs.
"""

import numpy as np
from scipy.optimize import minimize

from studio.alignment.placement import Placement
from studio.geometry.pose import Pose
from studio.rendering.context import opengl
from studio.rendering.model import Surfaces
from studio.rendering.passes import Target, set_uniforms, upload
from studio.runtime.assets import shader_text

ROW_SUMS = """
#version 330 core
uniform sampler2D geometry, albedo, photo;
out vec4 sums;
void main() {
    sums = vec4(0.0);
    int row = int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x);
    ivec2 size = textureSize(photo, 0);
    for (int x = 0; x < size.x && row < size.y; x++) {
        vec4 drawn = texelFetch(albedo, ivec2(x, row), 0), seen = texelFetch(photo, ivec2(x, row), 0);
        vec3 error = drawn.rgb * (0.6 - 0.4 * texelFetch(geometry, ivec2(x, row), 0).z) - seen.rgb;
        sums += drawn.a * vec4(1.0, seen.a, seen.a * dot(error, error) / 3.0, 0.0);
    }
}
"""
DIFFERENCE = 0.005
"""In radians, and in mesh radii."""


class FiniteDifferences:
    def __init__(self):
        with opengl() as context:
            shader = context.program(
                vertex_shader="#version 330 core\n" + shader_text("screen.vert"), fragment_shader=ROW_SUMS
            )
            self._screen = context.vertex_array(shader, [])

    def refine(self, model, pixels, camera, mask, start):
        """The refined pose, and how many renders it took."""
        units = np.array([1, 1, 1, 1, 1, 4]) * ([1] * 3 + [model.mesh.radius] * 3)
        origin, masked, renders = Placement(Pose.stack([start]), model.mesh.centre), mask.sum(), 0
        with opengl() as context:
            surfaces, rows = Surfaces(camera, 1), Target(8, -(-camera.height // 8))
            photo = upload(np.dstack([pixels / 255, mask]))

            def cost(step):
                nonlocal renders
                renders += 1
                model.draw(surfaces, origin.moved((step * units)[None]).camera_from_object, detail=2)
                set_uniforms(self._screen.program, surfaces.uniforms | {"photo": photo})
                rows.framebuffer.use()
                context.enable_only(0)
                self._screen.render(vertices=3)
                drawn, shared, squared_error, _ = rows.read().sum((0, 1), dtype=float)
                return 1 - 2 * shared / (drawn + masked) + squared_error / max(shared, 1)

            def gradient(step):
                return np.array([cost(step + shift) - cost(step - shift) for shift in np.eye(6) * DIFFERENCE]) / (
                    2 * DIFFERENCE
                )

            found = minimize(cost, np.zeros(6), jac=gradient, method="BFGS", options={"hess_inv0": 0.2 * np.eye(6)})
        return origin.moved((found.x * units)[None]).camera_from_object[0], renders
