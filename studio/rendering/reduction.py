"""Summing over the tiles of a render, in fragment passes because macOS has no compute shaders."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from studio.geometry.arrays import Floats
from studio.rendering.passes import Target, run_pass

LANES = (8, 4)
LAYERS = 8


class Term(NamedTuple):
    """A shader built on `sums.glsl`, its weight and its own uniforms."""

    fragment: str
    weight: float
    uniforms: dict[str, float]


class Reduction:
    """Adds terms up over `count` tiles."""

    def __init__(self, count: int) -> None:
        self._partial = Target(LANES[0], LANES[1] * count, LAYERS)
        self._total = Target(LAYERS, count)
        self._layers = {f"sums{index}": layer for index, layer in enumerate(self._partial.layers)}

    def run(self, terms: Sequence[Term], **shared: Any) -> Floats:
        """The sums of each tile, (count, 32). The terms are added on the device, which is then waited for once."""
        for index, (fragment, weight, own) in enumerate(terms):
            run_pass(fragment, self._partial, add=index > 0, factor=weight, **own, **shared)
        run_pass("total.frag", self._total, **self._layers)
        return self._total.read().reshape(-1, 4 * LAYERS).astype(float)
