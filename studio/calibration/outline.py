"""A mesh's contours and creases, matched to edges in the photo."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from studio.calibration.closeup import Closeup, Cutout, Matches
from studio.calibration.sampling import row_peaks
from studio.geometry.arrays import Floats, Indices, Mask, normalised
from studio.geometry.mesh import Mesh
from studio.geometry.pose import camera_centre
from studio.geometry.simplify import row_groups, simplified

SHARP = np.radians(40)
"""Faces that meet at a larger angle form a crease."""
MOST_TRIANGLES = 300_000
MOST_POINTS = 1500
SPACING = 2.0
"""Between points along an edge. This and the other lengths are in the view's pixels."""
CROWDED = 2.5
"""Edges that are closer together cannot be told apart in the photo."""
STRIDE = 0.5
"""Between the samples across an edge."""
SMOOTHING = 0.6
BEST_SIGMA = 0.06
"""Of the place of an edge with ample contrast."""
FAINT = 0.006
"""The slope, in the square root of light per pixel, at which noise moves an edge by a pixel."""
FLANK = 4
"""In samples: where the slope of a clean edge has died away."""
BY_FLANK, BY_RIVAL, BY_WIDTH = 0.5, 2.0, 0.6
"""The noise that an edge gains from a slope beside it, from another edge in reach, and from being softer than most."""
_CHANNELS = np.array([[0.3, 0.59, 0.11], [0.4, -0.4, 0], [-0.1, -0.16, 0.26]], np.float32).T
"""Brightness, and two differences of colour that count less, as cameras and JPEG blur them."""


@dataclass(frozen=True, eq=False)
class _Edges:
    ends: Floats
    """(n, 2, 3)"""
    normals: Floats
    """(n, 2, 3): of the faces on either side, which agree if the faces are in line. At a border, they are opposed."""
    wings: Floats
    """(n, 3): the third corner of the first face."""
    sharp: Mask
    lines: Indices
    """(n,): a number that edges on one straight line share."""


def edge_matches(closeup: Closeup, light: Cutout, mask: Cutout, reach: float) -> Matches:
    """The photo's edges within `reach` view pixels of the mesh's. Where there is none, the whitening is zero."""
    points, places, normals, contour, edges = _visible(closeup)
    if not len(points):
        return Matches.none()
    offsets = np.arange(-np.ceil(reach / STRIDE) - FLANK - 2, np.ceil(reach / STRIDE) + FLANK + 3) * STRIDE
    middles = closeup.in_photo(places)
    across, along = (closeup.in_photo(places + way) - middles for way in (normals, normals[:, ::-1] * [-1, 1]))
    lines = middles[:, None] + offsets[:, None] * across[:, None]
    profiles = _averaged(light, lines, STRIDE * across, 0.8 * SPACING / 2 * along) @ _CHANNELS
    # Noise grows with the light, so slopes are measured against the root of each profile's mean.
    slopes = gaussian_filter1d(profiles, SMOOTHING / STRIDE, axis=1, order=1, mode="nearest") / STRIDE
    strength = np.linalg.norm(slopes, axis=2) / (2 * np.sqrt(profiles[..., :1].mean(1) + 0.003))
    masked = mask.at(lines)
    outermost = contour & (closeup.depths_at((places + 2 * normals)[None])[0] == closeup.depths.max())
    border = (masked.sum(1) - len(offsets) / 2) * STRIDE
    guide = np.where(outermost & (np.abs(border) < reach), border / 2, 0)
    shifts, sigmas = _peaks(strength, offsets, np.exp(-0.5 * ((offsets - guide[:, None]) / reach) ** 2), reach)
    # Where the mask is not, something else is in front.
    found = (masked.max(1) > 0.5) & light.holds(lines[:, FLANK]) & light.holds(lines[:, -FLANK]) & (sigmas < 1.5)
    whitening = np.stack([normals * (found / sigmas)[:, None], np.zeros_like(normals)], axis=1)
    return Matches(points, places + shifts[:, None] * normals, whitening, normals * contour[:, None], edges)


def _averaged(light: Cutout, lines: Floats, across: Floats, along: Floats) -> Floats:
    """The light about places (n, k, 2), over one step `across` (n, 2) and one each way `along` the edge."""
    resolved = 2 * float(np.median(np.linalg.norm(across, axis=1))) * light.values.shape[1] / light.box.width
    count = 2 * min(max(round(resolved), 1), 6) + 1
    sides = np.linspace(-1, 1, count)
    # Each tap has another place across the edge too, so that none of a large photo's pixels is stepped over.
    taps = zip(sides, sides[2 * np.arange(count) % count] * (0.5 - 0.5 / count), strict=True)
    return np.mean([light.at(lines + (side * along + shift * across)[:, None]) for side, shift in taps], axis=0)


def _peaks(strength: Floats, offsets: Floats, favour: Floats, reach: float) -> tuple[Floats, Floats]:
    """The offset of each row's best peak, and its standard deviation.

    `favour` only chooses among the peaks. It moves none of them.
    """
    rows = np.arange(len(strength))
    is_peak = row_peaks(strength) & (np.abs(offsets) <= reach)
    rated = strength * favour * is_peak
    best = rated.argmax(1).clip(FLANK, len(offsets) - FLANK - 1)
    before, here, after = (np.log(strength[rows, best + side] + 1e-9) for side in (-1, 0, 1))
    curvature = np.maximum(2 * here - before - after, 1e-6)
    shifts = offsets[best] + STRIDE * (0.5 * (after - before) / curvature).clip(-1, 1)
    height, first = strength[rows, best] + 1e-9, rated[rows, best] + 1e-12
    rated[rows, best] = 0
    doubts = [
        FAINT / height,
        *(BY_FLANK * strength[rows, best + side] / height for side in (-FLANK, FLANK)),
        BY_RIVAL * (rated.max(1) / first) ** 2,
        BY_WIDTH * (np.sqrt(np.quantile(curvature, 0.75) / curvature) - 1).clip(0),
    ]
    return shifts, np.where(is_peak[rows, best], np.sqrt(BEST_SIGMA**2 + np.square(doubts).sum(0)), np.inf)


