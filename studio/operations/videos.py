"""A video as photos."""

from pathlib import Path

from studio.formats.folders import is_vacant
from studio.formats.photo import write_picture
from studio.formats.video import frame_count, read_frames
from studio.operations.inputs import PathLike
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing_folder
from studio.runtime.progress import SILENT, Progress


def extract_frames(video: PathLike, folder: PathLike, *, every: int = 1, progress: Progress = SILENT) -> list[Path]:
    """Fills a new or empty `folder` with every nth frame, as JPEG files named by video and frame number."""
    video, folder = Path(video), Path(folder)
    if every < 1:
        raise StudioError(f"The step between frames must be at least 1, not {every}.")
    if not is_vacant(folder):
        raise StudioError(f"{folder} already exists. Add the frames in it as photos, or remove it.")
    total, names = frame_count(video), []
    with replacing_folder(folder) as scratch:
        for index, pixels in enumerate(read_frames(video, every)):
            progress.report(f"Reading {video.name}", min(index * every / total, 1) if total else None)
            names.append(f"{video.stem}_{index * every:06d}.jpg")
            write_picture(scratch / names[-1], pixels)
    return [folder / name for name in names]
