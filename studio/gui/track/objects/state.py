"""The objects' library, scan and tracking, and what is selected and picked. No Qt."""

from functools import partial
from pathlib import Path

from studio.geometry.arrays import Floats
from studio.geometry.camera import Camera
from studio.gui import theme, wording
from studio.gui.track.objects import jobs
from studio.gui.track.objects.card import Card
from studio.gui.track.objects.models import Models
from studio.gui.track.objects.run import Run
from studio.gui.track.objects.scanner import Scanner
from studio.gui.track.objects.shelf import Shelf
from studio.gui.track.state.lens import Lens
from studio.gui.track.state.reel import Reel
from studio.runtime.assets import data_folder
from studio.scanning import frame
from studio.scanning.maps import Tracked

COLOURS = ("#4cc9f0", "#f78fd0", "#b8f25c", "#ffa45b", "#b49cff", "#5ff0c8")
LETTERS = "ABC"
"""Of the picked points."""
SAMPLE = "Sample carton"
"""The sample is scanned only while the library has no map of this name."""


class Objects:
    def __init__(self, reel: Reel) -> None:
        self.reel, self.player, self.session = reel, reel.player, reel.session
        self.shelf, self.models = Shelf(reel.workspace), Models(reel.workspace)
        self.scanner, self.run = Scanner(reel, self.shelf), Run(reel, self.shelf)
        self.picking = False
        self.mesh_file: Path | None = None
        """The latest that was made."""
        self._picks: tuple[str | None, tuple[int, ...]] = None, ()
        self._awaited: str | None = None
        """The sample's map, until it can be tracked."""

    @property
    def selected(self) -> Card | None:
        return self.shelf.card

    @property
    def part(self) -> range | None:
        return self.scanner.part

    @property
    def sighting(self) -> jobs.Sighting | None:
        """Of the frame on show."""
        return None if self.player.shown is None else self.run.results.get(self.player.shown)

    @property
    def tracked(self) -> Tracked | None:
        """The selected object, in the frame on show."""
        found = self.sighting.found if self.sighting else ()
        return next((each for each in found if each.name == self.shelf.selected), None)

    @property
    def picks(self) -> tuple[int, ...]:
        """Among the selected map's points."""
        name, picks = self._picks
        return (
            picks
            if name == self.shelf.selected and self.selected and max(picks, default=0) < len(self.selected.points)
            else ()
        )

    @property
    def picked(self) -> list[Floats]:
        return [self.selected.points[index] for index in self.picks] if self.selected else []

    @property
    def version(self) -> object:
        return self.run.version, self.run.running, self.shelf.selected, len(self.scanner.seen), self.scanner.running

    @property
    def camera(self) -> tuple[Camera | None, str]:
        return (self.sighting.camera, self.sighting.camera_note) if self.sighting else (None, "")

    @property
    def hint(self) -> str:
        if self.picking:
            return "Click points in 3D or on the tracked object. L sets the size, Shift+L the axes. Esc drops them."
        if self.player.footage is None:
            return "Open a video or a folder of photos. Footage, cameras and maps can be dropped anywhere."
        if self.scanner.running or self.scanner.choosing:
            return self.scanner.advice
        if not self.shelf.names:
            return "N chooses the object to scan. I and O limit the scan to a part of the timeline."
        if self.run.running:
            return "Tracking. Space plays what has been tracked so far."
        if not self.run.complete:
            return "F5 tracks the ticked maps through this footage. N scans another object."
        if self.selected and not self.selected.scaled:
            return "L gives the object its real size. Space plays, Ctrl+E exports the trajectory."
        return "Space plays, Ctrl+E exports the trajectory, G makes a mesh."

    def counts(self) -> dict[int, int]:
        if self.scanner.running:
            return dict.fromkeys(self.scanner.seen, 1)
        own = self.run.of(self.shelf.selected)
        return {index: index in own for index in self.run.results if self.shelf.selected in self.run.cards}

    def state_of(self, index: int) -> tuple[str, str, str]:
        if (seen := self.run.results.get(index)) is None:
            return "Waiting" if self.run.running else "Not tracked", "circle-outline", theme.FAINT
        if not seen.found:
            return "No objects", "minus-circle", theme.FAINT
        return wording.counted(len(seen.found), "object"), "check-circle", theme.GOOD

    def standing(self, name: str) -> tuple[str, str]:
        """A phrase for a map in the frame on show, and its colour."""
        if name in self.shelf.problems:
            return "Cannot be read", theme.BAD
        if self.sighting and name in self.run.cards:
            here = any(each.name == name for each in self.sighting.found)
            return ("Tracked", theme.GOOD) if here else ("Not found", theme.MUTED)
        card = self.shelf.cards.get(name)
        return "Unscaled" if card and not card.scaled else "", theme.WARNING

    def colour_of(self, name: str) -> str:
        return COLOURS[self.shelf.names.index(name) % len(COLOURS)] if name in self.shelf.names else theme.TEXT

    def update(self) -> None:
        self.shelf.update()
        self.scanner.update()
        self.run.update()
        self.picking &= self.selected is not None
        if self._awaited and self.shelf.settled:
            name, self._awaited = self._awaited, None
            if self.reel.is_sample and name in self.shelf.cards:
                self.run.start({name: self.shelf.cards[name]})

    def abandon(self) -> None:
        self.picking, self._picks = False, (None, ())
        if not self.scanner.running:
            self.scanner.abandon()

    def choose_object(self) -> None:
        self.picking = False
        self.scanner.choose()

    def track(self) -> None:
        self.run.start(self.shelf.ticked)
        self.scanner.abandon()
        self.scanner.seen = {}

    def toggle_picking(self) -> None:
        if not self.picking:
            self.abandon()
        self.picking = not self.picking

    def pick(self, point: int) -> None:
        """A point that was picked already is let go. A fourth starts afresh."""
        picks = self.picks
        after = tuple(each for each in picks if each != point) if point in picks else (*picks, point)
        self._picks = self.shelf.selected, after if len(after) <= len(LETTERS) else (point,)
        self.session.changed()

    def rename(self, new: str) -> None:
        if (name := self.shelf.selected) and name != new:
            self.shelf.rename(name, new)
            self.run.carry_over(name, new, self.run.cards.get(name))
            self.session.tell(None)

    def change(self, change: jobs.Change) -> None:
        """Of the selected map's origin, axes or size."""
        assert self.shelf.selected
        self.picking = False
        self.shelf.edit(self.shelf.selected, change, partial(self.session.tell, None))

    def open_sample(self) -> None:
        def made(sample: jobs.Sample) -> None:
            def scanned(name: str) -> None:
                self.reel.show(sample.track, lens)
                self.session.tell(None)
                self._awaited = name

            lens = Lens.from_file(sample.camera)
            if SAMPLE in self.shelf.names:
                self.shelf.select(SAMPLE)
                scanned(SAMPLE)
                return
            self.reel.show(sample.scan, lens)
            self.scanner.update()
            self.scanner.choosing, self.scanner.box = True, sample.box
            self.scanner.start(SAMPLE, [frame.squared, partial(frame.sized_by_side, metres=sample.length)], scanned)

        self.reel.prepare(partial(jobs.make_sample, data_folder() / "sample" / "objects"), made)
