"""The files that are written of markers: results, overlays and sheets to print. No Qt."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from studio.gui.track.markers import jobs
from studio.gui.track.markers.state import Markers
from studio.gui.track.state.reel import Write
from studio.markers.dictionaries import Dictionary
from studio.runtime.errors import StudioError


def all_frames(markers: Markers, job: Callable[..., Path]) -> Write:
    """Writes what was read, which must be all of the footage."""
    footage, results = markers.player.footage, markers.sweep.results
    if footage is None or not markers.sweep.complete:
        remedy = "Wait for the rest" if markers.sweep.running else "Press F5 to read the rest"
        raise StudioError(f"Only {len(results):,} of {markers.player.count:,} have been read. {remedy}, then export.")
    readings = [results[index] for index in range(len(footage))]
    if problem := next((reading.problem for reading in readings if reading.problem), None):
        raise StudioError(f"{problem} Open the footage without it, then export.")
    return partial(_write, markers, partial(job, footage, readings), "")


def frame_on_show(markers: Markers) -> Write:
    footage, shown = markers.player.footage, markers.player.shown
    assert footage and markers.reading and shown is not None
    return partial(_write, markers, partial(jobs.export_picture, footage.frame(shown), markers.reading), "")


def sheet(markers: Markers, dictionary: Dictionary, ids: Sequence[int], side: float, paper: str) -> Write:
    job = partial(jobs.print_markers, dictionary, ids, side, paper)
    return partial(_write, markers, job, " Print it at 100%, and check the ruler on it.")


def _write(markers: Markers, job: Callable[..., Path], advice: str, out: Path) -> None:
    markers.reel.write(job, out, [markers.sought.source], partial(markers.reel.tell_written, advice))
