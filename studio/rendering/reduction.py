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

    def run(self, terms: Sequence[Term], **shared: Any) -> Floats:
        """The sums of each tile, (count, 32). The terms are added on the device, which is then waited for once."""
        for index, (fragment, weight, own) in enumerate(terms):
            run_pass(fragment, self._partial, add=index > 0, factor=weight, **own, **shared)
        lanes = self._partial.read_all(range(LAYERS)).reshape(LAYERS, -1, LANES[0] * LANES[1], 4)
        return lanes.sum(2, dtype=float).swapaxes(0, 1).reshape(-1, 4 * LAYERS)
