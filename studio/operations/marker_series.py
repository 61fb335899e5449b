"""Markers throughout a video, a folder or several photos."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from studio.formats.marker_table import write_marker_table
from studio.formats.photo import SAVE_OPTIONS, write_picture
from studio.formats.suffixes import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.formats.video import write_video
from studio.geometry.arrays import Pixels
from studio.markers.result import Marker
from studio.operations.frames import Frames, FramesLike, open_frames
from studio.operations.inputs import CameraLike, PathLike
from studio.operations.marker_overlay import marker_overlay
from studio.operations.markers import DictionaryLike, check_pose_request, find_markers, load_dictionary, marker_json
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, check_writable
from studio.runtime.progress import SILENT, Progress

USUAL_RATE = 10.0
"""Frames per second of an overlay video that is made from photos."""


@dataclass(frozen=True)
class MarkerReport:
    photos: dict[str, list[dict[str, Any]]]
    """Each marker's JSON, by the name of its photo or frame, in their order."""
    video: Path | None
    frame_rate: float | None
    """The video's own."""
    fps: float | None
    """Frames searched per second, without decoding and writing, or the first frame, which loads the networks."""
    written: list[Path]

    def to_json(self) -> dict[str, Any]:
        found = {"frames": list(self.photos.values()), "frame_rate": self.frame_rate}
        return (found if self.video else {"photos": self.photos}) | {
            "fps": self.fps,
            "written": list(map(str, self.written)),
        }


def find_markers_in(
    source: FramesLike,
    dictionary: DictionaryLike,
    *,
    camera: CameraLike | None = None,
    side: float | None = None,
    refine: bool = True,
    overlay: PathLike | None = None,
    flattened: PathLike | None = None,
    out: PathLike | None = None,
    progress: Progress = SILENT,
) -> MarkerReport:
    """`find_markers` in each frame of a video, or in photos and folders of them, with one in memory at a time.

    `overlay` is a picture for one photo, a video or a folder. The folder `flattened` gets each marker upright and
    flat, and `out` is a CSV file. `progress` previews each frame's markers.
    """
    check_pose_request(camera, side)
    family, frames = load_dictionary(dictionary), open_frames(source, camera)
    given = [Path(each) for each in (dictionary, camera) if isinstance(each, str | Path)]
    outputs = _Outputs(frames, given, *(None if path is None else Path(path) for path in (overlay, flattened, out)))
    photos, seconds = {}, []

    def overlays() -> Iterator[tuple[str, Pixels]]:
        for index, frame in enumerate(frames):
            progress.report(f"Searching {frames.video.name if frames.video else frame.name}", frames.fraction(index))
            start = time.perf_counter()
            markers = find_markers(frame.pixels, family, camera=frame.camera, side=side, refine=refine)
            seconds.append(time.perf_counter() - start)
            photos[frame.name] = [marker_json(marker) for marker in markers]
            progress.preview(markers)
            outputs.write_flattened(frame.name, markers)
            if outputs.overlay:
                yield frame.name, marker_overlay(frame.pixels, markers, camera=frame.camera)

    if outputs.overlay and outputs.filmed:
        write_video(outputs.overlay, (picture for _, picture in overlays()), frames.rate or USUAL_RATE)
    else:
        for name, picture in overlays():
            outputs.write_overlay(name, picture)
    if outputs.table:
        write_marker_table(outputs.table, photos)
    written = [outputs.overlay, outputs.flattened if any(photos.values()) else None, outputs.table]
    fps = len(seconds[1:]) / sum(seconds[1:]) if seconds[1:] else None
    return MarkerReport(photos, frames.video, frames.rate, fps, list(filter(None, written)))


class _Outputs:
    """Where the files go. What can be told before the search is refused at once, and no input is ever replaced."""

    def __init__(
        self, frames: Frames, others: Sequence[Path], overlay: Path | None, flattened: Path | None, table: Path | None
    ) -> None:
        self.overlay, self.flattened, self.table = overlay, flattened, table
        self._taken = {path.resolve() for path in (*frames.files, *others)}
        self._stems = Counter(PurePosixPath(name).with_suffix("") for name in frames.photos)
        suffix = overlay.suffix.lower() if overlay and not overlay.is_dir() else ""
        self.filmed, self._single = suffix in VIDEO_SUFFIXES, suffix in PHOTO_SUFFIXES
        meant_as_file = self._single or (suffix[1:].isalpha() and not self.filmed)
        if meant_as_file and (len(frames.photos) != 1 or suffix not in SAVE_OPTIONS):
            raise StudioError(
                f"Cannot write {overlay}: the overlay of one photo is a picture such as overlay.png, and that of more "
                "is a folder, or a video such as overlay.mp4."
            )
        if table:
            check_suffix(table, [".csv"])
        whole = overlay if self.filmed or self._single else None
        for path in filter(None, (table, whole)):
            self._claim(path)
        for folder in filter(None, (flattened, None if whole else overlay)):
            check_writable(folder / "picture.png")
            if folder.resolve() in {path.parent.resolve() for path in frames.photos.values()}:
                raise StudioError(f"Cannot write to {folder}: the photos are there. Name another folder.")

    def write_overlay(self, name: str, picture: Pixels) -> None:
        if self.overlay:
            name += ".jpg" * (PurePosixPath(name).suffix.lower() not in SAVE_OPTIONS)
            write_picture(self.overlay if self._single else self._claim(self.overlay / name), picture)

    def write_flattened(self, name: str, markers: Sequence[Marker]) -> None:
        if not self.flattened:
            return
        stem, copies = PurePosixPath(name).with_suffix(""), Counter[int]()
        for marker in markers:
            copies[marker.id] += 1
            ending = f"-id{marker.id}" + f"-{copies[marker.id]}" * (copies[marker.id] > 1)
            path = self.flattened / f"{name if self._stems[stem] > 1 else stem}{ending}.png"
            write_picture(self._claim(path), marker.flattened)

    def _claim(self, path: Path) -> Path:
        check_writable(path, *self._taken & {path.resolve()})
        self._taken.add(path.resolve())
        return path
