"""The edges between a marker's black and white cells, measured in the photo."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from studio.geometry.arrays import Floats, Mask, normalised
from studio.geometry.bending import sheet_grid
from studio.geometry.pyramid import Pyramid
from studio.markers.borders import within
from studio.markers.splines import KNOTS, basis, places_of, roughness
from studio.markers.warps import cell_middles
from studio.synthesis.exposure import GAMMA

PLACES = 0.27, 0.73
"""Along each edge of a cell."""
SAMPLES, REACH = 13, 0.8
"""Of a profile across an edge, which reaches so many cells to either side."""
WIDE = 12.0
"""In pixels. Wider cells are measured in a smaller copy of the photo."""
FINER = 4
"""From twice that, each sample is the mean of so many by so many, in linear light."""
NARROW = 2.6
"""In pixels. The two sides of a thinner cell blur into each other."""
OUTLYING = 2.5
"""In standard deviations. Beyond, the cost of an edge grows only as a logarithm."""
BLEED, LEAST_NOISE, FIRST_NOISE = 0.25, 0.04, 0.3
"""Standard deviations in pixels: of white's spread into black, and of an edge at best and before it is known."""
FINEST = 8e-4
"""In sides: no printer is more exact, nor any model of the paper."""
WARP_CURVATURE = 1.0
"""What is usual in the photo, in sides over a side squared."""


@dataclass(frozen=True, eq=False)
class Edges:
    """Stacks (n, m, ...) for n markers, filled up with edges whose scale is zero."""

    places: Floats
    """On the flat marker, as `splines.places_of` gives them."""
    pixels: Floats
    normals: Floats
    """Unit vectors in the photo, towards the white side."""
    scales: Floats
    """One over their standard deviations in pixels."""
    trust: Floats
    """The same, but less for those that disagree with their neighbours."""
    warps: Floats
    """(n, KNOTS², 2): the control points of the spline from the flat marker to pixels that fits them."""


def trace_edges(pyramid: Pyramid, patterns: Mask, middles: Floats) -> Edges:
    """For patterns (n, cells, cells) whose cells lie near `middles` (n, cells + 2, cells + 2, 2)."""
    count, cells = patterns.shape[:2]
    flat, steps = _edge_places(patterns)
    places, slopes = places_of(flat), np.stack([basis(flat, 1, 0), basis(flat, 0, 1)], axis=2)
    warps = np.linalg.pinv(basis(cell_middles(cells))) @ middles.reshape(count, -1, 2)
    for _ in range(2):
        axes = np.stack([steps, steps[..., ::-1]], axis=2) @ (slopes @ warps[:, None])
        pixels, normals, weights = _measure(pyramid, places[..., 2:] @ warps, axes[:, :, 0], axes[:, :, 1])
        sides = cells * np.linalg.norm(axes, axis=-1).max((1, 2))
        warps, scales, trust = _fit_warps(places[..., 2:], pixels, normals, weights, warps, sides)
    return Edges(places, pixels, normals, scales, trust, warps)


def _edge_places(patterns: Mask) -> tuple[Floats, Floats]:
    """For patterns (n, cells, cells): points (n, m, 2) on the edges, and steps of a cell from black to white.

    Both are in sides. A step is zero where a marker has fewer edges than m.
    """
    cells, white = patterns.shape[1], np.pad(patterns, ((0, 0), (1, 1), (1, 1)), constant_values=True).astype(float)
    across, along = np.meshgrid(np.arange(cells + 1.0), (np.arange(cells)[:, None] + PLACES).ravel())
    places = np.concatenate([np.stack([across, along], -1), np.stack([along, across], -1)]).reshape(-1, 2)
    rises = [np.diff(each[:, 1:-1], axis=2).repeat(len(PLACES), 1) for each in (white, white.swapaxes(1, 2))]
    steps = np.concatenate([rise[..., None] * axis for rise, axis in zip(rises, np.eye(2), strict=True)], axis=1)
    steps = steps.reshape(len(patterns), -1, 2)
    real = steps.any(-1)
    order = np.argsort(~real, axis=1, kind="stable")[:, : real.sum(1).max()]
    return (places[order] / cells - 0.5) * [1, -1], np.take_along_axis(steps, order[..., None], 1) * [1, -1] / cells


