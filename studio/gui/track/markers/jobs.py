"""What the workers run for markers, under the rules of `studio.gui.jobs`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.formats.marker_table import write_marker_table
from studio.formats.video import write_video
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.gui.jobs import wait_passively
from studio.gui.track.footage import Footage, Frame, open_footage
from studio.gui.track.state.lens import Lens
from studio.markers.dictionaries import Dictionary
from studio.markers.result import Marker
from studio.operations.marker_sample import MarkerSample, make_marker_sample
from studio.operations.markers import find_markers, marker_json
from studio.runtime.errors import StudioError
from studio.runtime.files import write_text
from studio.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class Reading:
    """What one frame holds."""

    markers: tuple[Marker, ...] = ()
    camera: Camera | None = None
    camera_note: str = ""
    """Where the camera came from, or why the chosen one does not fit this frame."""
    problem: str | None = None
    """Why the frame cannot be read."""


def read_frame(
    frame: Frame, dictionary: Dictionary, lens: Lens | None, side: float | None, *, progress: Progress
) -> Reading:
    wait_passively()
    try:
        photo = frame.read()
    except StudioError as error:
        return Reading(problem=str(error))
    try:
        camera, note = lens.camera_of(photo) if lens else (None, "")
    except StudioError as error:
        camera, note = None, str(error)
    markers = find_markers(photo, dictionary, camera=camera if side else None, side=side if camera else None)
    return Reading(tuple(markers), camera, note)


def export_results(footage: Footage, readings: Sequence[Reading], out: Path, *, progress: Progress) -> Path:
    """As the command line's CSV, or its JSON."""
    progress.report(f"Writing {out.name}")
    from studio.operations.marker_series import MarkerReport

    photos = {name: [*map(marker_json, each.markers)] for name, each in zip(footage.names, readings, strict=True)}
    if out.suffix.lower() == ".json":
        video, rate = (footage.files[0], 1 / footage.period) if footage.is_video else (None, None)
        write_text(out, json.dumps(MarkerReport(photos, video, rate, None, []).to_json()))
    elif out.suffix.lower() == ".csv":
        write_marker_table(out, photos)
    else:
        raise StudioError(f"Cannot write {out}: the name must end in .csv or .json.")
    return out


def export_picture(frame: Frame, reading: Reading, out: Path, *, progress: Progress) -> Path:
    progress.report(f"Writing {out.name}")
    _overlay(frame, reading, out)
    return out


def export_video(footage: Footage, readings: Sequence[Reading], out: Path, *, progress: Progress) -> Path:
    def pictures() -> Iterator[Pixels]:
        for index, reading in enumerate(readings):
            progress.report(f"Writing {out.name}", index / len(readings))
            yield _overlay(footage.frame(index), reading)

    write_video(out, pictures(), 1 / footage.period)
    return out


def print_markers(
    dictionary: Dictionary, ids: Sequence[int], side: float, paper: str, out: Path, *, progress: Progress
) -> Path:
    progress.report(f"Writing {out.name}")
    from studio.operations import marker_sheets

    return marker_sheets.print_markers(dictionary, ids, side, out, paper=paper)


def make_sample(folder: Path, *, progress: Progress) -> tuple[MarkerSample, Footage]:
    progress.report("Making the sample")
    sample = make_marker_sample(folder)
    return sample, open_footage(sample.photos, progress=progress)


def _overlay(frame: Frame, reading: Reading, out: Path | None = None) -> Pixels:
    from studio.operations.marker_overlay import marker_overlay

    return marker_overlay(frame.read(), reading.markers, camera=reading.camera, out=out)
