"""Sheets of any smooth shape."""

from functools import cache

import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.geometry.arrays import Floats
from studio.geometry.bending import fitted_frame
from studio.markers.sheets import Sheets, on_bends
from studio.markers.splines import KNOTS, at_nodes, roughness

STRAIN, CURVATURE, SLOPE = 0.02, 2.0, 1.0
"""What is usual at one point: a share of a length, radians over a side, and radians."""


class Relief(Sheets):
    """A print that is pushed out of its plane and stretches, as on cloth or a dented can. The bends are a spline's."""

    def shifts(self, places: Floats) -> Floats:
        return places[..., 2:] @ self.bends[..., None] * [0, 0, 1]

    def by_bends(self, places: Floats, shifts: Floats, pulls: Floats) -> Floats:
        return pulls[..., 2:] * places[..., 2:]

    def inverted(self) -> Floats:
        return -self.bends


@cache
def relief_stiffness() -> Floats:
    heights, slopes = at_nodes(0, 0).mean(0), np.vstack([at_nodes(1, 0), at_nodes(0, 1)]) / SLOPE
    return roughness() / CURVATURE**2 + slopes.T @ slopes + 100 * np.outer(heights, heights)


class Crumpled(Sheets):
    """Paper, which `Inextensibility` holds together. The bends are splines of the shifts in x, y and z."""

    @staticmethod
    def through(places: Floats, points: Floats, bleeds: Floats) -> "Crumpled":
        """The sheets whose `places` (m, ...) lie nearest to `points` (n, m, 3)."""
        frames = fitted_frame(points, places[:, :2], points.mean(1))
        shifts = frames.inverse().apply(points) - np.pad(places[:, :2], ((0, 0), (0, 1)))
        return Crumpled(
            frames, (np.linalg.pinv(places[:, 2:]) @ shifts).swapaxes(1, 2).reshape(len(points), -1), bleeds
        )

    def shifts(self, places: Floats) -> Floats:
        return places[..., 2:] @ self.bends.reshape(-1, 3, KNOTS**2).swapaxes(1, 2)

    def by_bends(self, places: Floats, shifts: Floats, pulls: Floats) -> Floats:
        return (pulls[..., None] * places[..., None, 2:]).reshape(*pulls.shape[:2], -1)

    def inverted(self) -> Floats:
        return self.bends * np.repeat([1, 1, -1], KNOTS**2)


class Inextensibility:
    """Paper keeps its lengths and angles, and is no more curved than it must be."""

    def evaluate(self, parameters: Sheets) -> Quadratic:
        by_x, by_y, bends = at_nodes(1, 0), at_nodes(0, 1), parameters.bends
        controls = bends.reshape(-1, 3, KNOTS**2).swapaxes(1, 2)
        along, up = by_x @ controls + [1, 0, 0], by_y @ controls + [0, 1, 0]
        strains = np.hstack([(along**2).sum(-1) - 1, (up**2).sum(-1) - 1, 2**0.5 * (along * up).sum(-1)]) / (2 * STRAIN)

        def outer(tangents: Floats, shares: Floats) -> Floats:
            return (tangents[..., None] * (shares[:, None] / STRAIN)).reshape(len(bends), len(shares), -1)

        jacobian = np.hstack([outer(along, by_x), outer(up, by_y), (outer(along, by_y) + outer(up, by_x)) / 2**0.5])
        bending = bends @ _bending()
        return on_bends(
            0.5 * ((strains**2).sum(1) + (bending * bends).sum(1)),
            (strains[:, None] @ jacobian)[:, 0] + bending,
            jacobian.swapaxes(1, 2) @ jacobian + _bending(),
        )


@cache
def _bending() -> Floats:
    # The slight pull on every control point leaves rigid motion to the pose.
    return np.kron(np.eye(3), roughness() / CURVATURE**2 + 0.01 * np.eye(KNOTS**2))
