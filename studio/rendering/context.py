"""The process's one offscreen OpenGL context, and its shader programs."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import moderngl

from studio.runtime.assets import shader_text
from studio.runtime.errors import StudioError

_turn = threading.RLock()
_held = threading.local()


@contextmanager
def opengl() -> Iterator[moderngl.Context]:
    """Make the context current for this thread; other threads wait. Blocks may nest, and only the outer one costs."""
    with _turn:
        context = _context()
        if getattr(_held, "current", False):
            yield context
            return
        _held.current = True
        try:
            with context:
                try:
                    yield context
                finally:
                    context.gc()
        finally:
            _held.current = False


@cache
def program(vertex: str, fragment: str) -> moderngl.Program:
    """The linked program of two files in `shaders/`."""
    with opengl() as context:
        return context.program(
            vertex_shader=f"#version 330 core\n{_source(vertex)}",
            fragment_shader=f"#version 330 core\n{_source(fragment)}",
        )


def _source(name: str) -> str:
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), shader_text(name))


@cache
def _context() -> moderngl.Context:
    linux = sys.platform == "linux"
    try:
        context = moderngl.create_context(standalone=True, require=330, **({"backend": "egl"} if linux else {}))
    except Exception as error:  # glcontext raises plain Exception
        remedy = "install the packages libegl1, libgl1 and libgl1-mesa-dri" if linux else "update the graphics driver"
        raise StudioError(f"No usable OpenGL 3.3 was found ({error}). To mend this, {remedy}.") from error
    # Objects that Python drops are released in `opengl`, where the context is sure to be current.
    context.gc_mode = "context_gc"
    context.blend_func = moderngl.ONE, moderngl.ONE
    context.__exit__(None, None, None)
    return context
