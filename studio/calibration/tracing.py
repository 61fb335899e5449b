"""Following an edge that is straight in the world, from a few clicks on it.

A lens bends such an edge into one gentle arc. The arc is chosen as a whole, so it passes behind whatever hides the
edge, and cannot change over to a neighbour.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from studio.calibration.sampling import halvings, row_peaks, sample, smoothed_around
from studio.geometry.arrays import Floats, Indices, Mask, Pixels, normalised
from studio.geometry.pyramid import rescaled
from studio.runtime.errors import StudioError

POINTS = 60
SEARCH_SIZE = 900
"""The photo is halved while it stays this long. The lengths below are in pixels of that copy."""
CLICK_ERROR = 6.0
SHORTEST_EDGE = 20
WIDEST_LINE = 6.0
FAINTEST_SLOPE = 1.5
"""In grey levels per pixel."""
DEEPEST_BEND = 0.22
"""As a share of the edge's length."""
LEAST_SEEN = 0.35
_STATIONS = (np.arange(POINTS) + 0.5) / POINTS * 2 - 1
_NO_EDGE = "No clear edge runs between these points. Click closer to the edge, on a stretch that is in plain view."


@dataclass(frozen=True, eq=False)
class _Chord:
    """Between the outermost clicks. A station on it runs from −1 to 1, and an offset from it is in pixels."""

    middle: Floats
    half: Floats

    @property
    def length(self) -> float:
        return 2 * float(np.linalg.norm(self.half))

    @property
    def normal(self) -> Floats:
        return normalised(self.half[::-1] * [-1, 1])

    def at(self, stations: Floats, offsets: Floats) -> Floats:
        return self.middle + stations[..., None] * self.half + offsets[..., None] * self.normal


def trace_edge(pixels: Pixels, clicks: ArrayLike) -> Floats:
    """Up to `POINTS` pixels (n, 2), in order, on the edge or thin line that runs through `clicks` (k, 2)."""
    points = np.asarray(clicks, float)
    if points.ndim != 2 or points.shape[1] != 2 or not 2 <= len(points) <= POINTS:
        raise StudioError(f"An edge is marked by 2 to {POINTS} points, each an x and a y.")
    if not ((points >= -0.5) & (points <= np.array(pixels.shape[1::-1]) - 0.5)).all():
        raise StudioError("A point of the edge lies outside the photo.")
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    unit, reduced = halvings(grey, SEARCH_SIZE).popitem()
    apart = np.linalg.norm(points - points[:, None], axis=-1)
    first, last = points[list(np.unravel_index(apart.argmax(), apart.shape))]
    chord = _Chord((first + last) / 2, (last - first) / 2)
    if chord.length < SHORTEST_EDGE * unit:
        raise StudioError(f"Mark a longer stretch of the edge: at least {SHORTEST_EDGE * unit} pixels.")
    coarse = _Chord(rescaled(chord.middle, 1 / unit), chord.half / unit)
    arc, sign = _best_arc(reduced, coarse, rescaled(points, 1 / unit))
    return _measure(grey, chord, arc * unit, sign, unit)


