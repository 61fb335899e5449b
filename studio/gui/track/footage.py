"""A video or some photos, frame by frame in any order. The window and its workers each decode for themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from studio.formats.photo import Photo, read_photo
from studio.formats.video import VideoFrames, frame_times
from studio.operations.frames import open_frames
from studio.runtime.files import file_version
from studio.runtime.progress import Progress

PHOTO_SECONDS = 0.25
"""How long each photo shows when they are played."""


@dataclass(frozen=True)
class Frame:
    path: Path
    index: int
    times: tuple[float, ...]
    """Those of its footage."""

    def read(self) -> Photo:
        """Only one thread of a process may read videos."""
        if self.times:
            video = _decoder(self.path, self.times, file_version(self.path))
            return Photo(video.read(self.index), None, orientation=video.orientation)
        return read_photo(self.path)


@dataclass(frozen=True, eq=False)
class Footage:
    stem: str
    """What to name exports after."""
    files: tuple[Path, ...]
    """The photos, or the one video."""
    names: tuple[str, ...]
    """Of the frames, as the command line writes them."""
    times: tuple[float, ...] = ()
    """Of a video's frames, in seconds."""
    period: float = PHOTO_SECONDS
    """The seconds from one frame to the next."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def is_video(self) -> bool:
        return bool(self.times)

    @property
    def noun(self) -> str:
        return "frame" if self.is_video else "photo"

    def frame(self, index: int) -> Frame:
        return Frame(self.files[0 if self.is_video else index], index, self.times)


def open_footage(paths: Sequence[Path], *, progress: Progress) -> Footage:
    """One video, or photos and folders of them."""
    progress.report(f"Opening {paths[0].name}")
    frames = open_frames(paths)
    if video := frames.video:
        times = frame_times(video, progress)
        names = tuple(f"{video.stem}_{index:06d}.jpg" for index in range(len(times)))
        return Footage(video.stem, (video,), names, times, 1 / frames.rate if frames.rate else PHOTO_SECONDS)
    first = frames.files[0]
    stem = first.stem if len(frames.files) == 1 else first.absolute().parent.name
    return Footage(stem, tuple(frames.files), tuple(frames.photos))


@lru_cache(maxsize=1)
def _decoder(path: Path, times: tuple[float, ...], version: object) -> VideoFrames:
    return VideoFrames(path, times)
