"""A scan, from the choice of the object to its map in the library. No Qt."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from studio.geometry.box import Box
from studio.gui.stage import Point
from studio.gui.state.session import Notice
from studio.gui.track.footage import Footage
from studio.gui.track.objects import jobs
from studio.gui.track.objects.shelf import Shelf, free_path, library_folder
from studio.gui.track.state.reel import Reel
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job
from studio.scanning import frame

SMALLEST_BOX = 12
"""In pixels of the photo."""


class Scanner:
    def __init__(self, reel: Reel, shelf: Shelf) -> None:
        self._reel, self._player, self._shelf = reel, reel.player, shelf
        self._session, self._tasks = reel.session, reel.workspace.tasks
        self._proposal: Job[Any] | None = None
        self._job: Job[Any] | None = None
        self._forget()

    def _forget(self) -> None:
        self._footage: Footage | None = self._player.footage
        self.part: range | None = None
        self.choosing = False
        self.candidates: list[Box] = []
        self.box: Box | None = None
        self.dragged: Box | None = None
        self.seen: dict[int, jobs.Outline] = {}
        """By frame, what the latest scan has followed."""

    @property
    def running(self) -> bool:
        return self._job in self._tasks.worker.jobs

    @property
    def proposing(self) -> bool:
        return self._proposal in self._tasks.worker.jobs

    @property
    def frames(self) -> range:
        return self.part or range(self._player.count)

    @property
    def advice(self) -> str:
        """What to do next."""
        if self.running:
            return "Scanning. The box should stay on the object."
        if not self.choosing and self._footage:
            return "This footage can be scanned if it shows an object from many sides."
        if not self.choosing:
            return "Film the object from all around, or turn it before the camera."
        if self.box:
            return (
                "Enter scans. If the box holds more than the object, drag a closer one."
                if self._reel.lens
                else "Now choose the camera, or drop its file."
            )
        if self.proposing:
            return "Looking for objects… You can also drag a box around yours."
        return "Click the object, or drag a box around it." if self.candidates else "Drag a box around the object."

    def update(self) -> None:
        if self._footage is not self._player.footage:
            self._tasks.worker.cancel(self._proposal)
            self._forget()

    def choose(self) -> None:
        """Starts the choice of the object, in the first frame of the part."""
        assert self._footage
        self.abandon()
        self.choosing, self._reel.overlay, self.seen = True, True, {}
        self._player.go_to(first := self.frames.start)
        job = partial(jobs.propose, self._footage.frame(first), self._session.settings.weights_folder)
        self._proposal = self._tasks.start(job, partial(setattr, self, "candidates"))

    def abandon(self) -> None:
        self._tasks.worker.cancel(self._proposal)
        self.choosing, self.box, self.dragged, self.candidates = False, None, None, []

    def limit(self, start: int, stop: int) -> None:
        """An end that would cross the other takes that one back to the footage's end."""
        before, count = self.frames, self._player.count
        if stop - start < 2:
            start, stop = (start, count) if start != before.start else (0, stop)
        self.part = None if (start, stop) == (0, count) else range(start, stop)
        if self.choosing and start != before.start:
            self.choose()

    def release(self, start: Point) -> None:
        """Ends a click or a drag. The scan starts in the frame that a box was dragged in."""
        box, self.dragged, shown = self.dragged, None, self._player.shown
        if box and shown is not None and min(box.width, box.height) >= SMALLEST_BOX:
            if shown != self.frames.start:
                self.abandon()
                self.limit(shown, self.frames.stop)
            self.choosing, self.box = True, box
        elif shown == self.frames.start:
            # The smallest candidate there, and at the next click the next larger.
            hit = [
                box for box in self.candidates if (box.corners[0] <= start).all() and (box.corners[2] >= start).all()
            ]
            if hit := sorted(hit, key=lambda box: box.width * box.height):
                self.box = hit[(hit.index(self.box) + 1) % len(hit) if self.box in hit else 0]
        self._session.changed()

    def start(
        self,
        name: str = "",
        finish: Sequence[jobs.Change] = (frame.squared,),
        then: Callable[[str], None] | None = None,
    ) -> None:
        footage, lens = self._footage, self._reel.require_lens()
        assert footage and self.box
        if len(self.frames) < 3:
            raise StudioError("A scan needs a video, or photos from all around the object.")

        def done(result: tuple[str, str]) -> None:
            made, summary = result
            self._shelf.select(made)
            self._session.tell(Notice(f"Saved in the library as “{made}”: {summary}", "track_objects", good=True))
            if self._footage is footage:
                self.abandon()
                if then:
                    then(made)

        def previewed(seen: list[tuple[int, jobs.Outline]]) -> None:
            if self._footage is footage:
                following = self._player.index == next(reversed(self.seen), self.frames.start)
                self.seen |= dict(seen)
                if following:
                    self._player.go_to(seen[-1][0])

        self._tasks.worker.cancel(self._proposal)
        self._player.go_to(self.frames.start)
        place, weights = (
            partial(free_path, library_folder(), name or footage.stem),
            self._session.settings.weights_folder,
        )
        self._job = self._tasks.start(
            partial(jobs.scan, footage, self.frames, lens, self.box, place, weights, finish), done
        )
        self._job.on_preview, self.seen = previewed, {}
