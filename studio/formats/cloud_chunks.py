"""Joining the pieces in which a point cloud is read, so that no more than one is ever held in double precision."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from studio.formats.ply import CUT_OFF
from studio.geometry.arrays import Floats, Pixels
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

MOST_POINTS = 200_000_000
CHUNK = 250_000
NEAR_ORIGIN = 1000
"""A cloud that lies this close to its origin needs no offset."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in their file's own unit and axes."""

    points: NDArray[np.float32]
    """(n, 3), from `offset`, so that single precision is enough for survey coordinates."""
    offset: Floats
    """(3,), float64."""
    colours: Pixels | None = None
    """(n, 3), sRGB."""
    unit: str | None = None
    """A key of `ALL_UNITS`, if the file states one."""

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, (2, 3), with the offset added."""
        return np.array([[axis.min(), axis.max()] for axis in self.points.T]).T + self.offset


class Chunk(NamedTuple):
    points: np.ndarray
    """(m, 3)"""
    colours: np.ndarray | None = None
    """(m, 3), as bytes, 16-bit integers or fractions."""


def check_count(count: int) -> None:
    if count > MOST_POINTS:
        raise StudioError(f"it has {count:,} points, and the limit is {MOST_POINTS:,}. Thin it or crop it first")


def gathered(chunks: Iterable[Chunk], most: int, progress: Progress, unit: str | None = None) -> Cloud:
    """Without the points that are not finite. The chunks hold `most` points at most."""
    check_count(most)
    points, filled = np.empty((most, 3), np.float32), 0
    offset: Floats = np.zeros(3)
    placed = False
    colours: list[np.ndarray] = []
    for places, shades in chunks:
        progress.report("Reading points", filled / max(most, 1))
        if not np.isfinite(places).all():
            kept = np.isfinite(places).all(1)
            places, shades = places[kept], None if shades is None else shades[kept]
        # Scanners write zeros for the rays that met nothing, and those are the same from any offset.
        if not placed and places.any():
            offset, placed = _offset(places), True
            points[:filled] = -offset
        np.subtract(places, offset if offset.any() else 0, points[filled : filled + len(places)], casting="unsafe")
        filled += len(places)
        if shades is not None and len(shades):
            colours.append(shades.astype(shades.dtype if shades.itemsize <= 2 else np.float32))
    if not filled:
        raise StudioError("it has no points")
    return Cloud(points[:filled], offset, _bytes(colours) if sum(map(len, colours)) == filled else None, unit)


def binary_records(file: BinaryIO, row: np.dtype, count: int) -> Iterator[np.ndarray]:
    """The next `count` rows of a file, a chunk at a time."""
    for start in range(0, count, CHUNK):
        size = min(CHUNK, count - start) * row.itemsize
        data = file.read(size)
        if len(data) < size:
            raise StudioError(CUT_OFF)
        yield np.frombuffer(data, row)


def _offset(points: np.ndarray) -> Floats:
    """The median, which stray points do not move."""
    points = points[points.any(1)]
    middle = np.median(points[:: len(points) // 1000 + 1], axis=0)
    return middle.astype(float).round() if np.abs(middle).max() > NEAR_ORIGIN else np.zeros(3)


def _bytes(colours: list[np.ndarray]) -> Pixels | None:
    """Only the brightest value of all tells what stands for white. A cloud that is all black has no colours."""
    peak = max(float(np.nan_to_num(chunk).max()) for chunk in colours)
    white = 65535 if peak > 255 else 1 if peak <= 2 and colours[0].dtype.kind == "f" else 255
    for index, chunk in enumerate(colours):
        if chunk.dtype != np.uint8:
            colours[index] = np.rint(np.nan_to_num(chunk * np.float32(255 / white)).clip(0, 255)).astype(np.uint8)
    return np.concatenate(colours) if peak > 0 else None
