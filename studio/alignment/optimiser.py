"""The one optimiser: Levenberg–Marquardt over a sum of cues, for a stack of independent problems at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import numpy as np

from studio.geometry.arrays import Floats, Mask

FIRST_DAMPING = 1e-4
HELD = 1e14
"""The precision of a value that may not move."""


@dataclass(frozen=True)
class Quadratic:
    """Costs (n,) with their gradients (n, p) and Gauss–Newton Hessians (n, p, p), for n problems of p parameters."""

    cost: Floats
    gradient: Floats
    hessian: Floats

    def __add__(self, other: "Quadratic") -> "Quadratic":
        return Quadratic(self.cost + other.cost, self.gradient + other.gradient, self.hessian + other.hessian)

    def __mul__(self, weight: float) -> "Quadratic":
        return Quadratic(self.cost * weight, self.gradient * weight, self.hessian * weight)

    def where(self, keep: Mask, other: "Quadratic") -> "Quadratic":
        return Quadratic(
            np.where(keep, self.cost, other.cost),
            np.where(keep[:, None], self.gradient, other.gradient),
            np.where(keep[:, None, None], self.hessian, other.hessian),
        )


class Parameters(Protocol):
    """The unknowns of a stack of problems."""

    def moved(self, step: Floats) -> Self:
        """After a step (n, p)."""

    def where(self, keep: Mask, other: Self) -> Self:
        """These values where `keep` (n,) is true, and the other's elsewhere."""


class OneProblem:
    """Parameters whose stack holds a single problem."""

    def where(self, keep: Mask, other: Self) -> Self:
        return self if keep[0] else other


P = TypeVar("P", bound=Parameters)
P_contra = TypeVar("P_contra", bound=Parameters, contravariant=True)


class Cue(Protocol[P_contra]):
    """One kind of evidence."""

    def evaluate(self, parameters: P_contra) -> Quadratic: ...


def minimise(cues: Sequence[Cue[P]], start: P, *, steps: int, enough: float = 0.0) -> tuple[P, Quadratic]:
    """The parameters after at most `steps` steps, and the summed cues there. A step that raises a cost is rejected.

    Stops early once no problem expects its cost to fall by more than `enough`.
    """

    def total(parameters: P) -> Quadratic:
        first, *others = (cue.evaluate(parameters) for cue in cues)
        return sum(others, first)

    best, here = start, total(start)
    damping = np.full(len(here.cost), FIRST_DAMPING)
    identity = np.eye(here.gradient.shape[1])
    for _ in range(steps):
        damped = here.hessian * (1 + damping[:, None, None] * identity) + 1e-12 * identity
        step = -np.linalg.solve(damped, here.gradient[..., None])[..., 0]
        if np.max(-0.5 * (step * here.gradient).sum(1)) <= enough:
            break
        tried = best.moved(step)
        there = total(tried)
        better = there.cost <= here.cost
        best, here = tried.where(better, best), there.where(better, here)
        damping = np.where(better, damping / 10, np.maximum(damping * 10, 0.1))
    return best, here
