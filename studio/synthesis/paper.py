"""Random shapes of paper: cylinders, folds, waves and crumples. Lengths are in sides of the printed square."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.bending import fitted_frame, ruled_shift, sheet_grid
from studio.geometry.pose import Pose

SHAPES = ("flat", "cylinder", "fold", "wave", "crumple")
REACH, STRIPS, MOST_BENDS = 1.2, 96, 4
_ACROSS = (np.arange(STRIPS) + 0.5) * 2 * REACH / STRIPS - REACH


@dataclass(frozen=True, eq=False)
class Papers:
    """A stack of sheets, each the sum of a few bends. Bends that cross stretch the paper a little, as creases do."""

    headings: Floats
    """(n, MOST_BENDS)"""
    slopes: Floats
    """(n, MOST_BENDS, STRIPS), as `ruled_shift` takes them."""

    def points(self, flat: Floats) -> Floats:
        """Where points (m, 2) or (n, m, 2) of the flat sheets lie, (n, m, 3), each in its marker's frame."""
        return self._marker_from_paper.apply(self._bent(flat))

    def _bent(self, flat: Floats) -> Floats:
        flat = np.broadcast_to(flat, (len(self.headings), *flat.shape[-2:]))
        points = np.pad(flat, ((0, 0), (0, 0), (0, 1)))
        for headings, slopes in zip(self.headings.T, self.slopes.swapaxes(0, 1), strict=True):
            if (bent := slopes.any(1)).any():
                points[bent] += ruled_shift(flat[bent], headings[bent], slopes[bent], REACH)
        return points

    @cached_property
    def _marker_from_paper(self) -> Pose:
        flat = sheet_grid(9)
        return fitted_frame(self._bent(flat), flat, np.zeros((len(self.headings), 3))).inverse()


def random_papers(shapes: Sequence[str], generator: np.random.Generator) -> Papers:
    """One sheet for each of `shapes`, which are among SHAPES."""
    slopes = np.zeros((len(shapes), MOST_BENDS, STRIPS))
    for own, shape in zip(slopes, shapes, strict=True):
        if shape == "crumple":
            count = int(generator.integers(2, MOST_BENDS + 1))
            kinds = generator.choice(["fold", "wave", "cylinder"], count, p=(0.7, 0.2, 0.1))
            own[:count] = [_slopes(kind, generator) * generator.uniform(0.7, 1.3) / count**0.5 for kind in kinds]
        elif shape != "flat":
            own[0] = _slopes(shape, generator)
    return Papers(generator.uniform(0, 2 * np.pi, slopes.shape[:2]), slopes - slopes[..., 28:-28].mean(-1)[..., None])


def _slopes(shape: str, generator: np.random.Generator) -> Floats:
    sign = generator.choice([-1, 1])
    if shape == "cylinder":
        return sign * generator.uniform(0.3, 2.5) * _ACROSS
    if shape == "fold":
        sharpness = np.exp(generator.uniform(np.log(8), np.log(80)))
        return sign * generator.uniform(0.15, 0.8) * np.tanh(sharpness * (_ACROSS - generator.uniform(-0.4, 0.4)))
    length = np.exp(generator.uniform(np.log(0.45), np.log(1.7)))
    return generator.uniform(0.15, 0.8) * np.sin(2 * np.pi * (_ACROSS / length + generator.random()))