def _measure(pyramid: Pyramid, pixels: Floats, steps: Floats, tangents: Floats) -> tuple[Floats, Floats, Floats]:
    """The edges near these pixels, their normals, and their weights: 1 for a sharp edge between wide cells."""
    normals = normalised(tangents[..., ::-1] * [1, -1])
    widths = (normals * steps).sum(-1)
    normals, widths = normals * np.sign(widths)[..., None], np.abs(widths)
    spacings = np.maximum(np.linalg.norm(tangents, axis=-1).max(1) / WIDE, 1)
    ramp = np.linspace(-REACH, REACH, SAMPLES)
    across, along = np.meshgrid(ramp, [-0.1, 0.1])
    axes = np.stack([steps, tangents], 2)
    strips = pixels[:, :, None] + np.column_stack([across.ravel(), along.ravel()]) @ axes
    greys = np.stack(list(map(partial(_light, pyramid), strips, axes, spacings)))
    rises = np.diff(greys[..., :SAMPLES] + greys[..., SAMPLES:], axis=-1).clip(0)
    between, offsets = (ramp[1:] + ramp[:-1]) / 2, np.zeros_like(widths)
    for spread in (0.4, 0.28, 0.28):
        near = rises * np.exp(-0.5 * ((between - offsets[..., None]) / spread) ** 2) + 1e-12
        offsets = near @ between / near.sum(-1)
    real = (widths > 0) & within(pixels, pyramid[0].shape, 1)
    contrasts = near.sum(-1) / (near.sum((1, 2)) / real.sum(1).clip(1))[:, None]
    weights = real * np.minimum(2 * contrasts, 1) ** 2 / np.sqrt(1 + (NARROW / np.maximum(widths, 0.1)) ** 4)
    return pixels + offsets[..., None] * steps, normals, weights / spacings[:, None]


def _light(pyramid: Pyramid, strips: Floats, axes: Floats, spacing: float) -> Floats:
    """Linear, along one marker's strips (m, k, 2), whose cells have the axes (m, 2, 2).

    The pyramid averages grey levels, which moves a sharp edge, and such an edge can hide between two samples.
    """
    if spacing < 2:
        return pyramid.at(strips, spacing) ** GAMMA
    shifts = sheet_grid(FINER, REACH / (SAMPLES - 1) * (1 - 1 / FINER)) @ axes
    places = (strips[:, :, None] + shifts[:, None]).reshape(len(strips), -1, 2)
    return (pyramid.at(places, spacing / FINER) ** GAMMA).reshape(*strips.shape[:2], -1).mean(-1)


def _fit_warps(
    shares: Floats, pixels: Floats, normals: Floats, weights: Floats, starts: Floats, sides: Floats
) -> tuple[Floats, Floats, Floats]:
    """The warps through the edges, and the edges' scales and trust, from what those leave over."""
    rows = np.dstack([(normals[..., None] * shares[:, :, None]).reshape(*weights.shape, -1), -np.ones(weights.shape)])
    wanted = (normals * (pixels - shares @ starts)).sum(-1)
    prior = np.pad(np.kron(np.eye(2), roughness() / WARP_CURVATURE**2 + 10 * np.eye(KNOTS**2)), (0, 1))
    prior = prior / sides[:, None, None] ** 2
    prior[:, -1, -1] = BLEED**-2
    trust = weights / FIRST_NOISE
    for _ in range(2):
        weighted = (rows * trust[..., None] ** 2).swapaxes(1, 2)
        change = np.linalg.solve(weighted @ rows + prior, weighted @ wanted[..., None])
        misses = np.abs((rows @ change)[..., 0] - wanted) * weights
        # A median is 0.67 standard deviations, and the spline absorbs about a third of the variance.
        noise = [1.8 * np.median(own[real]) if real.any() else 1 for own, real in zip(misses, weights > 0, strict=True)]
        sigmas = np.maximum(noise, np.maximum(LEAST_NOISE, FINEST * sides * weights.max(1)))[:, None]
        scales = weights / sigmas
        trust = scales / np.sqrt(1 + (misses / sigmas / OUTLYING) ** 2)
    return starts + change[:, :-1, 0].reshape(-1, 2, KNOTS**2).swapaxes(1, 2), scales, trust
