"""Recognising and tracking scanned objects throughout footage, and the files that come of it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

from studio.formats.failures import reading
from studio.formats.trajectory import Sighting, write_trajectory_table, write_tum
from studio.formats.video import CODECS, write_video
from studio.formats.webcam import Webcam
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.operations.footage import (
    USUAL_RATE,
    FootageLike,
    camera_of,
    files_of,
    no_frames,
    open_footage,
    read_ahead,
    timed,
)
from studio.operations.frames import Frames
from studio.operations.inputs import CameraLike, PathLike
from studio.operations.maps import load_map
from studio.operations.track_overlay import GEM, Model, track_overlay
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, check_writable
from studio.runtime.progress import SILENT, Progress
from studio.scanning.files import SUFFIX, is_map
from studio.scanning.maps import ObjectMap, Tracked

MapsLike: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, PathLike | ObjectMap]
TUM_SUFFIXES = ".txt", ".tum"
PHOTO_RATE = 5.0
"""Frames per second of an overlay video that is made from photos."""


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    index: int
    name: str
    time: float | None
    """In seconds. Photos have none."""
    objects: list[Tracked]
    """A lost object is absent."""
    camera: Camera
    camera_note: str
    """Where that came from."""


@dataclass(frozen=True, eq=False)
class TrackReport:
    frames: list[TrackedFrame]
    fps: float
    """Frames tracked per second, without loading, decoding and writing."""
    bounds: dict[str, Floats]
    """Of every map that was looked for, (2, 3), by name."""
    scaled: dict[str, bool]
    footage: Frames | None
    """None for a webcam."""
    inputs: list[Path]
    written: list[Path]

    def to_json(self) -> dict[str, Any]:
        return {
            "frames": [[tracked_json(each) for each in frame.objects] for frame in self.frames],
            "fps": self.fps,
            "frame_names": [frame.name for frame in self.frames],
            "times": [frame.time for frame in self.frames],
            "written": list(map(str, self.written)),
        }


def tracked_json(found: Tracked) -> dict[str, Any]:
    pose = found.camera_from_object.matrix.tolist()
    return {"name": found.name, "camera_from_object": pose, "scaled": found.scaled, "matches": len(found.points)}


def named_maps(maps: MapsLike) -> dict[str, PathLike | ObjectMap]:
    """By their files' stems. A folder stands for the maps in it. A file that is listed twice counts once."""
    if isinstance(maps, Mapping):
        return dict(maps)
    named: dict[str, Path] = {}
    for given in map(Path, [maps] if isinstance(maps, str | os.PathLike) else maps):
        for path in _maps_in(given) if given.is_dir() else [given]:
            if (other := named.setdefault(path.stem, path)).resolve() != path.resolve():
                raise StudioError(f"{other} and {path} would both be called '{path.stem}'. Rename one of them.")
    return dict(named)


def track_objects(
    source: FootageLike,
    maps: MapsLike,
    *,
    camera: CameraLike | None = None,
    frames: range | None = None,
    trajectories: Sequence[PathLike] = (),
    overlay: PathLike | None = None,
    progress: Progress = SILENT,
) -> TrackReport:
    """The poses of mapped objects in a video, in photos in their order, or before a webcam. Previews `TrackedFrame`s.

    `maps` are files, folders of them, or maps by name. For `trajectories` and `overlay`, see `export_trajectory` and
    `export_overlay`. `camera` and `frames` are as in `scan_object`.
    """
    from studio.scanning.library import Library
    from studio.scanning.tracker import Tracker

    footage, named = open_footage(source, camera, frames), named_maps(maps)
    if not named:
        raise StudioError("Give at least one map. 'studio scan' makes one.")
    files = None if isinstance(footage, Webcam) else footage
    inputs = files_of(footage, camera) + [Path(each) for each in named.values() if not isinstance(each, ObjectMap)]
    tables = [path for out in trajectories for path in _trajectory_files(Path(out), list(named))]
    for index, path in enumerate(tables):
        check_writable(path, *inputs, *tables[:index])
    if overlay is not None:
        _check_overlay(Path(overlay), files, inputs)
    progress.report("Loading the maps")
    loaded = {name: load_map(each) for name, each in named.items()}
    tracker, bounds = Tracker(Library(loaded)), {name: each.bounds for name, each in loaded.items()}
    done, seconds = list[TrackedFrame](), list[float]()

    def overlays() -> Iterator[Pixels]:
        for index, (frame, time) in enumerate(timed(footage, camera, progress), files.start if files else 0):
            progress.report("Tracking", files.fraction(len(done)) if files else None)
            start, lens = perf_counter(), camera_of(frame)
            found = tracker.update(frame.pixels, lens, time)
            seconds.append(perf_counter() - start)
            done.append(TrackedFrame(index, frame.name, time, found, lens, frame.camera_note))
            progress.preview(done[-1])
            if overlay is not None:
                yield track_overlay(frame.pixels, lens, found, bounds)
        if not done:
            raise no_frames(footage)

    if overlay is None:
        list(overlays())
    else:
        write_video(Path(overlay), overlays(), _rate(files))
    scaled = {name: each.scaled for name, each in loaded.items()}
    report = TrackReport(done, len(seconds) / sum(seconds), bounds, scaled, files, inputs, [])
    written = [path for out in trajectories for path in export_trajectory(report, out)]
    return replace(report, written=written + ([] if overlay is None else [Path(overlay)]))


