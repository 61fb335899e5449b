from dataclasses import dataclass

import numpy as np
import pytest

from studio.alignment.optimiser import Quadratic, minimise


@dataclass
class Numbers:
    values: np.ndarray

    def moved(self, step):
        return Numbers(self.values + step)

    def where(self, keep, other):
        return Numbers(np.where(keep[:, None], self.values, other.values))


@dataclass
class ArcTangent:
    """Undamped Gauss–Newton diverges on this from farther than 1.4."""

    target: float

    def evaluate(self, parameters):
        offset = parameters.values - self.target
        residual, slope = np.arctan(offset), 1 / (1 + offset**2)
        return Quadratic(0.5 * residual[:, 0] ** 2, slope * residual, slope[:, :, None] ** 2)


START = Numbers(np.array([[0.5], [3.0], [-8.0]]))


def test_no_step_raises_any_problems_cost():
    costs = np.array([minimise([ArcTangent(0)], START, steps=steps)[1].cost for steps in range(25)])
    assert (np.diff(costs, axis=0) <= 0).all()
    assert costs[-1] == pytest.approx(0, abs=1e-12)


def test_cues_add_up():
    found, there = minimise([ArcTangent(0), ArcTangent(0.2)], START, steps=40)
    assert found.values == pytest.approx(0.1, abs=1e-6)
    assert there.hessian == pytest.approx(2 / 1.01**2, abs=1e-5)
