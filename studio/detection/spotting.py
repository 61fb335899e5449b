"""One pass of the detector over a whole photo."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from studio.detection.network import BLANK, RADII, USUAL_RADIUS, Cells, DetectorNetwork
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.pyramid import rescaled
from studio.learning.centres import peaks
from studio.learning.trunk import STRIDE

USUAL_PIXELS = 320 * 240
"""The photo is reduced to about this area, where the smallest object is a fifteenth of its width."""
PYRAMID_STEP = 2.5
SMALLEST_SIDE = 32
LEAST_SCORE = 0.15
SAME_PLACE = 0.5
"""In radii."""
MOST_SPOTS = 100


@dataclass(frozen=True, eq=False)
class Spot:
    """Where the network sees one of its objects. Lengths are in the picture's pixels."""

    index: int
    score: float
    centre: Floats
    radius: float
    points: Floats
    """(9, 2): the control points."""


def spot_objects(network: DetectorNetwork, pixels: Pixels, zoom: float = 1.0) -> list[Spot]:
    """Best first. A `zoom` of 2 also finds objects half as large, and takes four times as long."""
    canvas, levels = _pyramid(pixels, np.sqrt(USUAL_PIXELS / pixels[..., 0].size) * zoom)
    cells, spots = network(torch.from_numpy(canvas)[None]), list[Spot]()
    scores = cells.logits.sigmoid()
    places = peaks(scores, LEAST_SCORE)
    for place in places[scores[tuple(places.T)].argsort(descending=True)[: 3 * MOST_SPOTS]].tolist():
        seen = spot_at(cells, *place)
        for corner, size in levels:
            inside = (seen.centre - corner + 0.5) / size
            if ((inside >= 0) & (inside <= 1)).all():
                scale = pixels.shape[1::-1] / size
                centre, points = (rescaled(each - corner, scale) for each in (seen.centre, seen.points))
                spot = Spot(seen.index, seen.score, centre, seen.radius * scale.mean(), points)
                if not any(same_copy(spot, other) for other in spots):
                    spots.append(spot)
    return spots[:MOST_SPOTS]


def spot_at(cells: Cells, picture: int, row: int, column: int, index: int) -> Spot:
    """What the cells around a peak say on average, each counting by its score."""
    rows, columns = (
        slice(max(middle - 1, 0), min(middle + 2, count))
        for middle, count in zip((row, column), cells.logits.shape[1:], strict=False)
    )
    logits, _, offsets, sizes, points = (part[picture, rows, columns, index].numpy() for part in cells)
    scores = 1 / (1 + np.exp(-logits))
    weights = scores**2 / (scores**2).sum()
    middles = np.stack(np.meshgrid(*(rescaled(np.r_[span], STRIDE) for span in (columns, rows))), axis=-1)
    centre = np.tensordot(weights, middles + STRIDE * offsets, 2)
    radius = float(np.clip(USUAL_RADIUS * np.exp((weights * sizes).sum()), RADII[0] / 2, RADII[1] * 2))
    return Spot(index, float(scores.max()), centre, radius, centre + radius * np.tensordot(weights, points, 2))


def same_copy(spot: Spot, other: Spot) -> bool:
    reach = SAME_PLACE * max(spot.radius, other.radius)
    return spot.index == other.index and bool(np.linalg.norm(spot.centre - other.centre) < reach)


def _pyramid(pixels: Pixels, scale: float) -> tuple[Pixels, list[tuple[Floats, Floats]]]:
    """The photo at falling sizes on one canvas, so that one pass sees them all; and each one's corner and size."""
    step = 2 * STRIDE
    pictures = [
        cv2.resize(
            pixels,
            np.maximum(np.round(np.multiply(pixels.shape[1::-1], scale)), 1).astype(int),
            interpolation=cv2.INTER_AREA,
        )
    ]
    while min(pictures[-1].shape[:2]) >= SMALLEST_SIDE * PYRAMID_STEP:
        pictures.append(
            cv2.resize(pictures[-1], None, fx=1 / PYRAMID_STEP, fy=1 / PYRAMID_STEP, interpolation=cv2.INTER_AREA)
        )
    sizes = np.array([picture.shape[1::-1] for picture in pictures])
    # The smaller ones lie in a row below the first.
    corners = np.zeros_like(sizes)
    corners[1:, 0], corners[1:, 1] = np.cumsum(sizes[1:, 0] + STRIDE) - sizes[1:, 0] - STRIDE, sizes[0, 1]
    width, height = -(-(corners + sizes).max(0) // step) * step
    canvas = np.full((height, width, 3), BLANK, np.uint8)
    for picture, (x, y) in zip(pictures, corners, strict=True):
        canvas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return canvas, list(zip(corners.astype(float), sizes.astype(float), strict=True))
