"""What the workers run for objects, under the rules of `studio.gui.jobs`."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import cv2
import numpy as np

from studio.formats.failures import reading
from studio.formats.video import write_video
from studio.formats.webcam import Webcam
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.gui import wording
from studio.gui.track.footage import Footage, Frame, open_footage
from studio.gui.track.objects.card import Card
from studio.gui.track.state.lens import Lens
from studio.operations.track_overlay import track_overlay
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing
from studio.runtime.progress import Progress
from studio.runtime.worker import RELAY_INTERVAL
from studio.scanning.files import read_map, write_map
from studio.scanning.maps import ObjectMap, Tracked

if TYPE_CHECKING:
    from studio.scanning.following import Glimpse

T = TypeVar("T")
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
    from studio.operations.loaded import follower_from
    from studio.operations.scanning import scan_advice
    from studio.scanning import following, scan
    from studio.scanning.colmap import load_pycolmap

    def summary(glimpse: "Glimpse") -> tuple[int, Outline]:
        mask = np.zeros((1, 1), np.uint8) if glimpse.mask is None else glimpse.mask.view(np.uint8)
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        return part[glimpse.frame], Outline(glimpse.box, [each[:, 0].astype(float) for each in contours])

    load_pycolmap()
    # A camera that does not fit is refused before the segmenter loads.
    lens.camera_of(footage.frame(part.start).read())
    frames = (each[:2] for each in _frames(footage, part, lens, "Following the object", progress))
    glimpses = following.follow(frames, box, follower_from(weights, progress), video=footage.is_video)
    result = scan.scan(_previewed(glimpses, summary, progress), progress)
    write_map(path := place(), in_turn(finish, result.map))
    counts = wording.counted(len(result.map.points), "point"), wording.counted(len(result.map.keyframes), "keyframe")
    return path.stem, " ".join([f"{' from '.join(counts)}.", *scan_advice(result, len(part))])


def track(footage: Footage, lens: Lens, maps: Sequence[Path], *, progress: Progress) -> list[tuple[int, Sighting]]:
    """By frame. It previews them in lists as they come."""
    progress.report("Loading the maps")
    from studio.scanning.library import Library
    from studio.scanning.tracker import Tracker

    tracker = Tracker(Library({path.stem: read_map(path) for path in maps}))
    in_order = all(before < after for before, after in pairwise(footage.times))

    def sightings() -> Iterator[tuple[int, Sighting]]:
        for index, (pixels, camera, note) in enumerate(
            _frames(footage, range(len(footage)), lens, "Tracking", progress)
        ):
            seconds = (footage.times[index] if in_order else index * footage.period) if footage.is_video else None
            yield index, Sighting(tuple(tracker.update(pixels, camera, seconds)), camera, note, seconds)

    return list(_previewed(sightings(), lambda each: each, progress))


def export_trajectory(
    footage: Footage, sightings: Sequence[Sighting], cards: Mapping[str, Card], out: Path, *, progress: Progress
) -> Path:
    """Of the objects in `cards`, which for TUM's format must be one."""
    progress.report(f"Writing {out.name}")
    from studio.operations import tracking

    frames = [
        tracking.TrackedFrame(index, footage.names[index], each.time, list(each.found))
        for index, each in enumerate(sightings)
    ]
    bounds, scaled = ({name: getattr(card, key) for name, card in cards.items()} for key in ("bounds", "scaled"))
    return tracking.export_trajectory(tracking.TrackReport(frames, 0, bounds, scaled, None, [], []), out)[0]


def export_video(
    footage: Footage, sightings: Sequence[Sighting], cards: Mapping[str, Card], out: Path, *, progress: Progress
) -> Path:
    def pictures() -> Iterator[Pixels]:
        for index, each in enumerate(sightings):
            progress.report(f"Writing {out.name}", index / len(sightings))
            yield track_overlay(footage.frame(index).read().pixels, each.camera, each.found, bounds)

    bounds = {name: card.bounds for name, card in cards.items()}
    write_video(out, pictures(), 1 / footage.period)
    return out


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


def _frames(
    footage: Footage, part: range, lens: Lens, stage: str, progress: Progress
) -> Iterator[tuple[Pixels, Camera, str]]:
    """Each with its camera, and where that came from."""
    for done, index in enumerate(part):
        progress.report(stage, done / len(part))
        photo = (frame := footage.frame(index)).read()
        try:
            camera, note = lens.camera_of(photo)
        except StudioError as error:
            raise StudioError(f"{frame.path.name}: {error}") from error
        yield photo.pixels, camera, note


def _previewed(items: Iterable[T], summary: Callable[[T], object], progress: Progress) -> Iterator[T]:
    """A worker drops previews that come too fast, so these go in lists, at a slower pace."""
    unsent, sent_at = [], 0.0
    for item in items:
        unsent.append(summary(item))
        if time.monotonic() - sent_at > 3 * RELAY_INTERVAL:
            progress.preview(unsent)
            unsent, sent_at = [], time.monotonic()
        yield item
    if unsent:
        progress.preview(unsent)
