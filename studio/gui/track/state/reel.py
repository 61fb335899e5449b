"""The footage, its camera and its player: all that is needed by whatever is looked for in it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from studio.gui.state.session import Notice
from studio.gui.state.workspace import Workspace
from studio.gui.track.footage import Footage, open_footage
from studio.gui.track.state.lens import Lens
from studio.gui.track.state.player import Player
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.worker import Job

T = TypeVar("T")
Write = Callable[[Path], None]


class Reel:
    """Footage is no part of the project."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.session = workspace, workspace.session
        self.player = Player(workspace.post, self.session.changed)
        self.is_sample = False
        """A sample brings its own settings. They are not remembered, and end with it."""
        self.overlay = True
        self._own: Lens | None = None
        self._opening: Job[Any] | None = None
        with suppress(StudioError):
            if remembered := workspace.settings.footage_camera:
                self._own = Lens.from_file(Path(remembered))
        self.lens = self._own

    def open(self, paths: Sequence[Path]) -> None:
        self.prepare(partial(open_footage, paths), self.show)

    def prepare(self, function: Callable[..., T], done: Callable[[T], None]) -> None:
        """Runs a job that ends in new footage, in place of any earlier one."""
        self.workspace.worker.cancel(self._opening)
        self.session.tell(None)
        self._opening = self.workspace.run(function, done)

    def show(self, footage: Footage | None, sample_lens: Lens | None = None) -> None:
        self.is_sample, self.lens = sample_lens is not None, sample_lens or self._own
        self.player.load(footage)

    def choose_lens(self, lens: Lens | None) -> None:
        self.lens = lens
        if not self.is_sample:
            self._own, settings = lens, self.workspace.settings
            settings.footage_camera = str(lens.source) if lens and isinstance(lens.source, Path) else None
            settings.save()
        self.session.tell(None)

    def require_lens(self) -> Lens:
        if self.lens is None:
            raise StudioError("Choose the camera that took the footage, or drop its file. Calibrate makes one.")
        return self.lens

    def write(
        self, job: Callable[..., Path], out: Path, in_use: Sequence[str | Path], done: Callable[[Path], None]
    ) -> None:
        """Has `job` write `out`, unless that is the footage, its camera or a file `in_use`."""
        footage, camera = self.player.footage, self.lens and self.lens.source
        check_writable(out, *(footage.files if footage else ()), camera if isinstance(camera, Path) else None, *in_use)
        self.workspace.tasks.start(partial(job, out), done)

    def tell_written(self, advice: str, path: Path) -> None:
        self.session.tell(Notice(f"Wrote {path}.{advice}", good=True))

    def toggle_overlay(self) -> None:
        self.overlay = not self.overlay
