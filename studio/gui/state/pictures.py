"""Photos decoded on threads, ahead of need."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from studio.formats.failures import reading
from studio.formats.photo import read_photo
from studio.formats.picture import open_picture, photo_pixels
from studio.geometry.arrays import Pixels
from studio.gui.shapes import shrunk

K = TypeVar("K")
T = TypeVar("T")
OVERVIEW_SIDE = 1600
THUMBNAIL_SIDE = 512
ICON_SIDE = 128


@dataclass(frozen=True, eq=False)
class Picture:
    """One photo at three sizes."""

    full: Pixels
    overview: Pixels
    thumbnail: Pixels

    @staticmethod
    def read(path: Path) -> "Picture":
        return Picture.of(read_photo(path).pixels)

    @staticmethod
    def of(full: Pixels) -> "Picture":
        overview = shrunk(full, OVERVIEW_SIDE)
        return Picture(full, overview, shrunk(overview, THUMBNAIL_SIDE))


def read_icon(path: Path) -> Pixels:
    """(height, width, 3), upright and at most `ICON_SIDE` across. A JPEG is decoded at a fraction of its size."""
    with reading(path), open_picture(path) as image:
        image.draft("RGB", (ICON_SIDE, ICON_SIDE))
        return shrunk(photo_pixels(image), ICON_SIDE)


class Reader(Generic[K, T]):
    """Reads the wanted files or frames, and remembers the `kept` latest. `arrived` is called from another thread."""

    def __init__(self, read: Callable[[K], T], arrived: Callable[[], None], *, threads: int, kept: int) -> None:
        self._read, self._arrived, self._kept = read, arrived, kept
        self._threads = ThreadPoolExecutor(threads, "picture")
        self._readings: dict[K, Future[T]] = {}
        self._wanted: Sequence[K] = ()

    def want(self, keys: Sequence[K]) -> None:
        """The most urgent first. Those that were wanted before and have not been started are dropped."""
        if keys == self._wanted:
            return
        self._wanted = keys
        self._readings = {key: future for key, future in self._readings.items() if not future.cancel()}
        for key in keys:
            self._readings[key] = self._readings.pop(key) if key in self._readings else self._start(key)
        self._readings = dict(list(self._readings.items())[-max(self._kept, len(keys)) :])

    def value(self, key: K) -> T | None:
        future = self._readings.get(key)
        return future.result() if future and future.done() and not future.exception() else None

    def error(self, key: K) -> BaseException | None:
        future = self._readings.get(key)
        return future.exception() if future and future.done() else None

    def forget(self, stale: Callable[[K], object]) -> None:
        self._readings = {key: future for key, future in self._readings.items() if not stale(key)}
        self._wanted = ()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _start(self, key: K) -> Future[T]:
        future = self._threads.submit(self._read, key)
        future.add_done_callback(lambda done: None if done.cancelled() else self._arrived())
        return future
