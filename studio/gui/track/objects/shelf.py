"""The user's library: a folder of maps, which the window follows. No Qt."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from studio.gui.state.session import Notice
from studio.gui.state.workspace import Workspace
from studio.gui.track.objects import jobs
from studio.gui.track.objects.card import Card
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version
from studio.runtime.worker import Job
from studio.scanning.files import SUFFIX

LONGEST_NAME = 60
FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]+|[. ]+$')
"""In a file's name, on some system."""


def library_folder() -> Path:
    return data_folder() / "maps"


def map_files() -> list[Path]:
    return sorted(library_folder().glob(f"[!.]*{SUFFIX}"), key=lambda path: path.stem.casefold())


def free_path(folder: Path, name: str) -> Path:
    stem = FORBIDDEN.sub("", name[:LONGEST_NAME]) or "Object"
    paths = (folder / f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())


class Shelf:
    """A map's name is its file's stem. Whatever changes a map writes its file, which is then read again."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._session = workspace, workspace.session
        self.names: list[str] = []
        self.cards: dict[str, Card] = {}
        self.problems: dict[str, str] = {}
        self.unticked: frozenset[str] = frozenset()
        self._versions: dict[str, object] = {}
        self._chosen: str | None = None
        self._reading: Job[Any] | None = None
        self._editing: Job[Any] | None = None

    @property
    def selected(self) -> str | None:
        return self._chosen if self._chosen in self.names else next(iter(self.names), None)

    @property
    def card(self) -> Card | None:
        return self.cards.get(self.selected or "")

    @property
    def ticked(self) -> dict[str, Card]:
        return {name: self.cards[name] for name in self.names if name in self.cards and name not in self.unticked}

    @property
    def settled(self) -> bool:
        """Whether the cards are those of the files, and no file is about to change."""
        return not {self._reading, self._editing} & set(self._workspace.worker.jobs)

    def path_of(self, name: str) -> Path:
        return library_folder() / f"{name}{SUFFIX}"

    def update(self) -> None:
        versions = {path.stem: file_version(path) for path in map_files()}
        self.names = list(versions)
        self.cards = {name: card for name, card in self.cards.items() if name in versions}
        self._versions = {name: version for name, version in self._versions.items() if name in versions}
        stale = [name for name, version in versions.items() if self._versions.get(name) != version]
        if stale and self.settled:
            keep = partial(self._keep, stale[0], versions[stale[0]])
            self._reading = self._workspace.worker.submit(
                Job(partial(jobs.read_card, self.path_of(stale[0])), keep, keep)
            )

    def select(self, name: str) -> None:
        self._chosen = name
        self._session.changed()

    def step(self, by: int) -> None:
        if self.selected:
            self.select(self.names[(self.names.index(self.selected) + by) % len(self.names)])

    def toggle(self, name: str) -> None:
        self.unticked ^= {name}
        self._session.changed()

    def add(self, path: Path) -> None:
        """As a copy, so that no later edit touches the file itself."""
        if path.resolve().parent == library_folder().resolve():
            self.select(path.stem)
            return
        job = partial(jobs.keep_copy, path, partial(free_path, library_folder(), path.stem))
        self._workspace.run(job, lambda copy: self.select(copy.stem))

    def edit(self, name: str, change: jobs.Change, done: Callable[[], None]) -> None:
        self._editing = self._workspace.run(partial(jobs.edit_map, self.path_of(name), change), lambda _: done())

    def rename(self, name: str, new: str) -> None:
        if not new or len(new) > LONGEST_NAME or FORBIDDEN.search(new):
            raise StudioError(
                f'Give a name of 1 to {LONGEST_NAME} characters that can name a file: no < > : " / \\ | ? *.'
            )
        old, path = self.path_of(name), self.path_of(new)
        if path.exists() and not (old.exists() and path.samefile(old)):
            raise StudioError(f"There is a map called {new} already.")
        _move(old, path)
        if name in self.cards:
            self.cards[new], self._versions[new] = self.cards.pop(name), file_version(path)
        self.unticked = frozenset(new if each == name else each for each in self.unticked - {new})
        self._chosen = new
        self.update()

    def remove(self, name: str) -> None:
        """The file is only put aside."""
        _move(self.path_of(name), aside := free_path(library_folder() / "removed", name))
        self.unticked -= {name}
        self._session.tell(Notice(f"{name} is off the list. Its file is kept as {aside}.", good=True))

    def _keep(self, name: str, version: object, result: Card | Exception) -> None:
        self._versions[name] = version
        if isinstance(result, Card):
            self.cards[name] = result
            self.problems.pop(name, None)
        else:
            self.cards.pop(name, None)
            self.problems[name] = str(result)


def _move(old: Path, new: Path) -> None:
    try:
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
    except OSError as error:
        raise StudioError(f"Cannot move {old} to {new}: {error.strerror or error}.") from error
