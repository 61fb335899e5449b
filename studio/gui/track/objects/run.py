"""The ticked maps, tracked through the footage. No Qt."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from studio.gui.track.objects import jobs
from studio.gui.track.objects.card import Card
from studio.gui.track.objects.shelf import Shelf
from studio.gui.track.state.reel import Reel
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job
from studio.scanning.maps import Tracked


class Run:
    """Its poses are always in the maps' present frames. It ends with its footage or its camera."""

    def __init__(self, reel: Reel, shelf: Shelf) -> None:
        self._reel, self._player, self._shelf, self._tasks = reel, reel.player, shelf, reel.workspace.tasks
        self._job: Job[Any] | None = None
        self._of: object = None
        self.cards: dict[str, Card] = {}
        """Of the maps that were looked for."""
        self.results: dict[int, jobs.Sighting] = {}
        self.version = 0

    @property
    def running(self) -> bool:
        return self._job in self._tasks.worker.jobs

    @property
    def complete(self) -> bool:
        return 0 < len(self.results) == self._player.count

    def of(self, name: str | None) -> dict[int, Tracked]:
        """By frame."""
        return {index: each for index, seen in self.results.items() for each in seen.found if each.name == name}

    def start(self, cards: dict[str, Card]) -> None:
        footage, lens = self._player.footage, self._reel.require_lens()
        assert footage
        if not cards:
            raise StudioError("Tick the maps to look for, or scan an object first.")
        self.clear()
        self.cards = cards
        job = partial(jobs.track, footage, lens, [self._shelf.path_of(name) for name in cards])
        self._job = self._tasks.start(job, self._keep)
        self._job.on_preview = self._previewed

    def clear(self) -> None:
        self._tasks.worker.cancel(self._job)
        self._of, self.cards, self.results = (self._player.footage, self._reel.lens), {}, {}
        self.version += 1

    def update(self) -> None:
        if self._of != (self._player.footage, self._reel.lens):
            self.clear()
        for name, before in list(self.cards.items()):
            if (card := self._shelf.cards.get(name)) is not before:
                self.carry_over(name, name, card if card and card.same_scan(before) else None)

    def carry_over(self, name: str, new: str, card: Card | None) -> None:
        """Follows a change of a map's name or frame, or with no `card` its loss."""
        if (before := self.cards.pop(name, None)) is None:
            return
        self._tasks.worker.cancel(self._job)
        for index, seen in self.results.items():
            found = [each for each in seen.found if each.name != name]
            if card:
                found += [replace(card.taken_over(each, before), name=new) for each in seen.found if each.name == name]
            self.results[index] = replace(seen, found=tuple(found))
        self.cards |= {new: card} if card else {}
        self.version += 1

    def _previewed(self, results: list[tuple[int, jobs.Sighting]]) -> None:
        following = self._player.index == len(self.results) - 1 or not (self.results or self._player.playing)
        self._keep(results)
        if following:
            self._player.go_to(len(self.results) - 1)

    def _keep(self, results: Iterable[tuple[int, jobs.Sighting]]) -> None:
        self.results |= dict(results)
        self.version += 1
