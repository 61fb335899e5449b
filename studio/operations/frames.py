"""The frames of a video, or photos, one at a time."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from studio.formats.photo import read_photo, read_photo_header
from studio.formats.suffixes import VIDEO_SUFFIXES
from studio.formats.video import frame_count, frame_rate, read_frames
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.operations.adding import photos_among
from studio.operations.inputs import CameraLike, PathLike, choose_camera
from studio.runtime.errors import StudioError

FramesLike: TypeAlias = PathLike | Sequence[PathLike]


@dataclass(frozen=True, eq=False)
class Frame:
    name: str
    """A photo's file name, after as many folders as tell it from its namesakes. In a video, `clip_000012.jpg`."""
    pixels: Pixels
    """RGB (height, width, 3), upright."""
    camera: Camera | None


@dataclass(frozen=True, eq=False)
class Frames:
    """Each pass decodes them anew, and holds one at a time."""

    video: Path | None
    photos: Mapping[str, Path]
    """By name. Empty for a video."""
    cameras: Mapping[tuple[int, int], Camera]
    """By width and height. Empty if none was given."""
    count: int | None
    """Some videos only estimate it."""
    rate: float | None
    """A video's frames per second."""

    @property
    def files(self) -> list[Path]:
        return [self.video] if self.video else list(self.photos.values())

    def __iter__(self) -> Iterator[Frame]:
        if self.video:
            for index, pixels in enumerate(read_frames(self.video)):
                yield self._frame(f"{self.video.stem}_{index:06d}.jpg", pixels)
        for name, path in self.photos.items():
            yield self._frame(name, read_photo(path).pixels)

    def fraction(self, index: int) -> float | None:
        """How far a pass is on reaching this frame, for a `Progress`."""
        return min(index / self.count, 1) if self.count else None

    def _frame(self, name: str, pixels: Pixels) -> Frame:
        return Frame(name, pixels, self.cameras[pixels.shape[1], pixels.shape[0]] if self.cameras else None)


def open_frames(source: FramesLike, camera: CameraLike | None = None) -> Frames:
    """One video, or photos and folders of them. A folder is in natural order, with 9.jpg before 10.jpg.

    A file that is not a picture, or that the `camera` does not suit, is refused now, before any long work.
    """
    paths = [Path(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    if not paths:
        raise StudioError("Give a video, photos or a folder of photos.")
    video = next((path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()), None)
    if video and len(paths) > 1:
        raise StudioError(f"{video} is a video. Give it alone, with no other videos or photos.")
    if video:
        height, width = next(read_frames(video)).shape[:2]
        return Frames(video, {}, _cameras({(width, height): video}, camera), frame_count(video), frame_rate(video))
    photos = _named([photo for path in paths for photo in sorted(photos_among([path]), key=_natural)])
    headers = {path: read_photo_header(path) for path in reversed(photos.values())}
    sizes = {(header.width, header.height): path for path, header in headers.items()}
    return Frames(None, photos, _cameras(sizes, camera), len(photos), None)


def _cameras(sizes: Mapping[tuple[int, int], Path], camera: CameraLike | None) -> dict[tuple[int, int], Camera]:
    cameras = {}
    for size, path in sizes.items() if camera is not None else ():
        try:
            cameras[size] = choose_camera(*size, None, camera)[0]
        except StudioError as error:
            raise StudioError(f"{path}: {error}") from error
    return cameras


def _natural(path: Path) -> list[tuple[str, int]]:
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.stem.casefold())]


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """A file that is listed twice counts once."""
    given = {path.parent.resolve() / path.name: path for path in paths}
    folders = defaultdict(list)
    for path in given:
        folders[path.name].append(path.parent)
    return {full.relative_to(os.path.commonpath(folders[full.name])).as_posix(): path for full, path in given.items()}
