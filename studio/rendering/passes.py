"""Textures, render targets and full-screen fragment passes."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import moderngl
import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats
from studio.rendering.context import opengl, program

Texture: TypeAlias = moderngl.Texture


def upload(values: NDArray[Any], *, smooth: bool = False) -> Texture:
    """A float texture of (height, width, 4) values. Row 0 is texel row 0, so pictures keep y pointing down."""
    with opengl() as context:
        texture = context.texture(values.shape[1::-1], 4, np.ascontiguousarray(values, np.float32), dtype="f4")
        texture.filter = (moderngl.LINEAR if smooth else moderngl.NEAREST,) * 2
        texture.repeat_x = texture.repeat_y = False
        return texture


class Target:
    """`layers` float RGBA textures that a pass draws into together."""

    def __init__(self, width: int, height: int, layers: int = 1, *, depth: bool = False) -> None:
        with opengl() as context:
            self.layers = [context.texture((width, height), 4, dtype="f4") for _ in range(layers)]
            for layer in self.layers:
                layer.filter = (moderngl.NEAREST, moderngl.NEAREST)
            depth_buffer = context.depth_renderbuffer((width, height)) if depth else None
            self.framebuffer = context.framebuffer(self.layers, depth_buffer)

    def read(self, layer: int = 0) -> Floats:
        """(height, width, 4)"""
        return self.read_all([layer])[0]

    def read_all(self, layers: Sequence[int]) -> Floats:
        """(layers, height, width, 4)"""
        values = np.empty((len(layers), *self.framebuffer.size[::-1], 4), np.float32)
        with opengl():
            for layer, own in zip(layers, values, strict=True):
                self.framebuffer.read_into(own, components=4, attachment=layer, dtype="f4")
        return values


def run_pass(fragment: str, target: Target, *, add: bool = False, **uniforms: Any) -> None:
    """Run a fragment shader on every texel of `target`, and replace what is there or `add` to it."""
    with opengl() as context:
        screen = _screen(fragment)
        set_uniforms(screen.program, uniforms)
        target.framebuffer.use()
        context.enable_only(moderngl.BLEND if add else moderngl.NOTHING)
        screen.render(vertices=3)


def set_uniforms(shader: moderngl.Program, uniforms: dict[str, Any]) -> None:
    """Set those uniforms that the compiler kept. Textures take one unit each."""
    unit, held = 0, _values(shader)
    for name, old in held.items():
        value = uniforms.get(name, old)
        if isinstance(value, moderngl.Texture):
            value.use(unit)
            value, unit = unit, unit + 1
        if value != old:
            shader[name].value = held[name] = value


@cache
def _values(shader: moderngl.Program) -> dict[str, Any]:
    """What `set_uniforms` last gave each uniform. Most stay the same from one pass to the next."""
    return dict.fromkeys(name for name in shader if isinstance(shader[name], moderngl.Uniform))


@cache
def _screen(fragment: str) -> moderngl.VertexArray:
    with opengl() as context:
        return context.vertex_array(program("screen.vert", fragment), [])