def _best_arc(grey: Pixels, chord: _Chord, clicks: Floats) -> tuple[Polynomial, int]:
    """The offset by station of the arc that most edge points lie on, and the sign of their slope: 0 if it changes."""
    # Even a fisheye lens hardly bends a short edge.
    deepest = min(0.02 + 0.7 * chord.length / max(grey.shape), DEEPEST_BEND) * chord.length
    reach = int(1.2 * deepest + 3 * CLICK_ERROR)
    image, origin = smoothed_around(grey, clicks, reach, 1.0)
    strip = sample(image, chord.at(_STATIONS[:, None], np.arange(-reach, reach + 1.0)) - origin)
    slopes = np.nan_to_num(np.gradient(strip, axis=1))
    # In foliage or gravel, every arc meets slopes. An edge stands out from those around it.
    clutter = cv2.medianBlur(cv2.convertScaleAbs(slopes, alpha=4), 21) / 4
    peaks = row_peaks(np.abs(slopes)) & (np.abs(slopes) > np.maximum(FAINTEST_SLOPE, 2.5 * clutter))
    kinds = np.stack([peaks & (slopes > 0), peaks & (slopes < 0), peaks]).reshape(-1, peaks.shape[1])
    nearness = cv2.filter2D(kinds.astype(np.float32), -1, np.array([[0.25, 0.8, 1, 0.8, 0.25]])).clip(0, 1)

    ends = np.linspace(-CLICK_ERROR, CLICK_ERROR, 9)
    bends = [
        (bend, skew)
        for bend in np.arange(-int(deepest), deepest, 1.5)
        for skew in np.arange(-(abs(bend) // 10), abs(bend) // 10 + 1) * 4
    ]
    shapes = np.array([[bend, skew, -bend, -skew] for bend, skew in bends])
    lines = np.array([[(start + end) / 2, (end - start) / 2, 0, 0] for start in ends for end in ends])
    arcs = (shapes[:, None] + lines).reshape(-1, 4).astype(np.float32)
    stations, offsets = np.stack([chord.half * 4 / chord.length**2, chord.normal]) @ (clicks - chord.middle).T
    misses = ((arcs @ np.vander(stations, 4, increasing=True).T - offsets) ** 2).mean(1) / CLICK_ERROR**2
    arcs, misses = arcs[misses <= 1.5], misses[misses <= 1.5]
    if not len(arcs):
        raise StudioError("These points do not lie along one straight edge.")
    cells = (arcs @ np.vander(_STATIONS, 4, increasing=True).T.astype(np.float32) + (reach + 0.5)).astype(np.int32)
    cells += np.arange(POINTS, dtype=np.int32) * peaks.shape[1]
    # Near the clicks, it is surest which edge is meant.
    weights = (1 + _STATIONS**2).astype(np.float32)
    scores = np.stack([kind.take(cells) @ weights for kind in nearness.reshape(3, -1)]) * [[1], [1], [0.8]]
    kind, best = np.unravel_index((scores / (1 + misses)).argmax(), scores.shape)
    if scores[kind, best] < 0.8 * LEAST_SEEN * weights.sum():
        raise StudioError(_NO_EDGE)
    return Polynomial(arcs[best]), (1, -1, 0)[kind]


def _measure(grey: Pixels, chord: _Chord, arc: Polynomial, sign: int, unit: int) -> Floats:
    """The edge's own points near `arc`. `unit` is the size of a pixel of the reduced copy."""
    image, origin = smoothed_around(grey, chord.at(_STATIONS, arc(_STATIONS)), 30 * unit, 0.6 + 0.4 * unit)
    step = unit / 4
    across = np.arange(-40, 41) * step
    stations = _STATIONS[:, None] + np.linspace(-1, 1, 9) * min(0.9 / POINTS, 12 * unit / chord.length)
    for slack in (2.5, 2.0, 1.5, 1.5):
        patches = sample(image, chord.at(stations[..., None], arc(stations)[..., None] + across) - origin)
        each = np.nan_to_num(patches[..., 4:] - patches[..., :-4])
        slopes, places = each.mean(1), across[2:-2]
        found, heights, cells = _highest_peaks(slopes * sign if sign else np.abs(slopes), places, slack * unit)
        # Where something crosses the edge, the slope changes along it.
        steady = each[np.arange(POINTS), :, cells].std(1) < 0.35 * heights
        good = steady & (heights > FAINTEST_SLOPE)
        if good.sum() < LEAST_SEEN * POINTS:
            raise StudioError(_NO_EDGE)
        good &= heights > 0.25 * np.median(heights[good])
        before, offsets = arc(_STATIONS), arc(_STATIONS) + found
        arc, good = _fit(offsets, good, arc, unit)

    # A thin line has a second flank, as steep as the first. Its middle lies between the two.
    opposite = -slopes * np.sign(slopes[np.arange(POINTS), cells])[:, None]
    other, other_heights, _ = _highest_peaks(opposite * (opposite > 0.6 * heights[:, None]), places, WIDEST_LINE * unit)
    paired = good & (other_heights > 0) & (other_heights < heights / 0.6)
    if paired.sum() > 0.7 * good.sum():
        offsets = before + (found + other) / 2
        arc, good = _fit(offsets, paired, arc + float(np.median((other - found)[paired])) / 2, unit)
    if good.sum() < LEAST_SEEN * POINTS or np.ptp(_STATIONS[good]) < 1.2:
        raise StudioError(_NO_EDGE)
    return chord.at(_STATIONS, offsets)[good]


def _fit(offsets: Floats, usable: Mask, arc: Polynomial, unit: int) -> tuple[Polynomial, Mask]:
    """`arc`, moved to the usable `offsets` (POINTS,), and which of them lie on it."""
    basis = np.vander(_STATIONS, 6, increasing=True)
    # Stiff in its higher terms, so that it does not reach for stray points where the edge is hidden.
    stiffness = np.diag([1e-6, 1e-6, 1e-6, 1e-3, 3e-3, 3e-3])
    gaps, change, limit = offsets - arc(_STATIONS), np.zeros(6), 2.0 * unit
    for _ in range(8):
        weighted = basis.T * usable / (1 + (2 * (gaps - basis @ change) / limit) ** 2) ** 2
        change = np.linalg.solve(weighted @ basis + stiffness, weighted @ gaps)
        limit = np.clip(5 * np.median(np.abs(gaps - basis @ change)[usable]), 0.3 * unit, unit)
    return arc + Polynomial(change), usable & (np.abs(gaps - basis @ change) < limit)


def _highest_peaks(values: Floats, places: Floats, slack: float) -> tuple[Floats, Floats, Indices]:
    """For each row of `values` (n, m), its highest peak within `slack` of place 0: the place, height and column.

    The height is 0 if there is none.
    """
    candidates = np.where(row_peaks(values) & (np.abs(places) <= slack), values, 0).clip(0)
    cells, rows = candidates.argmax(1).clip(2, len(places) - 3), np.arange(len(values))
    left, top, right = (values[rows, cells + shift] for shift in (-2, 0, 2))
    between = ((right - left) / np.maximum(2 * top - left - right, 1e-6)).clip(-1, 1)
    return places[cells] + between * (places[1] - places[0]), candidates.max(1), cells
