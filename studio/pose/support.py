"""The table or floor that a photo's objects stand on, found from those whose poses are clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from studio.alignment.optimiser import Quadratic
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats, normalised
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, looking_along

STEADY, SAME_SIDE, MOST_SIDES = np.radians(5), np.radians(12), 8
"""An object stands on a side if it falls back from a tilt of the first angle."""
TILT, DISTANCE = np.radians(4), 0.025
"""How far a free fit usually errs: in its tilt, and as a share of its distance."""
LETS_GO = 2.0
"""In such errors."""
WITNESS = 0.1
"""From this confidence a pose has a say in where the plane is."""
FEWEST_WITNESSES, AGREES = 3, 2.5
"""So many objects must stand on the plane, each within so many usual errors."""


@dataclass(frozen=True, eq=False)
class Stances:
    """The ways in which a mesh can stand."""

    ups: Floats
    """(k, 3), in its frame."""
    heights: Floats
    """(k,): of its centre."""
    outer: Floats
    """(m, 3): its outermost points, from its centre."""


@dataclass(frozen=True, eq=False)
class Support:
    """The plane of the points whose product with `up` is `level`."""

    up: Floats
    level: float

    def turned(self, new_from_old: Pose) -> "Support":
        return Support(new_from_old.rotation @ self.up, self.level)

    def misses(self, stances: Stances, rotations: Floats, centres: Floats) -> tuple[Floats, Floats, Floats]:
        """For n poses: the ups (n, 3) of their nearest stances, how high they float, and their feet from centres."""
        own = self.up @ rotations
        chosen = stances.ups[(own @ stances.ups.T).argmax(1)], stances.outer[(own @ stances.outer.T).argmin(1)]
        ups, feet = ((rotations @ each[..., None])[..., 0] for each in chosen)
        return ups, (centres + feet) @ self.up - self.level, feet


@lru_cache(maxsize=64)
def stances_of(mesh: Mesh) -> Stances:
    """The sides of its convex hull on which its centre lies lowest of all near ways to hold it; steadiest first."""
    points = (mesh.vertices[:: len(mesh.vertices) // 50_000 + 1] - mesh.centre) / mesh.radius
    try:
        hull = ConvexHull(points, qhull_options="QJ")
    except QhullError:
        return Stances(np.zeros((0, 3)), np.zeros(0), points)
    corners = points[hull.simplices]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    planes = hull.equations[np.argsort(-areas)[:200]]
    downs, heights = planes[:, :3], -planes[:, 3]
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.column_stack(
        [np.sin(STEADY) * np.cos(turns), np.sin(STEADY) * np.sin(turns), np.full(12, np.cos(STEADY))]
    )
    frames = looking_along(downs, np.eye(3)[np.abs(downs).argmin(1)])
    outer = points[hull.vertices[:: len(hull.vertices) // 600 + 1]]
    rises = (ring @ frames @ outer.T).max(2).min(1) - heights
    chosen: list[int] = []
    for index in np.argsort(-rises)[: np.count_nonzero(rises > 0)]:
        if len(chosen) < MOST_SIDES and (downs[chosen] @ downs[index] < np.cos(SAME_SIDE)).all():
            chosen.append(int(index))
    return Stances(-downs[chosen], heights[chosen] * mesh.radius, outer * mesh.radius)


def find_support(witnesses: Sequence[tuple[Mesh, Pose, float]]) -> Support | None:
    """The plane that most of these objects stand on, given their poses and confidences; None if too few agree."""
    own = [(stances_of(mesh), pose.rotation, pose.apply(mesh.centre), weight) for mesh, pose, weight in witnesses]
    own = [each for each in own if len(each[0].ups) and each[3] > WITNESS]
    if len(own) < FEWEST_WITNESSES:
        return None
    centres, weights = np.array([each[2] for each in own]), np.array([each[3] for each in own])

    def refitted(support: Support, slack: float) -> tuple[Support, Floats]:
        """With how many usual errors each object is off the plane that was given."""
        ups, floats, _ = map(
            np.concatenate, zip(*(support.misses(each[0], each[1][None], each[2][None]) for each in own), strict=True)
        )
        # An error in distance moves an object along its line of sight.
        sigmas = DISTANCE * np.hypot(centres @ support.up, 0.2 * np.linalg.norm(centres, axis=1))
        errors = np.hypot(np.linalg.norm(ups - support.up, axis=1) / TILT, floats / sigmas)
        trust = weights / (1 + (errors / slack) ** 2) ** 2
        middle = np.average(centres, axis=0, weights=trust / sigmas**2)
        across = looking_along(support.up, np.eye(3)[np.abs(support.up).argmin()])[:2]
        levers = (centres - middle) @ across.T / sigmas[:, None]
        normal = (levers.T * trust) @ levers + trust.sum() / TILT**2 * np.eye(2)
        lean = np.linalg.solve(normal, across @ (trust @ ups) / TILT**2 - (trust * floats / sigmas) @ levers)
        up = normalised(support.up + lean @ across)
        height = middle @ support.up - support.level - np.average(floats, weights=trust / sigmas**2)
        return Support(up, float(middle @ up - height)), errors

    best, most = None, 0.0
    for stances, rotation, centre, _ in sorted(own, key=lambda each: -each[3])[:4]:
        for up, height in zip(stances.ups @ rotation.T, stances.heights, strict=True):
            if up @ centre < height:
                support = Support(up, up @ centre - height)
                for slack in (4, 3, 2.5, 2.5):
                    support, errors = refitted(support, slack)
                agreeing = weights @ np.exp(-0.5 * (errors / AGREES) ** 2)
                if agreeing > most and (errors < AGREES).sum() >= FEWEST_WITNESSES:
                    best, most = support, agreeing
    return best


@dataclass(frozen=True)
class SupportCue:
    """Pulls an object onto the plane, and upright in its nearest stance. Each pull lets go of one that is far off."""

    support: Support
    stances: Stances
    weights: Floats
    """(2,): of the tilt and of the height."""

    def standing(self, parameters: Placement) -> Floats:
        """(n, 2), from 0 to 1: how nearly upright each is, and how nearly it touches."""
        return np.column_stack(
            [np.exp(-0.5 * (each**2).sum(1) / AGREES**2) for each, _ in self._linearised(parameters)]
        )

    def evaluate(self, parameters: Placement) -> Quadratic:
        parts = []
        for weight, (residuals, jacobians) in zip(self.weights, self._linearised(parameters), strict=True):
            squares = (residuals**2).sum(1)
            eased = 1 / (1 + squares / LETS_GO**2)
            weighted = (eased[:, None, None] ** 2 * jacobians).swapaxes(1, 2)
            part = Quadratic(0.5 * squares * eased, (weighted @ residuals[..., None])[..., 0], weighted @ jacobians)
            parts.append(part * weight)
        return parts[0] + parts[1]

    def _linearised(self, parameters: Placement) -> list[tuple[Floats, Floats]]:
        up, rotations = self.support.up, parameters.camera_from_object.rotation
        ups, floats, feet = self.support.misses(self.stances, rotations, parameters.pivots_in_camera)
        sigma = DISTANCE * abs(self.support.level)
        by_tilt = np.pad(np.cross(ups[:, None], np.eye(3)), ((0, 0), (0, 0), (0, 3)))
        by_height = np.hstack([np.cross(feet, up), np.tile(up, (len(feet), 1))])[:, None]
        return [((ups - up) / TILT, by_tilt / TILT), (floats[:, None] / sigma, by_height / sigma)]
