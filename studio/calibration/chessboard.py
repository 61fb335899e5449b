"""Grids of chessboard corners, of whatever size a picture holds.

Saddles of the brightness are joined along the edges that leave them. Only neighbours are compared, so neither
perspective nor a fisheye lens matters.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from studio.calibration.sampling import sample
from studio.calibration.subpixel import predict
from studio.geometry.arrays import Floats, Indices, Pixels, normalised

SMOOTHING = 1.3
MOST_SADDLES = 3000
RING_RADIUS, RING_SAMPLES = 3.5, 32
NEIGHBOURS = 20
WIDEST_BEND = np.radians(22)
"""Between an edge's direction at a corner and the way to the next corner."""
_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))


@dataclass(frozen=True, eq=False)
class Grid:
    places: Indices
    """(n, 2): the column and row of each corner, from 0, and right-handed as the picture's own axes are."""
    pixels: Floats
    """(n, 2)"""
    black_first: bool
    """Whether the square between the corners (0, 0) and (1, 1) is black."""

    @property
    def size(self) -> tuple[int, int]:
        columns, rows = self.places.max(0) + 1
        return int(columns), int(rows)

    def turned(self) -> "Grid":
        """Numbered from the next of its four outermost corners."""
        columns = self.size[0]
        places = np.stack([self.places[:, 1], columns - 1 - self.places[:, 0]], axis=-1)
        return Grid(places, self.pixels, self.black_first != bool(columns % 2))


def find_grids(grey: Pixels) -> Iterator[tuple[Grid, bool]]:
    """Each grid in a grey picture, and whether the pattern ends where the grid does, as far as the picture shows."""
    image = cv2.GaussianBlur(grey.astype(np.float32), (7, 7), SMOOTHING)
    points, rays = _crossings(image, _saddles(image))
    if len(points) < 9:
        return
    for members, places in _components(_links(image, points, rays)):
        kept = _without_strays(places)
        if len(kept) >= 9 and np.ptp(places[kept], axis=0).min() >= 2:
            first = places[kept].min(0)
            grid = Grid(places[kept] - first, points[members[kept]], first.sum() % 2 == 0)
            yield grid, not _continues(image, grid)


def _saddles(image: Floats) -> Floats:
    """The strongest saddle points, (n, 2)."""
    xx, xy, yy = (cv2.Sobel(image, -1, *order) for order in ((2, 0), (1, 1), (0, 2)))
    strength = cv2.subtract(cv2.multiply(xy, xy), cv2.multiply(xx, yy))
    peaks = (strength == cv2.dilate(strength, np.ones((5, 5), np.uint8))) & (strength > 12)
    at = np.flatnonzero(peaks)
    y, x = np.divmod(at[np.argsort(-strength.ravel()[at])[: 4 * MOST_SADDLES]], image.shape[1])
    points = np.stack([x, y], axis=-1).astype(float)
    slope_x, slope_y = 2 * (sample(image, points + np.eye(2)[:, None]) - sample(image, points - np.eye(2)[:, None]))
    step = np.stack([yy[y, x] * slope_x - xy[y, x] * slope_y, xx[y, x] * slope_y - xy[y, x] * slope_x], axis=-1)
    step /= strength[y, x, None]
    return (points + step)[np.abs(step).max(1) < 2]


