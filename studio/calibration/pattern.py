"""Patches of a mesh's colours and shading, matched to the photo."""

import cv2
import numpy as np

from studio.calibration.closeup import Closeup, Cutout, Matches, linear_light, sampled
from studio.geometry.arrays import Floats, Mask

SIDE = 11
"""Of a patch. This and the other lengths are in the view's pixels."""
MOST_PATCHES = 450
STEPS = 3
BEST_SIGMA = 0.06
WORST_SIGMA = 0.8
SHARED_NOISE = 16.0
"""So many values of a blurred patch count as one."""
LEAST_EXPLAINED = 0.5
"""The share of a patch's variation that the mesh must account for."""
CLIPPED = 0.97


def pattern_matches(closeup: Closeup, light: Cutout, mask: Cutout, blur: float) -> Matches:
    """Lucas–Kanade on each patch, under light of its own. A wider `blur` reaches farther."""
    view, fineness = closeup.view, closeup.fineness
    sources = closeup.camera.warp_from(view, closeup.view_from_camera.inverse().rotation)

    def reduced(values: Floats) -> Floats:
        return cv2.resize(values, (view.width, view.height), interpolation=cv2.INTER_AREA)

    photo = light.at(sources)
    albedo = reduced(linear_light(cv2.convertScaleAbs(closeup.surfaces.read_albedo()[0], alpha=255)))[..., :3]
    normals = reduced(closeup.geometry)[..., :3]
    depths = np.ascontiguousarray(closeup.depths[fineness // 2 :: fineness, fineness // 2 :: fineness])
    jumps = cv2.morphologyEx(depths, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 12 * depths / view.fx
    usable = (depths < closeup.depths.max()) & ~jumps & (mask.at(sources) > 0.5) & light.holds(sources)
    usable &= cv2.inRange(photo, (CLIPPED,) * 3, (2,) * 3) == 0
    usable = cv2.erode(usable.astype(np.uint8), np.ones((2 * round(1.5 * blur) + 1,) * 2), borderValue=0) > 0
    if usable.sum() < SIDE**2:
        return Matches.none()
    # The photo has the blur of its lens and of the resampling already.
    expected = cv2.GaussianBlur(albedo * _shading(photo, albedo, normals, usable), (0, 0), np.hypot(blur, 0.55))
    photo, normals = (cv2.GaussianBlur(values, (0, 0), blur) for values in (photo, normals))
    corners, anchors = _patches(expected, usable)
    if not len(corners):
        return Matches.none()
    shifts, whitening = _aligned(photo, expected, normals, usable, corners, blur)
    x, y = anchors.T.astype(int)
    places = anchors + (fineness // 2 + 0.5) / fineness - 0.5
    points = closeup.view_from_object.inverse().apply(view.rays(places) * depths[y, x, None])
    return Matches(points, places + shifts, whitening, np.zeros_like(places), np.full(len(places), -1))


def _shading(photo: Floats, albedo: Floats, normals: Floats, usable: Mask) -> Floats:
    """(height, width, 1): the light from afar that explains the photo best, as a function of the normal."""
    chosen = np.flatnonzero(usable)[:: usable.sum() // 4000 + 1]
    seen, own, facing = (values.reshape(-1, 3)[chosen] for values in (photo, albedo, normals))
    terms = own.mean(1, keepdims=True) * np.hstack([np.ones((len(chosen), 1)), facing])
    stiffness = terms.T @ terms
    pull = 0.003 * stiffness[0, 0] * np.diag([0, 1, 1, 1]) + 1e-9 * np.eye(4)
    light = np.linalg.solve(stiffness + pull, terms.T @ seen.mean(1)).astype(np.float32)
    return np.maximum(light[0] + normals @ light[1:, None], 0.2 * float(seen.mean() / (own.mean() + 1e-3)))


def _patches(expected: Floats, usable: Mask) -> tuple[Floats, Floats]:
    """The top left pixels (n, 2) of the patches with most to show, and a usable pixel (n, 2) amid each one's detail."""
    rows, columns = (side // SIDE for side in usable.shape)
    root = np.sqrt(expected)
    detail = sum(cv2.Sobel(root, -1, *axes) ** 2 for axes in ((1, 0), (0, 1))) @ np.ones(3, np.float32) * usable
    detail, inside = (
        values[: rows * SIDE, : columns * SIDE].reshape(rows, SIDE, columns, SIDE).swapaxes(1, 2).reshape(-1, SIDE**2)
        for values in (detail, usable)
    )
    totals = detail.sum(1) * (inside.mean(1) > 0.4)
    best = np.argsort(-totals)[: min(MOST_PATCHES, np.count_nonzero(totals > 0.01))]
    grid = _grid(SIDE).reshape(-1, 2)
    middles = detail[best] @ grid / totals[best, None]
    nearest = np.where(inside[best], np.linalg.norm(grid - middles[:, None], axis=2), np.inf).argmin(1)
    corners = SIDE * np.stack([best % columns, best // columns], axis=1)
    return corners, corners + grid[nearest]


def _aligned(
    photo: Floats, expected: Floats, normals: Floats, usable: Mask, corners: Floats, blur: float
) -> tuple[Floats, Floats]:
    """Each patch's shift (n, 2), and its whitening (n, 2, 2), which is zero along a direction that it cannot tell."""
    count, grid = len(corners), _grid(SIDE + 2) - 1
    framed = (corners[:, None, None] + grid).reshape(count, -1, 2)
    places = (corners[:, None, None] + grid[1:-1, 1:-1]).reshape(count, -1, 2)
    weights = sampled(usable.astype(np.float32), places)[:, None]

    def inner(values: Floats, x: int = 0, y: int = 0) -> Floats:
        square = values.reshape(count, 3, SIDE + 2, SIDE + 2, -1)
        return square[:, :, 1 + y : SIDE + 1 + y, 1 + x : SIDE + 1 + x].reshape(count, 3, SIDE**2, -1)

    # In each channel: the render, times light that changes with the place and the normal, plus a gloss.
    own = sampled(expected, framed).swapaxes(1, 2)[..., None]
    own = own / (own.mean(2, keepdims=True) + 1e-4)
    facing = sampled(normals, framed)
    ramps = np.broadcast_to(grid.reshape(-1, 2) / SIDE - 0.5, framed.shape)
    changes = np.concatenate([facing - facing.mean(1, keepdims=True), ramps], axis=2, dtype=np.float32)
    terms = np.concatenate([np.ones_like(own), own, own * changes[:, None]], axis=3)
    basis = inner(terms) * weights[..., None]
    stiffness = (basis.swapaxes(2, 3) @ basis).astype(float) + np.diag([1e-4, 1e-4, 0.02, 0.02, 0.02, 1e-3, 1e-3])
    solver = np.linalg.inv(stiffness).astype(np.float32) @ basis.swapaxes(2, 3)

    shifts = np.zeros((count, 2))
    for _ in range(STEPS):
        seen = sampled(photo, places + shifts[:, None]).swapaxes(1, 2)
        seen = (seen * weights / np.sqrt(seen.mean(2, keepdims=True) + 0.01))[..., None]
        fitted = terms @ (solver @ seen)
        slopes = np.concatenate([inner(fitted, x, y) - inner(fitted, -x, -y) for x, y in ((1, 0), (0, 1))], axis=3)
        slopes *= weights[..., None] / 2
        slopes = (slopes - basis @ (solver @ slopes)).reshape(count, -1, 2)
        errors = (seen - inner(fitted) * weights[..., None]).reshape(count, -1, 1)
        firmness, axes = np.linalg.eigh((slopes.swapaxes(1, 2) @ slopes).astype(float))
        pull = (axes.swapaxes(1, 2) @ (slopes.swapaxes(1, 2) @ errors))[..., 0]
        step = -pull / (firmness + 0.01 * firmness[:, 1:] + 1e-9)
        shifts += (axes @ step.clip(-1.5 * blur, 1.5 * blur)[..., None])[..., 0]

    left = np.maximum((errors**2).sum((1, 2)) + (step * pull).sum(1), 0)
    samples = weights.sum((1, 2))
    variation = (seen**2).sum((1, 2, 3)) - (seen.sum((2, 3)) ** 2).sum(1) / samples
    variance = (left / (3 * samples - 20) + 1e-6) * SHARED_NOISE * max(blur / 0.6, 1) ** 2
    sigmas = np.sqrt(variance[:, None] / np.maximum(firmness, 1e-12) + BEST_SIGMA**2)
    told = (sigmas < WORST_SIGMA * max(blur, 1)) & (firmness > 0.04 * firmness[:, 1:]) & (np.abs(step) < 0.4 * blur)
    told &= (left < (1 - LEAST_EXPLAINED) * variation)[:, None]
    return shifts, axes.swapaxes(1, 2) * (told / sigmas)[..., None]


def _grid(side: int) -> Floats:
    return np.stack(np.meshgrid(np.arange(float(side)), np.arange(float(side))), axis=-1)
