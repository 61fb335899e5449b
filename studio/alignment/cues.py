"""The image cues. Their shaders say what each measures."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.optimiser import Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats

_UPPER = np.zeros((6, 6), int)
_UPPER[np.triu_indices(6)] = np.arange(21)
_SYMMETRIC = np.maximum(_UPPER, _UPPER.T)


@dataclass(frozen=True)
class ImageCue:
    """A shader built on `cue.glsl`, over the last render of a comparison."""

    comparison: Comparison
    fragment: str
    weight: float
    uniforms: dict[str, float]

    def evaluate(self, parameters: Placement) -> Quadratic:
        return quadratic_of(self.sums(parameters)) * self.weight

    def sums(self, parameters: Placement) -> Floats:
        """(n, 32), unweighted: the cost is column 27, and the shader's own statistics follow it."""
        return self.comparison.sums(self.fragment, parameters, **self.uniforms)


def quadratic_of(sums: Floats) -> Quadratic:
    return Quadratic(sums[:, 27], sums[:, 21:27], sums[:, _SYMMETRIC])


def silhouette_cue(comparison: Comparison, *, tolerance: float, weight: float = 1.0) -> ImageCue:
    """Dice against the mask. Contour more than about `tolerance` pixels outside it is taken as occluded."""
    return ImageCue(comparison, "silhouette_cue.frag", weight, {"tolerance": tolerance})


def edge_cue(comparison: Comparison, *, tolerance: float, weight: float = 1.0) -> ImageCue:
    """The contour against the photo's edges within about `tolerance` pixels."""
    return ImageCue(comparison, "edge_cue.frag", weight, {"tolerance": tolerance})


def colour_cue(comparison: Comparison, *, patch: int, weight: float = 1.0, noise: float = 3e-4) -> ImageCue:
    """Colour MSE under the fitted light, in patches of `patch` × `patch` pixels."""
    return ImageCue(comparison, "colour_cue.frag", weight, {"patch_size": patch, "noise": noise})
