"""A board's corners to a fraction of a pixel.

A corner looks the same when turned by 180°, whatever the blur, the exposure and the spread of the ink. So each of its
four edges is compared with the opposite one, along strips that follow the perspective and the bend of the lens.
"""

from collections.abc import Callable

import numpy as np

from studio.calibration.sampling import sample, smoothed_around
from studio.geometry.arrays import Floats, Mask, Pixels

NEIGHBOURS = 20
LENGTH = 0.55
"""Of a strip, in squares."""
MOST_ALONG, ACROSS = 48, 17
"""Samples in a strip."""
ROUNDS = 5
SMOOTHING = 0.8
LEAST_LIKENESS, AMPLE_LIKENESS = 0.85, 0.955
"""The correlation of opposite edges, below which a corner is taken to be hidden. It is lower in a noisy photo."""


def local_views(places: Floats, pixels: Floats, centres: Floats) -> Callable[[Floats], Floats]:
    """How the board appears around `centres` (m, 2), given that `places` (n, 2) on it are seen at `pixels` (n, 2).

    The result takes offsets (m, k, 2) from the centres, in squares, to pixels (m, k, 2). Each view is a homography,
    plus a quadratic for the lens.
    """
    offsets = places - centres[:, None]
    nearest = np.argsort((offsets**2).sum(-1), axis=1, kind="stable")[:, :NEIGHBOURS]
    offsets, seen = np.take_along_axis(offsets, nearest[..., None], 1), pixels[nearest]
    weights = 1 / (1 + (offsets**2).sum(-1, keepdims=True)) ** 1.5
    weights /= weights.max(1, keepdims=True)
    middle, scale = seen[:, :1], seen.std(1).max(-1)[:, None, None] + 1e-9
    seen = (seen - middle) / scale

    def powers(at: Floats) -> Floats:
        return np.concatenate([np.ones_like(at[..., :1]), at, at * at, at[..., :1] * at[..., 1:]], axis=-1)

    rows = np.zeros((*seen.shape, 8))
    rows[..., 0, :3] = rows[..., 1, 3:6] = powers(offsets)[..., :3]
    rows[..., 6:] = -seen[..., None] * offsets[..., None, :]
    rows = (rows * weights[..., None]).reshape(len(centres), -1, 8)
    homography = _least_squares(rows, (seen * weights).reshape(len(centres), -1, 1), 1e-9)

    def flat(at: Floats) -> Floats:
        above = homography[:, :6].reshape(-1, 2, 3).swapaxes(1, 2)
        return (above[:, :1] + at @ above[:, 1:]) / np.maximum(1 + at @ homography[:, 6:], 0.1)

    bend = _least_squares(powers(offsets) * weights, (seen - flat(offsets)) * weights, 1e-4)
    return lambda at: (flat(at) + powers(at) @ bend) * scale + middle


def predict(places: Floats, pixels: Floats, wanted: Floats) -> Floats:
    """The pixels (m, 2) of the `wanted` places (m, 2) on the board."""
    return local_views(places, pixels, wanted)(np.zeros((len(wanted), 1, 2)))[:, 0]


def refine_corners(
    grey: Pixels, places: Floats, pixels: Floats, wanted: Floats, clearance: float
) -> tuple[Floats, Mask]:
    """The pixels (m, 2) of the corners at `wanted`, and whether each is really seen (m,).

    `places` and `pixels` give the board roughly. Within `clearance` squares of an edge, nothing else is printed.
    """
    view = local_views(places, pixels, wanted)
    start, axes = _frames(view, len(wanted))
    image, origin = smoothed_around(grey, start, float(np.abs(axes).max()), SMOOTHING)
    corners, seen = start, np.ones(len(wanted), bool)
    widths = np.full((len(wanted), 2), clearance)
    for turn in range(ROUNDS):
        # The corners themselves say best how the board runs, if they spread both ways and agree with the rough view.
        if turn in (2, 4) and seen.sum() >= 9 and np.linalg.eigvalsh(np.cov(wanted[seen].T))[0] > 0.3:
            better = local_views(wanted[seen], corners[seen], wanted)
            view = better if np.abs(_frames(better, len(wanted))[1] - axes)[seen].max() < 0.2 * axes.max() else view
        centres, frames = _frames(view, len(wanted))
        lengths = np.linalg.norm(frames, axis=1)
        along = int(np.clip(LENGTH * np.median(lengths), 8, MOST_ALONG if turn >= ROUNDS - 2 else 12))
        strips = _strips(view, widths, along) + (corners - centres - origin)[:, None, None, None, None]
        shifts, likeness, blurs = _compare(sample(image, strips))
        spacing = 2 * widths / (ACROSS - 1)
        step = (shifts * spacing).clip(-widths / 2, widths / 2)[:, ::-1]
        corners = corners + (frames @ step[..., None])[..., 0]
        moved = np.abs(np.linalg.pinv(axes) @ (corners - start)[..., None]).max((1, 2))
        needed = np.clip(1 - 8 * (1 - np.median(likeness)), LEAST_LIKENESS, AMPLE_LIKENESS)
        seen = (likeness.min(1) > needed) & (moved < 0.3)
        widths = np.minimum(np.maximum(4 * blurs * spacing, widths / 2), clearance)
    return corners, seen & (np.abs(shifts).max(1) < 0.5)


