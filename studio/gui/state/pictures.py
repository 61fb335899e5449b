"""Photos decoded on threads, ahead of need."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from studio.formats.failures import reading
from studio.formats.photo import read_photo
from studio.formats.picture import open_picture, rgb_pixels, upright
from studio.geometry.arrays import Pixels
from studio.gui.shapes import shrunk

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
        return shrunk(rgb_pixels(upright(image)), ICON_SIDE)


class Reader(Generic[T]):
    """Reads the wanted files, and remembers the `kept` latest. `arrived` is called from another thread."""

    def __init__(self, read: Callable[[Path], T], arrived: Callable[[], None], *, threads: int, kept: int) -> None:
        self._read, self._arrived, self._kept = read, arrived, kept
        self._threads = ThreadPoolExecutor(threads, "picture")
        self._readings: dict[Path, Future[T]] = {}
        self._wanted: Sequence[Path] = ()

    def want(self, paths: Sequence[Path]) -> None:
        """The most urgent first. Files that were wanted before and have not been started are dropped."""
        if paths == self._wanted:
            return
        self._wanted = paths
        self._readings = {path: future for path, future in self._readings.items() if not future.cancel()}
        for path in paths:
            self._readings[path] = self._readings.pop(path) if path in self._readings else self._start(path)
        self._readings = dict(list(self._readings.items())[-max(self._kept, len(paths)) :])

    def value(self, path: Path) -> T | None:
        future = self._readings.get(path)
        return future.result() if future and future.done() and not future.exception() else None

    def error(self, path: Path) -> BaseException | None:
        future = self._readings.get(path)
        return future.exception() if future and future.done() else None

    def forget(self, stale: Callable[[Path], object]) -> None:
        self._readings = {path: future for path, future in self._readings.items() if not stale(path)}
        self._wanted = ()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _start(self, path: Path) -> Future[T]:
        future = self._threads.submit(self._read, path)
        future.add_done_callback(lambda done: None if done.cancelled() else self._arrived())
        return future
