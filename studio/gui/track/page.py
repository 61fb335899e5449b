"""The Track workspace: one footage, and a desk for each of its two uses."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from studio.formats.suffixes import CAMERA_SUFFIXES, MESH_SUFFIXES
from studio.gui.page import Page
from studio.gui.track.desk import Desk
from studio.gui.track.markers.desk import MarkerDesk
from studio.gui.track.objects.desk import ObjectDesk
from studio.gui.track.objects.shelf import map_files
from studio.gui.track.state.lens import Lens
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.frame_view import FrameView
from studio.gui.widgets import column
from studio.gui.window import Window
from studio.project.project import PROJECT_SUFFIX
from studio.scanning.files import SUFFIX

DESKS = {"Objects": ObjectDesk, "Markers": MarkerDesk}


class TrackPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.reel, self._stack = Reel(self.workspace), QStackedWidget()
        self._desks: dict[str, Desk] = {}
        self.setLayout(column(self._stack))
        self._turn_to("Objects" if map_files() else "Markers")

    @property
    def desk(self) -> Desk:
        return self._desks[self.use]

    @property
    def photo_view(self) -> FrameView:
        return self.desk.photo_view

    @property
    def hint(self) -> str:
        return self.desk.hint

    def choose_use(self, use: str) -> None:
        if use != self.use:
            self.abandon()
            self.desk.leave()
            self.menus.withdraw()
            self._turn_to(use)
            self.menus.present()
            self.workspace.session.tell(None)
            self.shell.refresh()
            self.abandon()

    def refresh(self) -> None:
        self.reel.player.update()
        self.desk.refresh()

    def open_sample(self) -> None:
        self.desk.open_sample()

    def open_files(self, paths: Sequence[Path]) -> None:
        projects, settings, objects = (
            [path for path in paths if path.suffix.lower() in suffixes]
            for suffixes in ([PROJECT_SUFFIX], CAMERA_SUFFIXES, [SUFFIX, *MESH_SUFFIXES])
        )
        if projects:
            self.workspace.open_project(projects[0])
        if objects:
            self.choose_use("Objects")
        if footage := [path for path in paths if path not in projects + settings + objects]:
            # What is dropped with new footage is meant for that, and not for the sample.
            if self.reel.is_sample:
                self.reel.show(None)
            self.reel.open(footage)
        for path in settings + objects:
            if not self.desk.take_file(path):
                self.reel.choose_lens(Lens.from_file(path))

    def abandon(self) -> None:
        self.desk.abandon()

    def magnify(self, on: bool) -> None:
        self.photo_view.magnify(on)

    def finish(self) -> None:
        self.reel.player.close()

    def _turn_to(self, use: str) -> None:
        if use not in self._desks:
            self._desks[use] = DESKS[use](self)
            self._stack.addWidget(self._desks[use])
        self.use = use
        self.menus = self.desk.menus
        self._stack.setCurrentWidget(self.desk)
