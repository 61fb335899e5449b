"""What the workers run for objects, under the rules of `studio.gui.jobs`."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from studio.formats.failures import reading
from studio.formats.video import write_video
from studio.formats.webcam import Webcam
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.gui import wording
from studio.gui.track.footage import Footage, Frame, open_footage
from studio.gui.track.objects.card import Card
from studio.gui.track.state.lens import Lens
from studio.operations.track_overlay import Model
from studio.runtime.files import replacing
from studio.runtime.progress import Progress
from studio.runtime.worker import RELAY_INTERVAL
from studio.scanning.files import read_map, write_map
from studio.scanning.maps import ObjectMap, Tracked

if TYPE_CHECKING:
    from studio.operations.scanning import Followed
    from studio.operations.tracking import TrackedFrame, TrackReport

Change = Callable[[ObjectMap], ObjectMap]
Place = Callable[[], Path]
"""Gives a path that is free at the moment of the call."""


class Outline(NamedTuple):
    """What a scan has of the object in one frame."""

    box: Box
    outline: list[Floats]
    """Closed lines (n, 2), in keyframes only."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one frame holds."""

    found: tuple[Tracked, ...]
    camera: Camera
    camera_note: str
    time: float | None


class Sample(NamedTuple):
    scan: Footage
    track: Footage
    camera: Path
    box: Box
    length: float


def read_card(path: Path, *, progress: Progress) -> Card:
    progress.report(f"Reading {path.name}")
    return Card.of(read_map(path))


def keep_copy(path: Path, place: Place, *, progress: Progress) -> Path:
    return save_copy(path, place(), progress=progress)


def save_copy(path: Path, out: Path, *, progress: Progress) -> Path:
    progress.report(f"Copying {path.name}")
    read_map(path)
    with reading(path):
        content = path.read_bytes()
    with replacing(out) as scratch:
        scratch.write_bytes(content)
    return out


def edit_map(path: Path, change: Change, *, progress: Progress) -> None:
    progress.report(f"Changing {path.stem}")
    write_map(path, change(read_map(path)))


def in_turn(changes: Sequence[Change], mapped: ObjectMap) -> ObjectMap:
    for change in changes:
        mapped = change(mapped)
    return mapped


def propose(frame: Frame, weights: Path | None, *, progress: Progress) -> list[Box]:
    progress.report("Looking for objects")
    from studio.operations.scanning import propose_objects

    return propose_objects(frame.read(), weights=weights, progress=progress)


def scan(
    footage: Footage,
    part: range,
    lens: Lens,
    box: Box,
    place: Place,
    weights: Path | None,
    finish: Sequence[Change],
    *,
    progress: Progress,
) -> tuple[str, str]:
    """Saves the map, and gives its name and a few words on it. Previews lists of frames with their `Outline`s."""
    progress.report("Starting the scan")
    from studio.operations.scanning import scan_advice, scan_object

    def summary(seen: "Followed") -> tuple[int, Outline]:
        return seen.frame, Outline(seen.box, [] if seen.outline is None else [seen.outline])

    relay = _InLists(progress, summary)
    result = scan_object(footage.files, camera=lens.source, box=box, frames=part, weights=weights, progress=relay)
    write_map(path := place(), in_turn(finish, result.map))
    counts = wording.counted(len(result.map.points), "point"), wording.counted(len(result.map.keyframes), "keyframe")
    return path.stem, " ".join([f"{' from '.join(counts)}.", *scan_advice(result, len(part))])


def track(footage: Footage, lens: Lens, maps: Sequence[Path], *, progress: Progress) -> list[tuple[int, Sighting]]:
    """By frame. It previews them in lists as they come."""
    progress.report("Loading the maps")
    from studio.operations.tracking import track_objects

    def summary(frame: "TrackedFrame") -> tuple[int, Sighting]:
        note = lens.name if isinstance(lens.source, Camera) else frame.camera_note
        return frame.index, Sighting(tuple(frame.objects), frame.camera, note, frame.time)

    report = track_objects(footage.files, maps, camera=lens.source, progress=_InLists(progress, summary))
    return list(map(summary, report.frames))


def export_trajectory(
    footage: Footage, sightings: Sequence[Sighting], cards: Mapping[str, Card], out: Path, *, progress: Progress
) -> Path:
    """Of the objects in `cards`, which for TUM's format must be one."""
    progress.report(f"Writing {out.name}")
    from studio.operations import tracking

    return tracking.export_trajectory(_report(footage, sightings, cards), out)[0]


def export_video(
    footage: Footage,
    sightings: Sequence[Sighting],
    cards: Mapping[str, Card],
    out: Path,
    *,
    model: Model | None,
    progress: Progress,
) -> Path:
    progress.report(f"Writing {out.name}")
    from studio.operations.frames import open_frames
    from studio.operations.tracking import export_overlay

    report = replace(_report(footage, sightings, cards), footage=open_frames(footage.files))
    return export_overlay(report, out, model=model, progress=progress)


def make_mesh(path: Path, out: Path, *, progress: Progress) -> Path:
    progress.report(f"Making a mesh of {path.stem}")
    from studio.operations.map_mesh import map_mesh

    map_mesh(path, out)
    return out


def make_sample(folder: Path, *, progress: Progress) -> Sample:
    progress.report("Making the sample")
    from studio.operations.scan_sample import make_scan_sample

    sample = make_scan_sample(folder, progress)
    scanned, tracked = (open_footage([path], progress=progress) for path in (sample.scan, sample.track))
    return Sample(scanned, tracked, sample.camera, sample.box, sample.length)


def record(device: int, seconds: float, camera: Path | Camera | None, out: Path, *, progress: Progress) -> Footage:
    """At the size of the `camera`, if the webcam grants it."""
    progress.report(f"Opening webcam {device}")
    from studio.operations.footage import recorded

    frames, count = recorded(Webcam(device, seconds), camera, progress)
    write_video(out, (frame.pixels for frame in frames), count / seconds)
    return open_footage([out], progress=progress)


def _report(footage: Footage, sightings: Sequence[Sighting], cards: Mapping[str, Card]) -> "TrackReport":
    from studio.operations.tracking import TrackedFrame, TrackReport

    frames = [
        TrackedFrame(index, footage.names[index], each.time, list(each.found), each.camera, each.camera_note)
        for index, each in enumerate(sightings)
    ]
    bounds, scaled = ({name: getattr(card, key) for name, card in cards.items()} for key in ("bounds", "scaled"))
    return TrackReport(frames, 0, bounds, scaled, None, [], [])


class _InLists(Progress):
    """A worker drops previews that come too fast, so their summaries go in lists, at a slower pace."""

    def __init__(self, whole: Progress, summary: Callable[[Any], object]) -> None:
        self._whole, self._summary, self._unsent, self._sent_at = whole, summary, list[object](), 0.0

    def report(self, stage: str, fraction: float | None = None) -> None:
        self._whole.report(stage, fraction)
        self._send()

    def preview(self, value: object) -> None:
        self._unsent.append(self._summary(value))
        self._send()

    def _send(self) -> None:
        if self._unsent and time.monotonic() - self._sent_at > 3 * RELAY_INTERVAL:
            self._whole.preview(self._unsent)
            self._unsent, self._sent_at = [], time.monotonic()