def export_trajectory(report: TrackReport, out: PathLike, *, name: str | None = None) -> list[Path]:
    """Write the poses of all objects, or of the one with this `name`. Returns the files.

    A .csv holds `camera_from_object` for each object in each frame. A .txt or .tum is TUM's format: the camera's pose
    in the object's frame. That holds one object, so of several each gets a file such as path-mug.txt.
    """
    if name is not None and name not in report.bounds:
        raise StudioError(f"No map is called '{name}'.")
    files = _trajectory_files(Path(out), list(report.bounds) if name is None else [name])
    for path in files:
        check_writable(path, *report.inputs)
    for path, names in files.items():
        sightings = (
            Sighting(
                frame.index, frame.time, frame.name, each.name, each.scaled, len(each.points), each.camera_from_object
            )
            for frame in report.frames
            for each in frame.objects
            if each.name in names
        )
        if path.suffix.lower() in TUM_SUFFIXES:
            write_tum(path, sightings, scaled=report.scaled[names[0]])
        else:
            write_trajectory_table(path, sightings)
    return list(files)


def export_overlay(
    report: TrackReport, out: PathLike, *, model: Model | None = GEM, progress: Progress = SILENT
) -> Path:
    """Write the footage as a video, with each tracked object's box, axes, name and the `model` drawn on it."""
    if (footage := report.footage) is None:
        raise StudioError("A webcam's frames are not kept. Ask for the overlay when you start tracking.")
    _check_overlay(Path(out), footage, report.inputs)

    def overlays() -> Iterator[Pixels]:
        for index, (found, frame) in enumerate(zip(report.frames, read_ahead(footage), strict=False)):
            progress.report("Drawing the overlay", index / len(report.frames))
            yield track_overlay(frame.pixels, found.camera, found.objects, report.bounds, model)

    write_video(Path(out), overlays(), _rate(footage))
    return Path(out)


def _maps_in(folder: Path) -> list[Path]:
    with reading(folder):
        files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
        if not (found := [path for path in files if path.suffix.lower() == SUFFIX or is_map(path)]):
            raise StudioError("the folder holds no object maps")
    return found


def _trajectory_files(out: Path, names: list[str]) -> dict[Path, list[str]]:
    """Each with the objects that it holds."""
    if out.suffix.lower() not in (".csv", *TUM_SUFFIXES):
        raise StudioError(f"Cannot write {out}: a trajectory's name ends in .csv, or in .txt or .tum for TUM's format.")
    if out.suffix.lower() == ".csv" or len(names) == 1:
        return {out: names}
    if odd := [name for name in names if Path(name).name != name]:
        raise StudioError(f"Cannot write {out}: '{odd[0]}' cannot be part of a file's name.")
    return {out.with_name(f"{out.stem}-{name}{out.suffix}"): [name] for name in names}


def _check_overlay(out: Path, footage: Frames | None, inputs: Sequence[Path]) -> None:
    check_suffix(out, CODECS)
    if footage and len({shape[:2] for shape in footage.cameras}) > 1:
        raise StudioError(f"Cannot write {out}: a video has one size, and the photos have several.")
    check_writable(out, *inputs)


def _rate(footage: Frames | None) -> float:
    return PHOTO_RATE if footage and footage.photos else (footage and footage.rate) or USUAL_RATE
