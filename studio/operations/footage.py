"""Frames with their cameras and times, from files or from a webcam."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import cv2

from studio.formats.camera import read_any_camera
from studio.formats.video import frame_times
from studio.formats.webcam import Webcam
from studio.geometry.camera import Camera
from studio.operations.frames import Frame, Frames, FramesLike, open_frames
from studio.operations.inputs import CameraLike, choose_camera
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

FootageLike: TypeAlias = FramesLike | Webcam
USUAL_RATE = 30.0
LONGEST_RECORDING = 300
"""Seconds, since it is held in memory."""


def open_footage(
    source: FootageLike, camera: CameraLike | None, part: range | None = None, *, exif: bool = True
) -> Frames | Webcam:
    """As `open_frames`, or the webcam that "webcam" or "webcam:1" names."""
    if not isinstance(source := Webcam.named(source) or source, Webcam):
        return open_frames(source, camera, exif=exif, part=part)
    if part is not None:
        raise StudioError("A range of frames is for a video or photos. Give a webcam the seconds to film.")
    if exif and camera is None:
        raise StudioError("Give the webcam's camera. 'studio calibrate' makes a camera file.")
    return source


def no_frames(footage: Frames | Webcam) -> StudioError:
    if isinstance(footage, Webcam):
        return StudioError(f"Webcam {footage.device} gave no frames.")
    return StudioError(f"{footage.video or 'The list of photos'} ends before frame {footage.start}. The first is 0.")


def files_of(footage: Frames | Webcam, camera: CameraLike | None) -> list[Path]:
    """Those that no output may replace."""
    given = [Path(camera)] if isinstance(camera, str | os.PathLike) else []
    return given + (footage.files if isinstance(footage, Frames) else [])


def first_frame(footage: Frames | Webcam, camera: CameraLike | None) -> Frame:
    frames = (frame for frame, _ in _live(footage, camera)) if isinstance(footage, Webcam) else iter(footage)
    if (frame := next(frames, None)) is None:
        raise no_frames(footage)
    return frame


def read_ahead(frames: Frames) -> Iterator[Frame]:
    """Decodes each frame while the one before is being worked on."""
    each = iter(frames)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, each, None)
        while frame := coming.result():
            coming = pool.submit(next, each, None)
            yield frame


def timed(
    footage: Frames | Webcam, camera: CameraLike | None, progress: Progress
) -> Iterator[tuple[Frame, float | None]]:
    """Each frame with its time in seconds. Photos have none."""
    if isinstance(footage, Webcam):
        yield from _live(footage, camera)
        return
    # Phones vary their frame rate, so the file's own times are used if they are in order.
    times = frame_times(footage.video, progress) if footage.video else ()
    if any(before >= after for before, after in pairwise(times)):
        times = tuple(index / (footage.rate or USUAL_RATE) for index in range(len(times)))
    for index, frame in enumerate(read_ahead(footage), footage.start):
        yield frame, times[index] if times else None


def recorded(webcam: Webcam, camera: CameraLike | None, progress: Progress) -> tuple[Iterator[Frame], int]:
    """Films to the end, and gives the frames and their number. Work that is slower than the webcam misses none."""
    kept = []
    for frame, time in _live(webcam, camera):
        progress.report("Filming", webcam.seconds and min(time / webcam.seconds, 1))
        kept.append((frame.name, cv2.imencode(".jpg", frame.pixels)[1], frame.camera))
        if time > LONGEST_RECORDING:
            break
    if not kept:
        raise no_frames(webcam)
    return (Frame(name, cv2.imdecode(content, cv2.IMREAD_COLOR), lens) for name, content, lens in kept), len(kept)


def _live(webcam: Webcam, camera: CameraLike | None) -> Iterator[tuple[Frame, float]]:
    known = read_any_camera(Path(camera)) if isinstance(camera, str | os.PathLike) else camera
    size, lens = (known.width, known.height) if isinstance(known, Camera) else None, None
    for index, (pixels, time) in enumerate(webcam.frames(size)):
        if lens is None and camera is not None:
            lens = choose_camera(pixels.shape[1], pixels.shape[0], None, camera)[0]
        yield Frame(f"webcam_{index:06d}.jpg", pixels, lens), time


def camera_of(frame: Frame) -> Camera:
    if frame.camera is None:
        raise StudioError("Give the footage's camera. 'studio calibrate' makes a camera file.")
    return frame.camera
