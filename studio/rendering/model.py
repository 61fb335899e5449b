"""A mesh on the graphics device, and the surfaces that it shows to a pinhole camera."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import moderngl
import numpy as np

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.mesh import NO_COLOUR, Mesh, Part
from studio.geometry.normals import shading_vertices
from studio.geometry.pose import Pose
from studio.geometry.simplify import simplified
from studio.rendering.context import opengl, program
from studio.rendering.passes import Target, Texture, set_uniforms
from studio.rendering.solids import is_solid

FEW_TRIANGLES = 3000
"""Up to this many triangles cost too little to be worth a level of detail."""
MANY_TRIANGLES, COMMON_LEVEL = 300_000, 14
"""A mesh with more is simplified to this level once, and its coarser levels are made from that."""
LARGEST_TEXTURE = 2048


class Surfaces:
    """What a pinhole camera sees of a mesh in `count` poses: one tile per pose, stacked from top to bottom."""

    def __init__(self, camera: Camera, count: int) -> None:
        self.camera, self.count = camera, count
        self.target = Target(camera.width, camera.height * count, 2, depth=True)

    @property
    def uniforms(self) -> dict[str, Any]:
        """What `surfaces.glsl` declares."""
        camera = self.camera
        return {
            "geometry": self.target.layers[0],
            "albedo": self.target.layers[1],
            "tile_size": (camera.width, camera.height),
            "intrinsics": (camera.fx, camera.fy, camera.cx, camera.cy),
        }

    def tiles(self, values: Floats) -> Floats:
        """A stacked picture as (count, height, width, channels)."""
        return values.reshape(self.count, self.camera.height, self.camera.width, -1)

    def read_geometry(self) -> Floats:
        """Tiles of the unit normal in the camera's frame and the depth in metres; zero off the mesh."""
        return self.tiles(self.target.read(0))

    def read_albedo(self) -> Floats:
        """Tiles of the sRGB surface colour, from 0 to 1, and the coverage; zero off the mesh."""
        return self.tiles(self.target.read(1))


@dataclass(frozen=True)
class _Batch:
    triangles: moderngl.VertexArray
    texture: Texture | None
    solid: bool


class Model:
    """Draws a mesh, at the least detail that the picture can show."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._levels: dict[int | None, list[_Batch]] = {}
        self._textures: dict[int, Texture] = {}

    def draw(self, surfaces: Surfaces, camera_from_object: Pose, *, detail: float = 1.0) -> None:
        """Fill `surfaces` from a stack of poses. Vertices closer together than about `detail` pixels may merge."""
        camera, mesh = surfaces.camera, self.mesh
        centres = camera_from_object.apply(mesh.centre)
        pixel = max(float(np.median(centres[:, 2])), mesh.radius) / camera.fx
        # Vertices are stored about the centre, so that a mesh far from its origin loses no precision.
        matrices = Pose(camera_from_object.rotation, centres).matrix.swapaxes(1, 2).astype(np.float32, order="C")
        lens = {key: surfaces.uniforms[key] for key in ("tile_size", "intrinsics")}
        outside = centres[:, 2].min() > 1.02 * mesh.radius
        with opengl() as context:
            batches = self._level(pixel * detail)
            framebuffer = surfaces.target.framebuffer
            framebuffer.use()
            framebuffer.clear()
            # With y down, a face's inside is GL's front.
            context.cull_face = "front"
            for batch in batches:
                shader = batch.triangles.program
                set_uniforms(shader, lens | {"radius": mesh.radius, "picture": batch.texture})
                context.enable_only(moderngl.DEPTH_TEST | (moderngl.CULL_FACE if batch.solid and outside else 0))
                for index, matrix in enumerate(matrices):
                    framebuffer.viewport = (0, index * camera.height, camera.width, camera.height)
                    shader["camera_from_mesh"].write(matrix)
                    batch.triangles.render()

    def _level(self, cell: float) -> list[_Batch]:
        """Levels are half an octave apart."""
        level = None if self.mesh.triangles <= FEW_TRIANGLES else max(round(2 * np.log2(self.mesh.radius / cell)), 5)
        if level not in self._levels:
            mesh = self.mesh if level is None else self._simplified(level)
            plain = [part for part in mesh.parts if part.texture is None]
            groups = [[part] for part in mesh.parts if part.texture is not None] + ([plain] if plain else [])
            solid = level is not None and is_solid(mesh)
            self._levels[level] = [self._upload(parts, solid=solid) for parts in groups]
        return self._levels[level]

    def _simplified(self, level: int) -> Mesh:
        source = self._common if self.mesh.triangles > MANY_TRIANGLES and level <= COMMON_LEVEL else self.mesh
        ready = source is not self.mesh and level == COMMON_LEVEL
        return source if ready else simplified(source, self.mesh.radius / 2 ** (level / 2))

    @cached_property
    def _common(self) -> Mesh:
        return simplified(self.mesh, self.mesh.radius / 2 ** (COMMON_LEVEL / 2))

    def _upload(self, parts: list[Part], *, solid: bool) -> _Batch:
        rows, faces, count = [], [], 0
        for part in parts:
            source, normals, split = shading_vertices(part)
            plain = np.full((len(source), 3), NO_COLOUR if part.texture is None else 255)
            colours = plain if part.colours is None else part.colours[source]
            uv = np.zeros((len(source), 2)) if part.uv is None else part.uv[source]
            rows.append(np.hstack([part.vertices[source] - self.mesh.centre, normals, colours / 255, uv]))
            # In this order, neighbouring faces find their vertices in the device's cache.
            faces.append(split[np.argsort(split.min(1), kind="stable")] + count)
            count += len(source)
        texture = None if parts[0].texture is None else self._texture(parts[0].texture)
        with opengl() as context:
            vertices = context.buffer(np.concatenate(rows, dtype=np.float32))
            layout = [(vertices, "3f 3f 3f 2f", "position", "normal", "colour", "uv")]
            indices = context.buffer(np.concatenate(faces).astype(np.uint32))
            shader = program("mesh.vert", "mesh.frag" if texture is None else "textured_mesh.frag")
            return _Batch(context.vertex_array(shader, layout, indices, skip_errors=True), texture, solid)

    def _texture(self, picture: Pixels) -> Texture:
        if id(picture) not in self._textures:
            size = tuple(min(side, LARGEST_TEXTURE) for side in picture.shape[1::-1])
            rgba = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2RGBA)
            with opengl() as context:
                texture = self._textures[id(picture)] = context.texture(size, 4, rgba)
                texture.build_mipmaps()
        return self._textures[id(picture)]
