"""The floor of a coverage, sorted into the classes that the report and the glTF show."""

import numpy as np

from studio.coverage.colours import UNVERIFIED, Colour, classes, legend
from studio.coverage.coverage import Coverage
from studio.coverage.summary import FloorMap
from studio.geometry.arrays import Indices


def floor_classes(coverage: Coverage, plan: FloorMap, metric: str) -> tuple[list[tuple[str, Colour]], Indices]:
    """A legend, and the place in it of each of the plan's `indices`."""
    indices = plan.indices
    if metric == "met":
        values, hoped = plan.met[plan.zone >= 0], plan.met_if_clear[plan.zone >= 0]
        unverified = hoped & ~values
    else:
        values = coverage.measure(metric, indices)
        unverified = (coverage.camera_count[*indices.T] == 0) & (coverage.unverified_count[*indices.T] > 0)
    key = legend(metric, coverage.goals)
    places = np.where(unverified, len(key), classes(metric, values, coverage.goals))
    return key + [("Unverified", UNVERIFIED)] * bool(unverified.any()), places