def _crossings(image: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The points (n, 2) where two edges cross, and the directions (n, 4, 2) of these edges.

    They go round from x towards y, with black between the first two.
    """
    half = RING_SAMPLES // 2
    ring = sample(image, points[:, None] + RING_RADIUS * _unit(np.arange(RING_SAMPLES) * np.pi / half))
    even, odd = ring[:, :half] + ring[:, half:], ring[:, :half] - ring[:, half:]
    even -= even.mean(1, keepdims=True)
    following = np.roll(even, -1, axis=1)
    falls, rises = (even > 0) & (following <= 0), (even <= 0) & (following > 0)
    good = np.flatnonzero((falls.sum(1) == 1) & ((odd**2).sum(1) < 0.4 * (even**2).sum(1)))[:MOST_SADDLES]
    # Two peaks of the strength can lead to one saddle.
    if len(good) > 1:
        distances, nearest = _nearest(points[good], 1)
        good = good[(distances[:, 0] > 2) | (nearest[:, 0] > np.arange(len(good)))]
    angles = []
    for changes in (falls, rises):
        at = changes[good].argmax(1)
        angles.append((at + even[good, at] / (even[good, at] - following[good, at])) * np.pi / half)
    first, second = angles[0], angles[0] + (angles[1] - angles[0]) % np.pi
    return points[good], _unit(np.stack([first, second, first + np.pi, second + np.pi], axis=-1))


def _links(image: Floats, points: Floats, rays: Floats) -> Indices:
    """For each ray, as 4 × corner + direction, the ray that meets it from the next corner, or −1.

    Only the sides of whole squares are kept.
    """
    distances, nearest = _nearest(points, min(NEIGHBOURS, len(points) - 1))
    ways = normalised(points[nearest] - points[:, None])
    leaving, arriving = ways @ rays.swapaxes(1, 2), -(rays[nearest] @ ways[..., None])[..., 0]
    out, back = leaving.argmax(-1), arriving.argmax(-1)
    aligned = np.minimum(leaving.max(-1), arriving.max(-1)) > np.cos(WIDEST_BEND)
    corner, rank = np.nonzero(aligned & ((out + back) % 2 == 1) & (distances > RING_RADIUS))
    way, length = ways[corner, rank], distances[corner, rank, None, None]
    on = points[corner, None] + way[:, None] * length * np.linspace(0.25, 0.75, 5)[:, None]
    aside = (way[:, ::-1] * [-1, 1])[:, None] * np.maximum(0.1 * length, 1.5)
    steps = (sample(image, on - aside) - sample(image, on + aside)) * (1 - 2 * (out[corner, rank, None] % 2))
    edge = steps.min(1) > np.maximum(0.3 * steps.max(1), 2)
    corner, rank = corner[edge], rank[edge]
    linked, closest = np.unique(4 * corner + out[corner, rank], return_index=True)
    # The extra last entry is where −1 leads.
    twins, every = np.full(4 * len(points) + 1, -1), np.arange(4 * len(points) + 1)
    twins[linked] = (4 * nearest + back)[corner, rank][closest]
    twins[twins[twins] != every] = -1
    onward = np.where(twins < 0, -1, twins // 4 * 4 + (twins - 1) % 4)
    closed = onward[onward[onward[onward]]] == every
    return np.where(closed | closed[twins], twins, -1)[:-1]


def _components(twins: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Each set of linked corners (n,) and their places (n, 2). The square from (0, 0) to (1, 1) is black."""
    links, done = twins.reshape(-1, 4).tolist(), set()
    for seed in np.unique(twins[twins >= 0] // 4).tolist():
        if seed in done:
            continue
        done.add(seed)
        found, queue = {(0, 0): seed}, [(seed, 0, 0, 0)]
        for corner, x, y, turn in queue:
            for ray, twin in enumerate(links[corner]):
                heading = (ray + turn) % 4
                place = (x + _STEPS[heading][0], y + _STEPS[heading][1])
                if twin >= 0 and twin // 4 not in done and place not in found:
                    done.add(twin // 4)
                    found[place] = twin // 4
                    queue.append((twin // 4, *place, heading + 2 - twin % 4))
        yield np.array(list(found.values())), np.array(list(found))


def _without_strays(places: Indices) -> Indices:
    """Which places remain when outer rows and columns that are mostly empty are dropped."""
    kept = np.arange(len(places))
    while len(kept) >= 9:
        here = places[kept]
        sides = [(here[:, axis] == end(here[:, axis]), axis) for axis in (0, 1) for end in (np.min, np.max)]
        shares = [on.sum() / (np.ptp(here[:, 1 - axis]) + 1) for on, axis in sides]
        if min(shares) >= 0.5:
            break
        kept = kept[~sides[int(np.argmin(shares))][0]]
    return kept


def _continues(image: Floats, grid: Grid) -> bool:
    """Whether more squares follow the outer ones on some side."""
    for _ in range(4):
        grid = grid.turned()
        wanted = np.stack(np.meshgrid(np.arange(-1, grid.size[0]) + 0.5, [0.5, -0.75, -1.18, -1.4]), axis=-1)
        pixels = predict(grid.places.astype(float), grid.pixels, wanted.reshape(-1, 2))
        inner, outer, *beyond = np.diff(sample(image, pixels).reshape(4, -1))
        alike = (np.array(beyond) * inner > 0.5 * inner**2).all(0) & (outer * inner < -0.4 * inner**2)
        if (alike[:-2] & alike[1:-1] & alike[2:]).any():
            return True
    return False


def _nearest(points: Floats, count: int) -> tuple[Floats, Indices]:
    """The distances to each point's nearest others, and which these are; each (n, count)."""
    single = points.astype(np.float32)
    distances, nearest = cv2.batchDistance(single, single, cv2.CV_32F, normType=cv2.NORM_L2, K=count + 1)
    return distances[:, 1:], nearest[:, 1:]


def _unit(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
