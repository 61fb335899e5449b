"""Reading and writing the frames of a video."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

import cv2

from studio.formats.failures import reading
from studio.formats.video_framing import is_whole
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError
from studio.runtime.files import check_room, check_suffix, replacing
from studio.runtime.progress import SILENT, Progress

CODECS = {".mp4": "mp4v", ".m4v": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
"""Those that every build of OpenCV can encode."""
NEAR_FRAMES = 30
"""So many frames are decoded about as quickly as a seek."""
RETRIES = 2000
"""After a frame that cannot be decoded, so many are tried, to tell damage from the end."""
ORIENTATIONS = {90: 6, 180: 3, 270: 8}
"""EXIF's, by the clockwise turn in degrees."""
MEND = "Copy it again, or save the part that plays as a new video"

# FFmpeg's own lines mean nothing to a user. OpenCV reads this when it first opens a video.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def read_frames(path: Path, every: int = 1) -> Iterator[Pixels]:
    """Frames 0, `every`, 2 `every` and so on: RGB (height, width, 3), turned upright as a player would show them."""
    with _opened(path) as video:
        for index, _ in enumerate(_grabbed(path, video)):
            if index % every == 0:
                yield cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)


def frame_count(path: Path) -> int | None:
    """As the file declares it, which some only estimate."""
    with _opened(path) as video:
        return max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None


def frame_rate(path: Path) -> float | None:
    """Frames per second, as the file declares it."""
    with _opened(path) as video:
        rate = float(video.get(cv2.CAP_PROP_FPS))
    return rate if 0 < rate < math.inf else None


def video_orientation(path: Path) -> int:
    """The turn that brings its frames upright, as an EXIF orientation."""
    with _opened(path) as video:
        return ORIENTATIONS.get(round(video.get(cv2.CAP_PROP_ORIENTATION_META)) % 360, 1)


def frame_times(path: Path, progress: Progress = SILENT) -> tuple[float, ...]:
    """The second at which each frame shows. It decodes them all, so their number is exact."""
    declared, times = frame_count(path), list[float]()
    with _opened(path) as video:
        for time in _grabbed(path, video):
            times.append(time)
            progress.report(f"Opening {path.name}", min(len(times) / declared, 1) if declared else None)
    return tuple(times)


class VideoFrames:
    """The frames of `read_frames` in any order. A seek may land on any frame nearby, so `frame_times` tells which."""

    def __init__(self, path: Path, times: Sequence[float]) -> None:
        self._path, self._times, self._open = path, times, ExitStack()
        self.orientation = video_orientation(path)
        distinct = all(before < after for before, after in pairwise(times))
        self._indices = {time: index for index, time in enumerate(times)} if distinct else {}
        self._rewind()

    def read(self, index: int) -> Pixels:
        if index < self._grabbed or (self._indices and index > self._grabbed + NEAR_FRAMES):
            self._seek(index)
        while self._grabbed < index:
            if not self._video.grab():
                raise StudioError(f"Cannot read frame {index + 1} of {self._path}: the file has changed.")
            self._grabbed += 1
        return cv2.cvtColor(self._video.retrieve()[1], cv2.COLOR_BGR2RGB)

    def _seek(self, index: int) -> None:
        """To that frame or an earlier one."""
        back = 0
        while self._indices and back < index:
            self._video.set(cv2.CAP_PROP_POS_MSEC, 1000 * self._times[index - back])
            landed = self._indices.get(self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000) if self._video.grab() else None
            if landed is not None and 0 < landed <= index:
                self._grabbed = landed
                return
            back = 4 * back + 2
        self._rewind()

    def _rewind(self) -> None:
        self._open.close()
        self._video, self._grabbed = self._open.enter_context(_opened(self._path)), -1


def write_video(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """From RGB frames (height, width, 3) of one size, taken one at a time. An odd side gains a pixel."""
    check_suffix(path, CODECS)
    writer, size, written = cv2.VideoWriter(), None, 0
    with replacing(path) as scratch:
        try:
            for pixels in frames:
                height, width = pixels.shape[:2]
                # The encoders would drop an odd row or column.
                even = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
                if size is None:
                    size, codec = (width, height), cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
                    if not writer.open(str(scratch.resolve()), cv2.CAP_FFMPEG, codec, fps, even.shape[1::-1]):
                        raise StudioError(
                            f"Cannot write {path}: it cannot hold {width}×{height} pixels at {fps:g} frames a second."
                        )
                if size != (width, height):
                    raise StudioError(
                        f"Cannot write {path}: a video has one size, but frame {written} is {width}×{height} and "
                        f"those before it are {size[0]}×{size[1]}."
                    )
                writer.write(cv2.cvtColor(even, cv2.COLOR_RGB2BGR))
                written += 1
        finally:
            writer.release()
        if not written:
            raise StudioError(f"Cannot write {path}: there are no frames.")
        # OpenCV does not say when a write fails.
        check_room(scratch)
        if (frame_count(scratch) or 0) < written - 1:
            raise StudioError(f"Cannot write {path}: frames were lost. The disk may be full.")


def _grabbed(path: Path, video: cv2.VideoCapture) -> Iterator[float]:
    """Moves to each frame in turn, and gives its time in seconds. OpenCV reports damage as it does the end."""
    with reading(path):
        if not is_whole(path):
            raise StudioError(f"it is cut off or damaged. {MEND}")
    frames, latest = 0, 0.0
    while video.grab():
        yield (time := video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        frames, latest = frames + 1, max(latest, time)
    if not frames:
        raise StudioError(f"Cannot read {path}: it has no frames that can be decoded.")
    # Only an AVI's count is that of the frames that show. It includes repeats, which take time but are not decoded.
    reached = max(frames, round(latest * video.get(cv2.CAP_PROP_FPS)) + 1)
    short = path.suffix.lower() == ".avi" and reached < video.get(cv2.CAP_PROP_FRAME_COUNT) - 2
    if short or any(video.grab() for _ in range(RETRIES)):
        raise StudioError(f"Cannot read {path}: it is damaged, and gives only {frames} of its frames. {MEND}.")


@contextmanager
def quiet_opencv() -> Iterator[None]:
    """For attempts whose failure we report ourselves."""
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    with reading(path), quiet_opencv():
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
