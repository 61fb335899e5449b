"""The frames of a video, or photos, one at a time."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from studio.formats.camera_fields import stored_camera
from studio.formats.failures import reading
from studio.formats.folders import photos_among
from studio.formats.photo import read_photo, read_photo_header
from studio.formats.suffixes import VIDEO_SUFFIXES
from studio.formats.video import frame_count, frame_rate, read_frames, video_orientation
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.operations.inputs import CameraLike, PathLike, choose_camera
from studio.runtime.errors import StudioError

FramesLike: TypeAlias = PathLike | Sequence[PathLike]
Shape: TypeAlias = tuple[int, int, float | None, int]
"""An upright width and height, and EXIF's focal length and orientation."""


@dataclass(frozen=True, eq=False)
class Frame:
    name: str
    """A photo's file name, after as many folders as tell it from its namesakes. In a video, `clip_000012.jpg`."""
    pixels: Pixels
    """RGB (height, width, 3), upright."""
    camera: Camera | None
    camera_note: str = ""
    """Where that came from."""


@dataclass(frozen=True, eq=False)
class Frames:
    """Each pass decodes them anew, and holds one at a time."""

    video: Path | None
    photos: Mapping[str, Path]
    """By name. Empty for a video."""
    cameras: Mapping[Shape, tuple[Camera, str]]
    """Each with where it came from. Empty if none was given."""
    count: int | None
    """Some videos only estimate it."""
    rate: float | None
    """A video's frames per second."""
    start: int = 0
    """The number of a pass's first frame."""
    stop: int | None = None

    @property
    def files(self) -> list[Path]:
        return [self.video] if self.video else list(self.photos.values())

    def __iter__(self) -> Iterator[Frame]:
        if self.video:
            orientation = video_orientation(self.video)
            for index, pixels in islice(enumerate(read_frames(self.video)), self.start, self.stop):
                yield self._frame(f"{self.video.stem}_{index:06d}.jpg", pixels, None, orientation)
        for name, path in islice(self.photos.items(), self.start, self.stop):
            photo = read_photo(path)
            yield self._frame(name, photo.pixels, photo.focal_px, photo.orientation)

    def fraction(self, index: int) -> float | None:
        """How far a pass is after so many frames, for a `Progress`."""
        count = min(self.count, self.stop or self.count) - self.start if self.count else 0
        return min(index / count, 1) if count > 0 else None

    def _frame(self, name: str, pixels: Pixels, focal_px: float | None, orientation: int) -> Frame:
        height, width = pixels.shape[:2]
        camera, note = self.cameras[width, height, focal_px, orientation] if self.cameras else (None, "")
        return Frame(name, pixels, camera, note)


def open_frames(
    source: FramesLike, camera: CameraLike | None = None, *, exif: bool = False, part: range | None = None
) -> Frames:
    """One video, or photos and folders of them. A folder is in natural order, with 9.jpg before 10.jpg.

    A file that is not a picture, or that the `camera` does not suit, is refused now, before any long work. With
    `exif`, photos need no `camera`. A pass covers only the `part`, of frames that are numbered from 0.
    """
    paths = [Path(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    if not paths:
        raise StudioError("Give a video, photos or a folder of photos.")
    if part is not None and (not isinstance(part, range) or not part or part.start < 0 or part.step != 1):
        raise StudioError("The frames must be a range of consecutive numbers from 0 on, such as range(0, 450).")
    start, stop = (min(part.start, sys.maxsize), min(part.stop, sys.maxsize)) if part else (0, None)
    video = next((path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()), None)
    if video and len(paths) > 1:
        raise StudioError(f"{video} is a video. Give it alone, with no other videos or photos.")
    if video and exif and camera is None:
        raise StudioError(
            f"{video} does not tell its focal length. Give its camera: 'studio calibrate' makes the file."
        )
    if video:
        height, width = next(read_frames(video)).shape[:2]
        cameras = _cameras({(width, height, None, video_orientation(video)): video}, camera, exif)
        return Frames(video, {}, cameras, frame_count(video), frame_rate(video), start, stop)
    photos = _named([photo for path in paths for photo in sorted(photos_among([path]), key=_natural)])
    headers = {path: read_photo_header(path) for path in reversed([*photos.values()][start:stop])}
    shapes = {(each.width, each.height, each.focal_px, each.orientation): path for path, each in headers.items()}
    return Frames(None, photos, _cameras(shapes, camera, exif), len(photos), None, start, stop)


def _cameras(shapes: Mapping[Shape, Path], camera: CameraLike | None, exif: bool) -> dict[Shape, tuple[Camera, str]]:
    if camera is None and not exif:
        return {}
    if isinstance(camera, str | os.PathLike):
        # A fault of the file itself is not that of a photo.
        with reading(Path(camera)):
            stored_camera(Path(camera)).camera(1, 1)
    cameras = {}
    for shape, path in shapes.items():
        try:
            cameras[shape] = choose_camera(*shape[:3], camera, shape[3])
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
