"""What a workspace gives the window, and what it gets from it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.gui.command import Menu, Toolbar
from studio.gui.menus import Menus

if TYPE_CHECKING:
    from studio.gui.window import Window

PAGES = {
    "Annotate": "studio.gui.annotate_page:AnnotatePage",
    "Calibrate": "studio.gui.calibrate.page:CalibratePage",
    "Venue": "studio.gui.venue.page:VenuePage",
    "Track": "studio.gui.track.page:TrackPage",
}
"""Each workspace's class, which is imported and built when it is first shown. The nth has the key Ctrl+n."""


class Page(QWidget):
    """The panels, menus and keys of one workspace. The project, the workers and the bars are the window's."""

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.shell, self.workspace = window, window.workspace

    def set_menus(self, menus: Mapping[str, Menu], toolbar: Toolbar) -> None:
        """Call it once, before building the views that need `menus.actions`. The window adds the Help menu."""
        self.menus = Menus(self.shell, self.workspace, self.shell.shared, menus, toolbar)

    @property
    def hint(self) -> str:
        """What to do next."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Called after every change of state, while the page is on show."""
        raise NotImplementedError

    def open_sample(self) -> None:
        raise NotImplementedError

    def open_files(self, paths: Sequence[Path]) -> None:
        """Takes dropped files."""
        self.workspace.open_files(paths)

    def abandon(self) -> None:
        """Drops the gesture in progress, and takes the focus from any field that one-letter keys would type into."""

    def magnify(self, on: bool) -> None:
        """On for as long as Shift is held."""

    def finish(self) -> None:
        """Ends the page's own threads and timers, as the window closes."""
