"""The frames of a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import cv2

from studio.formats.failures import reading
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError


def read_frames(path: Path, every: int = 1) -> Iterator[Pixels]:
    """Frames 0, `every`, 2 `every` and so on: RGB (height, width, 3), turned upright as a player would show them."""
    with _opened(path) as video:
        for index in count():
            if not video.grab():
                if index == 0:
                    raise StudioError(f"Cannot read {path}: it has no frames that can be decoded.")
                return
            if index % every == 0:
                yield cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)


def frame_count(path: Path) -> int | None:
    """As the file declares it, which some only estimate."""
    with _opened(path) as video:
        return max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    with reading(path):
        # OpenCV gives no reason when a file is missing or closed to us.
        path.open("rb").close()
        # An absolute path cannot be taken for a URL.
        video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        if not video.isOpened():
            raise StudioError("it is not a video in a known format, or it is cut off")
    try:
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        yield video
    finally:
        video.release()
