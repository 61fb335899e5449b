"""The markers that are looked for, those that were found, and the selected one. No Qt."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.geometry.camera import Camera
from studio.gui import theme, wording
from studio.gui.state.settings import Settings
from studio.gui.track.footage import Footage
from studio.gui.track.markers import jobs
from studio.gui.track.markers.jobs import Reading
from studio.gui.track.state.lens import Lens
from studio.gui.track.state.reel import Reel
from studio.gui.track.state.sweep import Sweep
from studio.markers.dictionaries import STANDARD, Dictionary
from studio.markers.result import Marker
from studio.operations.marker_sample import MarkerSample
from studio.operations.markers import LARGEST_SIDE, SMALLEST_SIDE, load_dictionary
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError


@dataclass(frozen=True)
class Sought:
    source: str
    """A standard name, or a file."""
    dictionary: Dictionary
    side: float | None
    """Of the black square, in metres."""

    @staticmethod
    def of(source: str, side: float | None) -> "Sought":
        return Sought(source, load_dictionary(source), side)

    @property
    def choices(self) -> dict[str, str]:
        """The names of the standard dictionaries and of this one, by their sources."""
        return {name: name for name in STANDARD} | {self.source: self.dictionary.name}


def typed_side(text: str) -> float:
    """From millimetres to metres."""
    side = wording.typed_number(text.strip().removesuffix("mm")) / 1000
    if not SMALLEST_SIDE <= side <= LARGEST_SIDE:
        raise StudioError(f"Give the black square's side, from {SMALLEST_SIDE * 1000:g} to {LARGEST_SIDE * 1000:g} mm.")
    return side


class Markers:
    part = None

    def __init__(self, reel: Reel) -> None:
        self.reel, self.player, self.session = reel, reel.player, reel.session
        self.sweep: Sweep[Reading] = Sweep(reel.workspace, reel.player, "Reading markers", jobs.read_frame)
        settings = reel.workspace.settings
        self._own = Sought.of(Settings.marker_dictionary, settings.marker_side)
        with suppress(StudioError):
            self._own = Sought.of(settings.marker_dictionary, settings.marker_side)
        self._sample = self._own
        self._chosen: tuple[int, int] | None = None
        """An id, and which of the markers with that id. It outlasts a change of frame."""

    @property
    def sought(self) -> Sought:
        return self._sample if self.reel.is_sample else self._own

    @property
    def reading(self) -> Reading | None:
        """Of the frame on show."""
        return None if self.player.shown is None else self.sweep.results.get(self.player.shown)

    @property
    def found(self) -> tuple[Marker, ...]:
        return self.reading.markers if self.reading else ()

    @property
    def selected(self) -> Marker | None:
        marker_id, copy = self._chosen or (None, 0)
        alike = [marker for marker in self.found if marker.id == marker_id]
        return alike[min(copy, len(alike) - 1)] if alike else next(iter(self.found), None)

    @property
    def version(self) -> object:
        return self.sweep.version, self.sweep.running

    @property
    def camera(self) -> tuple[Camera | None, str]:
        return (self.reading.camera, self.reading.camera_note) if self.reading else (None, "")

    @property
    def lack(self) -> str | None:
        """What to do to get poses."""
        camera = "choose the camera" if not self.reel.lens else None
        if self.reel.lens and self.reading and not self.reading.camera and not self.reading.problem:
            camera = "choose a camera that fits"
        steps = [step for step in (None if self.sought.side else "type the markers' side", camera) if step]
        return f"For poses, {' and '.join(steps)}." if steps else None

    @property
    def absence(self) -> str:
        """Why no marker is on show."""
        if self.player.footage is None:
            return "Markers that are found appear here."
        if self.reading is None:
            return "Reading…" if self.sweep.running else "Not read yet. F5 reads on."
        if self.reading.problem:
            return f"This {self.player.footage.noun} cannot be read."
        doubt = "Shift+A and Shift+D go to those with one." if self._any_found else "Is that the right dictionary?"
        return f"No marker of {self.sought.dictionary.name} is in this {self.player.footage.noun}. {doubt}"

    @property
    def hint(self) -> str:
        if self.player.footage is None:
            return "Open photos, a folder or a video with markers. Files can be dropped anywhere."
        if not self.sweep.running and not self.sweep.complete:
            return f"Stopped after {len(self.sweep.results):,} of {self.player.count:,}. F5 reads on."
        if not self._any_found:
            return "Nothing was found. M chooses another dictionary." if self.sweep.complete else "Esc stops reading."
        return self.lack or "Click a marker to inspect it; Z zooms to it. A and D step, Space plays, Ctrl+E exports."

    @property
    def _any_found(self) -> bool:
        return any(reading.markers for reading in self.sweep.results.values())

    def counts(self) -> dict[int, int]:
        return {index: len(reading.markers) for index, reading in self.sweep.results.items()}

    def state_of(self, index: int) -> tuple[str, str, str]:
        if (reading := self.sweep.results.get(index)) is None:
            return "Waiting" if self.sweep.running else "Not read", "circle-outline", theme.FAINT
        if reading.problem:
            return "Cannot be read", "close-circle", theme.BAD
        if not reading.markers:
            return "No markers", "minus-circle", theme.FAINT
        return wording.counted(len(reading.markers), "marker"), "check-circle", theme.GOOD

    def update(self) -> None:
        self.sweep.want(self.sought.dictionary, self.reel.lens, self.sought.side)

    def read_on(self) -> None:
        self.session.tell(None)
        (self.sweep.restart if self.sweep.complete else self.sweep.resume)()

    def select(self, marker: Marker) -> None:
        self._chosen = marker.id, [each for each in self.found if each.id == marker.id].index(marker)
        self.session.changed()

    def step(self, by: int) -> None:
        if self.selected:
            self.select(self.found[(self.found.index(self.selected) + by) % len(self.found)])

    def choose_dictionary(self, source: str | Path) -> None:
        self._choose(Sought.of(str(source.resolve() if isinstance(source, Path) else source), self.sought.side))

    def choose_side(self, side: float | None) -> None:
        self._choose(replace(self.sought, side=side))

    def open_sample(self) -> None:
        def made(result: tuple[MarkerSample, Footage]) -> None:
            sample, footage = result
            self._sample = Sought.of(sample.dictionary, sample.side)
            self.reel.show(footage, Lens.from_file(sample.camera))

        self.reel.prepare(partial(jobs.make_sample, data_folder() / "sample" / "markers"), made)

    def _choose(self, sought: Sought) -> None:
        if self.reel.is_sample:
            self._sample = sought
        else:
            self._own, settings = sought, self.reel.workspace.settings
            settings.marker_dictionary, settings.marker_side = sought.source, sought.side
            settings.save()
        self.update()
        self.session.tell(None)
