"""Points of the floor, and which of them a changing set of cameras serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studio.coverage.goals import Requirement
from studio.coverage.judging import measured_part
from studio.coverage.layout import PlacedCamera
from studio.coverage.measures import UPPER, triangulation_error
from studio.coverage.space import Space
from studio.geometry.arrays import Floats, Indices, Mask

WORD = 64
"""Each zone's samples fill whole words, so that sets of them can be counted as bits."""
SPARE = 1e-3
"""What floor beyond a zone's goal is worth, beside floor that is still needed."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Arrays (n,) unless it says otherwise. The requirement is spelled out for each sample."""

    points: Floats
    """(n, 3), in the venue's frame."""
    indices: Indices
    """(n, 3): their voxels."""
    real: Mask
    """False for those that only fill a word."""
    zone: Indices
    stands_for: Floats
    """For each zone: how many of its voxels one sample stands for."""
    cameras: Indices
    density: Floats
    cosine: Floats
    """Of the crossing angle. Infinite where none is asked for, as is `error`."""
    error: Floats
    pixel_noise: float

    @staticmethod
    def drawn(
        space: Space,
        voxels: Sequence[Indices],
        requirements: Sequence[Requirement],
        pixel_noise: float,
        most: int,
    ) -> "Samples":
        """About `most` of the zones' voxels (n, 3), spread evenly. A small zone gets more than its area's part."""
        roots = np.sqrt([len(own) for own in voxels])
        whole = sum(map(len, voxels)) <= most
        parts = [
            own if whole else _spread(own, int(most * root / roots.sum()) + WORD)
            for own, root in zip(voxels, roots, strict=True)
        ]
        lengths = [-(-len(part) // WORD) * WORD for part in parts]
        indices = np.concatenate([np.resize(part, (length, 3)) for part, length in zip(parts, lengths, strict=True)])
        zone = np.arange(len(parts)).repeat(lengths)
        return Samples(
            space.centre(indices + space.first),
            indices,
            np.concatenate([np.arange(length) < len(part) for part, length in zip(parts, lengths, strict=True)]),
            zone,
            np.array([len(own) / max(len(part), 1) for own, part in zip(voxels, parts, strict=True)]),
            np.array([max(each.cameras, 1 if each.angle is None else 2) for each in requirements])[zone],
            np.array([each.density for each in requirements], float)[zone],
            np.array([np.inf if each.angle is None else np.cos(each.angle) for each in requirements])[zone],
            np.array([np.inf if each.error is None else each.error for each in requirements])[zone],
            pixel_noise,
        )

    def lines(self, position: Floats, rows: Indices | slice = slice(None)) -> tuple[Floats, Floats]:
        """From a place to these samples: the unit vectors (3, m), and the lengths (m,)."""
        offsets = (self.points[rows] - position).T
        distances = np.maximum(np.linalg.norm(offsets, axis=0), 1e-6)
        return (offsets / distances).astype(np.float32), distances

    def by_zone(self, mask: Mask) -> Floats:
        """For each zone: how many voxels these samples stand for."""
        return np.bincount(self.zone[mask], minlength=len(self.stands_for)) * self.stands_for


class Worth(NamedTuple):
    """What the search maximises."""

    weights: Floats
    """For each zone: of one voxel."""
    goals: Floats
    """For each zone: the number of voxels that is enough."""

    def of(self, met: Floats) -> Floats:
        """For numbers of voxels (..., zones)."""
        return (np.minimum(met, self.goals) + SPARE * met) @ self.weights

    def reached(self, met: Floats) -> bool:
        return bool((met >= self.goals - 1e-6).all())


@dataclass(frozen=True, eq=False)
class View:
    """What one camera adds to the samples."""

    placed: PlacedCamera
    sharp: Mask
    """(n,): seen at the density that is asked for."""
    rays: Floats | None
    """(3, n), NaN where not sharp. None if no sample asks for an angle."""
    information: Floats | None
    """(6, n). None if no sample limits the error."""


class Tally:
    """The same verdicts as `Coverage.meets`, kept up as cameras come and go."""

    def __init__(self, samples: Samples) -> None:
        self.samples, count = samples, len(samples.zone)
        self.views: list[View] = []
        self.angled, self.limited = np.isfinite(samples.cosine), np.isfinite(samples.error)
        self.has_angles, self.has_errors = bool(self.angled.any()), bool(self.limited.any())
        self.count = np.zeros(count, int)
        self.pairs = (~self.angled).astype(int)
        """How many pairs of rays cross widely enough. Where no angle is asked for, one is given."""
        self.information = np.zeros((6, count))

    def view(self, placed: PlacedCamera, clear: Mask) -> View:
        """Of a camera that has a verified line of sight to the samples in `clear` (n,)."""
        samples, pose = self.samples, placed.venue_from_camera
        rows = np.flatnonzero(clear & samples.real)
        rows = rows[placed.camera.sees((samples.points[rows] - pose.translation) @ pose.rotation)]
        part = measured_part(
            placed, rows, samples.points[rows], samples.density[rows], angle=self.has_angles, error=self.has_errors
        )
        sharp, rays, summed = np.zeros(len(clear), bool), None, None
        sharp[part.sharp] = True
        if part.rays is not None:
            rays = np.full((3, len(clear)), np.nan, np.float32)
            rays[:, part.sharp] = part.rays
        if part.information is not None:
            summed = np.zeros((6, len(clear)), np.float32)
            summed[:, rows] = part.information
        return View(placed, sharp, rays, summed)

    def add(self, view: View) -> None:
        self._change(view, 1)
        self.views.append(view)

    def remove(self, view: View) -> None:
        self.views.remove(view)
        self._change(view, -1)

    def met(self) -> Mask:
        met = (self.count >= self.samples.cameras) & (self.pairs > 0)
        if self.has_errors:
            met &= self.precise(self.information)
        return met

    def losses(self, views: Sequence[View], worth: Worth) -> Floats:
        """What the loss of each of these cameras alone would cost."""
        value, losses = worth.of(self.samples.by_zone(self.met())), []
        for view in views:
            self._change(view, -1)
            losses.append(value - worth.of(self.samples.by_zone(self.met())))
            self._change(view, 1)
        return np.array(losses)

    def precise(self, summed: Floats) -> Mask:
        """Which samples are within their limit on the error, with this information (6, n)."""
        # What is left where every camera was taken away again is rounding, of either sign.
        with np.errstate(invalid="ignore"):
            return ~self.limited | (triangulation_error(summed, self.samples.pixel_noise) <= self.samples.error)

    def crossing(self, rays: Floats, rows: Indices, besides: View | None = None) -> Indices:
        """(..., m): with how many cameras' rays those (3, ..., m) to the samples `rows` (m,) cross widely enough."""
        crossed, cosine = np.zeros(rays.shape[1:], int), self.samples.cosine[rows]
        for view in self.views:
            if view is not besides and view.rays is not None and len(both := np.flatnonzero(view.sharp[rows])):
                products = np.einsum("i...n,in->...n", rays[..., both], view.rays[:, rows[both]])
                crossed[..., both] += np.abs(products) <= cosine[both]
        return crossed

    def precise_with(self, rays: Floats, sharpness: Floats, rows: Indices) -> Mask:
        """(..., m): about whether the samples `rows` would be within their limit with one more camera.

        It sees them along `rays` (3, ..., m) at `sharpness` (..., m) pixels per metre in every direction.
        """
        # The camera adds w (I - d dᵀ), whose effect on the trace of the inverse is simple along the principal axes.
        matrices = np.zeros((len(rows), 3, 3))
        matrices[:, *np.array(UPPER).T] = self.information[:, rows].T
        values, axes = (part.astype(np.float32) for part in np.linalg.eigh(matrices, "U"))
        added, trace, gain, loss = sharpness**2 + 1e-6, 0.0, 0.0, 0.0
        for value, axis in zip(values.T.clip(0), axes.transpose(2, 1, 0), strict=True):
            inverse = 1 / (value + added)
            along = (rays[0] * axis[0] + rays[1] * axis[1] + rays[2] * axis[2]) ** 2 * inverse
            trace, gain, loss = trace + inverse, gain + along * inverse, loss + along * value
        limit = (self.samples.error[rows] / self.samples.pixel_noise) ** 2
        return trace + added * gain / np.maximum(loss, 1e-12) <= limit

    def _change(self, view: View, sign: int) -> None:
        self.count += sign * view.sharp
        if view.rays is not None:
            rows = np.flatnonzero(view.sharp & self.angled)
            self.pairs[rows] += sign * self.crossing(view.rays[:, rows], rows, view)
        if view.information is not None:
            self.information += sign * view.information


def _spread(voxels: Indices, count: int) -> Indices:
    """One voxel from each of `count` equal stretches of a Z-order curve. A lattice would fall in step with aisles."""
    if len(voxels) <= count:
        return voxels
    code = sum((voxels[:, axis] >> bit & 1) << (2 * bit + axis) for bit in range(20) for axis in (0, 1))
    steps = np.arange(count)
    return voxels[np.argsort(code)[((steps + steps * (np.sqrt(5) - 1) / 2 % 1) * len(voxels) / count).astype(int)]]