def _frames(view: Callable[[Floats], Floats], count: int) -> tuple[Floats, Floats]:
    """The centres of the views (m, 2), and their pixels per square (m, 2, 2), with the board's axes as columns."""
    points = view(np.broadcast_to([[0, 0], [1e-3, 0], [0, 1e-3]], (count, 3, 2)))
    return points[:, 0], (points[:, 1:] - points[:, :1]).swapaxes(1, 2) / 1e-3


def _strips(view: Callable[[Floats], Floats], widths: Floats, along: int) -> Floats:
    """Pixels (m, axis, side, along, across, 2). The two sides are mirror images through the corner."""
    offsets = np.empty((len(widths), 2, 2, along, 2, 2))
    offsets[..., 0] = np.linspace(0.04, LENGTH, along)[:, None]
    offsets[..., 1] = widths[:, :, None, None, None] * [-1, 1]
    offsets[:, :, 1] *= -1
    offsets[:, 1] = offsets[:, 1, ..., ::-1]
    middles = offsets.mean(-2, keepdims=True)
    points = view(np.concatenate([middles, offsets], axis=-2).reshape(len(widths), -1, 2))
    points = points.reshape(*offsets.shape[:-2], 3, 2)
    return points[..., :1, :] + np.linspace(-0.5, 0.5, ACROSS)[:, None] * (points[..., 2:, :] - points[..., 1:2, :])


def _compare(values: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pair of strips (m, axis, side, along, across): the shift across that makes them alike, their
    correlation, and the blur of their edge. Each is (m, axis), with lengths in samples."""
    inside = np.isfinite(values.sum((2, 4)))
    values = np.where(inside[:, :, None, :, None], values, 0)
    mean, gap = (values[:, :, 0] + values[:, :, 1]) / 2, (values[:, :, 0] - values[:, :, 1]) / 2
    slope = np.gradient(mean, axis=-1)
    level = mean - mean.mean(-1, keepdims=True)
    # Light that changes across the corner makes one side brighter, and its contrast higher, the more so farther out.
    out = np.broadcast_to(np.linspace(0.07, 1, mean.shape[2], dtype=np.float32)[:, None], mean.shape)
    columns = np.stack([-slope, out, out * level], axis=-1).reshape(*mean.shape[:2], -1, 3)
    weights, contrast = inside.astype(np.float32), (level**2).mean(-1)
    for _ in range(3):
        each = np.repeat(weights, ACROSS, axis=-1)[..., None]
        fit = _least_squares(columns * each, gap.reshape(each.shape) * each, 1e-3)
        misfit = ((gap - (columns @ fit).reshape(gap.shape)) ** 2).mean(-1)
        usual = np.quantile(np.where(inside, misfit, misfit.max(-1, keepdims=True)), 0.3, axis=-1, keepdims=True)
        weights = inside / (1 + (misfit / (4 * usual + 2e-4 * contrast.max(-1, keepdims=True) + 1e-6)) ** 2)
    signal, error = (weights * contrast).sum(-1), (weights * misfit).sum(-1)
    # Glare may weaken one edge, but the corner of a single square has no opposite edge at all.
    both = ((weights * gap.var(-1)).sum(-1) < 0.4 * signal) & (inside.mean(-1) > 0.15)
    likeness = (signal - error) / (signal + error + 1e-6) * both
    profile = (mean * weights[..., None]).sum(2)
    blurs = np.ptp(profile, axis=-1) / (np.abs(np.diff(profile)).max(-1) + 1e-6) / np.sqrt(2 * np.pi)
    return fit[..., 0, 0], likeness, blurs


def _least_squares(columns: Floats, targets: Floats, ridge: float) -> Floats:
    across = columns.swapaxes(-1, -2)
    return np.linalg.solve(across @ columns + ridge * np.eye(columns.shape[-1]), across @ targets)
