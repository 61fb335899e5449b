"""Finding a mesh's symmetries from its shape and colours.

Every symmetry turns about the surface's barycentre and keeps its covariance. Rotations that do are tried on a few
surface points, the best are polished by ICP, and each one's axis is then tested for the highest order that holds.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats, normalised
from studio.geometry.mesh import Mesh
from studio.geometry.pose import rotation_angle
from studio.geometry.sampling import surface_samples
from studio.geometry.symmetry import Axis, Symmetries
from studio.pose.ranking import distinct
from studio.runtime.errors import StudioError

SAMPLES, PROBES, QUICK_PROBES = 30_000, 3000, 100
GAP, COLOUR_GAP, OUTLIERS = 0.02, 0.15, 0.002
"""A symmetry leaves all but OUTLIERS of the surface within GAP mesh radii of the same colour, to COLOUR_GAP."""
TRIALS, POLISHED, POLISHING_STEPS = 8000, 80, 7
HIGHEST_ORDER = 64
ODD_ANGLES = np.array([0.047, 1.0, 2.3])
"""An axis is continuous if turns by these, which belong to no low order, all hold."""
SAME_AXIS, UPRIGHT = np.radians(3), np.radians(0.3)


def find_symmetries(mesh: Mesh) -> Symmetries:
    surface = _Surface(mesh)
    covariance = surface.points.T @ surface.points / SAMPLES
    principal = np.linalg.eigh(covariance)[1].T
    half_turns = Rotation.from_rotvec(np.pi * principal).as_matrix()
    trials = np.concatenate([half_turns, Rotation.random(TRIALS, rng=np.random.default_rng(0)).as_matrix()])
    change = np.linalg.norm(trials @ covariance @ trials.swapaxes(1, 2) - covariance, axis=(1, 2))
    trials = trials[(change < 0.06 * np.linalg.norm(covariance)) & (rotation_angle(trials, np.eye(3)) > 0.3)]
    trials = trials[np.argsort(surface.rough_gaps(trials))]
    polished = surface.polished(trials[distinct(trials, 0.25, POLISHED)])
    polished = polished[distinct(polished, SAME_AXIS, POLISHED)]
    vectors = Rotation.from_matrix([np.eye(3), *filter(surface.may_hold, polished)]).as_rotvec()
    found = normalised(vectors[np.linalg.norm(vectors, axis=1) > 0.2])

    folds: list[tuple[Floats, int | None]] = []
    tried: list[Floats] = []
    for direction in map(_tidied, [*found, *principal]):
        if all(abs(direction @ other) < np.cos(SAME_AXIS) for other in tried):
            tried.append(direction)
            if (order := surface.order(direction)) != 1:
                folds.append((direction, order))
            if sum(order is None for _, order in folds) > 1:
                return Symmetries((), tuple(_axis(each, mesh) for each in np.eye(3)))
    symmetries, kept = Symmetries(), list[tuple[Axis, int | None]]()
    for direction, order in sorted(folds, key=lambda fold: -(fold[1] or np.inf)):
        # A near symmetry may hold by itself and yet not make a group with the better ones.
        try:
            symmetries = Symmetries.from_folds([*kept, (_axis(direction, mesh), order)])
        except StudioError:
            continue
        kept.append((_axis(direction, mesh), order))
    return symmetries


class _Surface:
    """Samples about the barycentre, in mesh radii."""

    def __init__(self, mesh: Mesh) -> None:
        points, self._normals, self._colours = surface_samples(mesh, SAMPLES, np.random.default_rng(0))
        self.points = (points - mesh.centre) / mesh.radius
        self._tree = KDTree(self.points, balanced_tree=False, compact_nodes=False)
        self._spacing = float(self._tree.query(self.points[:500], 9)[0][:, -1].mean())

    def rough_gaps(self, rotations: Floats) -> Floats:
        moved = self.points[:16] @ rotations.swapaxes(1, 2)
        return np.minimum(self._tree.query(moved, eps=3, distance_upper_bound=0.15)[0], 0.15).mean(1)

    def polished(self, rotations: Floats) -> Floats:
        """Point-to-plane ICP over rotations alone."""
        for step in range(POLISHING_STEPS if len(rotations) else 0):
            moved = self.points[: QUICK_PROBES * (1 if step < POLISHING_STEPS - 2 else 5)] @ rotations.swapaxes(1, 2)
            nearest = self._tree.query(moved, eps=3)[1]
            normals = self._normals[nearest]
            gaps, jacobians = ((moved - self.points[nearest]) * normals).sum(2, keepdims=True), np.cross(moved, normals)
            weighted = (jacobians / (1 + (gaps / (0.2 * 0.5**step)) ** 2)).swapaxes(1, 2)
            turns = np.linalg.solve(weighted @ jacobians + 0.05 * np.eye(3), -weighted @ gaps)[..., 0]
            rotations = Rotation.from_rotvec(turns).as_matrix() @ rotations
        return rotations

    def may_hold(self, rotation: Floats) -> bool:
        return self._misses(rotation, 20) <= 1 and self._misses(rotation, QUICK_PROBES) <= 2

    def holds(self, direction: Floats, angles: Floats) -> bool:
        """Whether every one of these turns about the axis is a symmetry."""
        turns = Rotation.from_rotvec(angles[:, None] * direction).as_matrix()
        return all(map(self.may_hold, turns)) and all(self._misses(turn, PROBES) <= OUTLIERS * PROBES for turn in turns)

    def order(self, direction: Floats) -> int | None:
        """The most equal steps in which the mesh can be turned about this axis; None for any number."""
        if self.holds(direction, ODD_ANGLES):
            return None
        for order in range(HIGHEST_ORDER, 1, -1):
            # One small step holds on any roundish mesh, so multiples of it are tried too.
            if self.holds(direction, np.unique([1, order // 3 or 1, order // 2]) * 2 * np.pi / order):
                return order
        return 1

    def _misses(self, rotation: Floats, count: int) -> int:
        moved = self.points[:count] @ rotation.T
        distances, nearest = self._tree.query(moved, 10, distance_upper_bound=GAP + self._spacing)
        nearest = np.minimum(nearest, SAMPLES - 1)
        gaps = np.abs(((moved[:, None] - self.points[nearest]) * self._normals[nearest]).sum(2))
        near = np.isfinite(distances) & (gaps < GAP)
        # A colour may be a blend of its neighbours', as at an edge in a texture.
        colours = self._colours[nearest]
        low, high = (
            np.where(near[..., None], colours, np.inf).min(1),
            np.where(near[..., None], colours, -np.inf).max(1),
        )
        own = self._colours[:count]
        return int((np.maximum(low - own, own - high).max(1) > COLOUR_GAP).sum())


def _tidied(direction: Floats) -> Floats:
    """With its largest component positive, and exactly along an axis of the mesh's frame if it nearly is."""
    largest = np.abs(direction).argmax()
    return np.eye(3)[largest] if abs(direction[largest]) > np.cos(UPRIGHT) else direction * np.sign(direction[largest])


def _axis(direction: Floats, mesh: Mesh) -> Axis:
    return Axis(tuple(direction.tolist()), tuple(mesh.centre.tolist()))