def _visible(closeup: Closeup) -> tuple[Floats, Floats, Floats, Mask, Indices]:
    """Visible points (n, 3) on edges, their places and normals in the view, which are on contours, and their edges."""
    edges, view, pose = _edges_of(closeup.model.mesh), closeup.view, closeup.view_from_object
    facing = np.einsum("nij,nj->ni", edges.normals, edges.ends[:, 0] - camera_centre(pose))
    contour = facing[:, 0] * facing[:, 1] <= 0
    chosen = np.flatnonzero(contour | edges.sharp)
    corners = pose.apply(np.concatenate([edges.ends[chosen], edges.wings[chosen, None]], axis=1))
    ahead = (corners[..., 2] > 0.02 * closeup.model.mesh.radius).all(1)
    chosen, corners = chosen[ahead], corners[ahead]
    first, last, wing = view.project(corners).swapaxes(0, 1)
    normals = normalised((last - first)[:, ::-1] * [-1, 1])
    normals *= np.where(((wing - first) * normals).sum(1, keepdims=True) > 0, -1, 1)

    lengths = np.append(0, np.cumsum(np.linalg.norm(last - first, axis=1)))
    marks = np.arange(0.5, lengths[-1], max(SPACING / 2, lengths[-1] / 30_000))
    nothing = np.zeros((0, 3)), np.zeros((0, 2)), np.zeros((0, 2)), np.zeros(0, bool), np.zeros(0, int)
    if not len(marks):
        return nothing
    edge, share = np.divmod(np.interp(marks, lengths, np.arange(len(lengths))), 1)
    edge = edge.astype(int)
    in_view = corners[edge, 0] + share[:, None] * (corners[edge, 1] - corners[edge, 0])
    places, normals, contour = view.project(in_view), normals[edge], contour[chosen[edge]]

    depths, pixel = in_view[:, 2], in_view[:, 2] / view.fx
    outside, inside = closeup.depths_at(places + np.array([0.8, -0.8])[:, None, None] * normals)
    seen = np.where(contour, outside > depths + 4 * pixel, np.minimum(outside, inside) > depths - 4 * pixel)
    seen &= (places > 0).all(1) & (places < [view.width - 1, view.height - 1]).all(1)
    if not seen.any():
        return nothing
    apart, normals = _apart(places[seen], normals[seen])
    kept = np.flatnonzero(seen)[apart]
    return pose.inverse().apply(in_view[kept]), places[kept], normals, contour[kept], edges.lines[chosen[edge[kept]]]


def _apart(places: Floats, normals: Floats) -> tuple[Indices, Floats]:
    """Evenly spaced points with no other edge beside them, and their normals, smoothed over a scan's small facets."""
    distances, near = KDTree(places).query(places, 12, distance_upper_bound=CROWDED)
    near = np.where(np.isfinite(distances), near, np.arange(len(places))[:, None])
    agreement = np.einsum("nkj,nj->nk", normals[near], normals) * np.isfinite(distances)
    normals = normalised(np.einsum("nk,nkj->nj", agreement, normals[near]))
    beside = np.abs(np.einsum("nkj,nj->nk", places[near] - places[:, None], normals)).max(1)
    alone = np.flatnonzero(beside < 0.9)
    alone = alone[np.unique(np.floor(places[alone] / SPACING) @ [1, 1e5], return_index=True)[1]]
    kept = alone[:: len(alone) // MOST_POINTS + 1]
    return kept, normals[kept]


@lru_cache(maxsize=8)
def _edges_of(mesh: Mesh) -> _Edges:
    if mesh.triangles > MOST_TRIANGLES:
        mesh = simplified(mesh, mesh.radius / 200)
    vertices = mesh.vertices.astype(float)
    firsts = np.cumsum([0] + [len(part.vertices) for part in mesh.parts])
    faces = np.concatenate([part.faces + first for part, first in zip(mesh.parts, firsts, strict=False)])
    sides = faces[:, [0, 1, 2, 1, 2, 0, 2, 0, 1]].reshape(-1, 3)
    # Vertices are joined across seams, and each side runs from its lower number, whichever way its face is wound.
    joined = row_groups(vertices)[sides[:, :2]]
    sides[:, :2] = np.take_along_axis(sides, joined.argsort(1), 1)
    start, end, wing = vertices[sides].swapaxes(0, 1)
    normals = normalised(np.cross(end - start, wing - start))
    real = np.flatnonzero(normals.any(1))
    keys = np.sort(joined[real]) @ [len(vertices), 1]
    order = np.argsort(keys)
    _, begins, counts = np.unique(keys[order], return_index=True, return_counts=True)
    one, other = real[order[begins]], real[order[begins + counts - 1]]
    pairs = np.stack([normals[one], -normals[other]], axis=1)
    sharp, ways = (pairs[:, 0] * pairs[:, 1]).sum(1) < np.cos(SHARP), normalised(end[one] - start[one])
    feet = start[one] - mesh.centre
    feet -= ways * (feet * ways).sum(1, keepdims=True)
    lines = row_groups(np.round(100 * np.hstack([ways * ways, feet / mesh.radius]) + 0.123))
    return _Edges(vertices[sides[one, :2]], pairs, wing[one], sharp, lines)
