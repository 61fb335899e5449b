"""The final refinement: each marker's pose and bend, from several starts and under several kinds of shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from studio.alignment.optimiser import Cue, minimise
from studio.geometry.arrays import Floats, Indices
from studio.geometry.bending import fitted_frame, sheet_grid
from studio.geometry.pose import Pose, rotation_angle
from studio.markers import ruled
from studio.markers.crumpled import Crumpled, Inextensibility, Relief, relief_stiffness
from studio.markers.edge_cue import EdgeCue
from studio.markers.result import MarkerPose
from studio.markers.sheets import Flat, Sheets, Stiffness
from studio.markers.splines import KNOTS, places_of

PENALTIES = {"flat": 0.0, "bent": 0.12, "crumpled": 0.3}
"""Cost for each edge: what a freer shape gains from noise and from the lens's own errors."""
TRY_BENT, TRY_REFOLDED, TRY_CRUMPLED = 0.45, 0.6, 0.9
"""The cost for each edge above which that is tried. Noise alone costs about 0.4."""
AS_GOOD, EXPECTED = 5.0, 0.6
"""In cost; it grows as the square of the cost for each edge over EXPECTED, since the shape then misses something."""
LOOSE = 5.0
ANOTHER_POSE = np.radians(8)
CORRELATED = 2.0
"""Neighbouring edges err alike, so a pose errs so many times more than the Hessian says."""
CRUMPLED_TURN, CRUMPLED_DEPTH = np.radians(4), 0.02
"""What is added to the doubt of a crumpled sheet, whose finest creases no spline follows."""
ENOUGH = 0.3
_GRID = places_of(sheet_grid(9))


@dataclass(frozen=True)
class Fit:
    """One start of one marker, after the fit."""

    shape: str
    sheet: Sheets
    """A stack of one."""
    cost: float
    hessian: Floats
    points: Floats
    """Of the grid, in the camera's frame."""
    frame: Pose


def refined(cue: EdgeCue, camera_from_marker: Pose, cells: int, side: float) -> list[MarkerPose]:
    """For markers near these poses, which are in sides."""
    count, sizes = len(camera_from_marker), (cue.scales > 0).sum(1)
    fits: list[list[Fit]] = [[] for _ in range(count)]

    def attempt(shape: str, starts: Sheets, owners: Indices, prior: Cue[Sheets], steps: tuple[int, int]) -> None:
        own, both = cue[np.tile(owners, 2)], starts.joined(starts.mirrored())
        both, _ = minimise([own.loosened(LOOSE), prior], both, steps=steps[0], enough=ENOUGH)
        both, left = minimise([own, prior], both, steps=steps[1], enough=ENOUGH)
        points = both.points(np.tile(_GRID, (len(left.cost), 1, 1)))
        frames = fitted_frame(points, _GRID[:, :2], points[:, len(_GRID) // 2])
        for index, owner in enumerate(np.tile(owners, 2)):
            cost = left.cost[index] + PENALTIES[shape] * sizes[owner]
            fits[owner].append(
                Fit(shape, both[np.array([index])], cost, left.hessian[index], points[index], frames[index])
            )

    def best(owner: int) -> Fit:
        return min(fits[owner], key=lambda fit: fit.cost)

    def unsettled(limit: float) -> Indices:
        return np.flatnonzero([best(owner).cost > limit * sizes[owner] for owner in range(count)])

    flat = Flat(camera_from_marker, np.zeros((count, 0)), np.zeros(count))
    attempt("flat", flat, np.arange(count), Stiffness(np.eye(0)), (3, 4))
    if len(left := unsettled(TRY_BENT)):
        guesses = ruled.first_guess(cue[left], camera_from_marker[left])
        attempt("bent", guesses, left, Stiffness(ruled.stiffness()), (4, 6))
    if len(left := unsettled(TRY_REFOLDED)):
        bent = [min((fit for fit in fits[owner] if fit.shape == "bent"), key=lambda fit: fit.cost) for owner in left]
        starts = ruled.refolded(reduce(Sheets.joined, (fit.sheet for fit in bent)))
        attempt("bent", starts, np.tile(left, 2), Stiffness(ruled.stiffness()), (3, 5))
    if len(left := unsettled(TRY_CRUMPLED)):
        level = Relief(camera_from_marker[left], np.zeros((len(left), KNOTS**2)), np.zeros(len(left)))
        attempt("crumpled", level, left, Stiffness(relief_stiffness()), (4, 4))
    if len(left := unsettled(TRY_CRUMPLED)):
        paper = Crumpled.through(_GRID, np.stack([best(owner).points for owner in left]), np.zeros(len(left)))
        attempt("crumpled", paper, left, Inextensibility(), (3, 5))
    return [_concluded(own, size, cells, side) for own, size in zip(fits, sizes, strict=True)]


def _concluded(fits: Sequence[Fit], edges: int, cells: int, side: float) -> MarkerPose:
    best, *others = sorted(fits, key=lambda fit: fit.cost)
    margin = AS_GOOD * max(best.cost / max(edges, 1) / EXPECTED, 1) ** 2
    rivals = [
        fit.frame
        for fit in others
        if fit.cost < best.cost + margin and rotation_angle(fit.frame.rotation, best.frame.rotation) > ANOTHER_POSE
    ]
    corners = best.frame.inverse().apply(best.sheet.points(places_of(sheet_grid(cells + 1))[None])[0])
    units = np.repeat([1, side], 3)
    return MarkerPose(
        best.frame.scaled(side),
        corners.reshape(cells + 1, cells + 1, 3) * side,
        best.shape,
        _covariance(best) * np.outer(units, units),
        rivals[0].scaled(side) if rivals else None,
    )


def _covariance(fit: Fit) -> Floats:
    """Of the marker's frame, which turns with all the points and shifts with the middle one."""
    flat = np.pad(_GRID[:, :2], ((0, 0), (0, 1))) @ fit.frame.rotation.T
    levers = np.cross(np.eye(3)[:, None], flat)
    turns = np.linalg.solve(np.einsum("imk,jmk->ij", levers, levers), levers.reshape(3, -1)).reshape(levers.shape)
    shifts = np.zeros_like(turns)
    shifts[:, len(flat) // 2] = np.eye(3)
    rows = fit.sheet[np.zeros(6, int)].derivatives(_GRID[None], fit.points[None], np.vstack([turns, shifts])).sum(1)
    rows = np.pad(rows, ((0, 0), (0, 1)))
    covariance = CORRELATED**2 * rows @ np.linalg.solve(fit.hessian + 1e-9 * np.eye(len(fit.hessian)), rows.T)
    if fit.shape == "crumpled":
        covariance[:3, :3] += CRUMPLED_TURN**2 * np.eye(3)
        covariance[3:, 3:] += CRUMPLED_DEPTH**2 * np.outer(fit.frame.translation, fit.frame.translation)
    return covariance
