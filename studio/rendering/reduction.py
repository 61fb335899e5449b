"""Summing over the tiles of a render, in fragment passes because macOS has no compute shaders."""

from typing import Any

from studio.geometry.arrays import Floats
from studio.rendering.passes import Target, run_pass

LANES = (8, 4)
LAYERS = 8


class Reduction:
    """Runs shaders built on `sums.glsl` over `count` tiles."""

    def __init__(self, count: int) -> None:
        self._partial = Target(LANES[0], LANES[1] * count, LAYERS)
        self._total = Target(LAYERS, count)
        self._layers = {f"sums{index}": layer for index, layer in enumerate(self._partial.layers)}

    def run(self, fragment: str, **uniforms: Any) -> Floats:
        """The sums of each tile, (count, 32)."""
        run_pass(fragment, self._partial, **uniforms)
        run_pass("total.frag", self._total, **self._layers)
        return self._total.read().reshape(-1, 4 * LAYERS).astype(float)
