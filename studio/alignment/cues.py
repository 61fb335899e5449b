"""The image cues. Their shaders say what each measures."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.optimiser import Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats
from studio.rendering.reduction import Term

_UPPER = np.zeros((6, 6), int)
_UPPER[np.triu_indices(6)] = np.arange(21)
_SYMMETRIC = np.maximum(_UPPER, _UPPER.T)


@dataclass(frozen=True)
class ImageCue:
    """Shaders built on `cue.glsl`, over the last render of a comparison."""

    comparison: Comparison
    terms: tuple[Term, ...]

    def __add__(self, other: "ImageCue") -> "ImageCue":
        return ImageCue(self.comparison, self.terms + other.terms)

    def evaluate(self, parameters: Placement) -> Quadratic:
        return quadratic_of(self.sums(parameters))

    def sums(self, parameters: Placement) -> Floats:
        """(n, 32): the cost is column 27, and a single shader's own statistics follow it."""
        return self.comparison.sums(self.terms, parameters)


def quadratic_of(sums: Floats) -> Quadratic:
    return Quadratic(sums[:, 27], sums[:, 21:27], sums[:, _SYMMETRIC])


def silhouette_cue(comparison: Comparison, *, tolerance: float, weight: float = 1.0) -> ImageCue:
    """Dice against the mask. Contour more than about `tolerance` pixels outside it is taken as occluded."""
    return ImageCue(comparison, (Term("silhouette_cue.frag", weight, {"tolerance": tolerance}),))


def edge_cue(comparison: Comparison, *, tolerance: float, weight: float = 1.0) -> ImageCue:
    """The contour against the photo's edges within about `tolerance` pixels."""
    return ImageCue(comparison, (Term("edge_cue.frag", weight, {"tolerance": tolerance}),))


def colour_cue(comparison: Comparison, *, patch: int, weight: float = 1.0, noise: float = 3e-4) -> ImageCue:
    """Colour MSE under the fitted light, in patches of `patch` × `patch` pixels."""
    return ImageCue(comparison, (Term("colour_cue.frag", weight, {"patch_size": patch, "noise": noise}),))
