"""The panels and menus of one use of the footage."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from studio.gui.command import Menu, Toolbar
from studio.gui.dialogs import files
from studio.gui.menus import Menus
from studio.gui.track.commands import TOOLBAR, track_menus
from studio.gui.track.state.reel import Write
from studio.gui.track.views.camera_panel import CameraPanel
from studio.gui.track.views.frame_list import FrameList
from studio.gui.track.views.frame_view import FrameView
from studio.gui.track.views.layer import Findings
from studio.gui.track.views.scene_panel import ScenePanel
from studio.gui.track.views.timeline import Timeline
from studio.gui.views.welcome import Greeting, Welcome
from studio.gui.widgets import (
    ACROSS,
    DOWN,
    STRETCH,
    Line,
    column,
    frame,
    header,
    placeholder,
    splitter,
    stacked,
    tool_button,
)

if TYPE_CHECKING:
    from studio.gui.track.page import TrackPage


class Panel(Protocol):
    def refresh(self) -> None: ...


class Desk(QWidget):
    """A subclass calls `furnish`, makes its own panels, and then calls `lay_out`."""

    scene_panel: ScenePanel

    def __init__(self, page: "TrackPage") -> None:
        super().__init__()
        self.page, self.shell, self.reel = page, page.shell, page.reel
        self._panels: list[Panel] = []

    def furnish(
        self,
        findings: Findings,
        photo_view: FrameView,
        menus: Mapping[str, Menu],
        toolbar: Toolbar,
        greeting: Greeting,
    ) -> None:
        self.findings, self.photo_view, reel, shell = findings, photo_view, self.reel, self.shell
        self.menus = Menus(shell, reel.workspace, shell.shared, track_menus(self, menus), (*TOOLBAR, *toolbar))
        self.menus.withdraw()
        actions = self.menus.actions
        self.frames, self.timeline = FrameList(reel, findings, actions), Timeline(reel.player, findings, actions)
        self.welcome, self.camera = Welcome(reel.workspace, actions, greeting), CameraPanel(reel, findings, actions)
        self.problem, self._name = placeholder(""), Line(role="muted")
        self._pictures = stacked(self.welcome, photo_view, self.problem)
        self._panels += [self.frames, self.timeline, self.welcome, photo_view, self.camera]

    def lay_out(self, listing: QWidget, sections: Sequence[QWidget]) -> None:
        buttons = (tool_button(self.menus.actions[name]) for name in ("visible", "zoom_selected", "zoom_all"))
        photo = frame("", column(header("Photo", self._name, *buttons), self._pictures, spacing=0))
        lists = splitter(DOWN, (self.frames, 300, 1), (listing, 370, 1))
        views = splitter(ACROSS, (photo, 540, 3), (self.scene_panel, 310, 2))
        middle = column(views, self.timeline, spacing=0)
        middle.setStretchFactor(views, 1)
        side = QScrollArea(widgetResizable=True)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setWidget(frame("", column(*sections, STRETCH, spacing=6)))
        side.setMinimumWidth(276)
        self.setLayout(column(splitter(ACROSS, (lists, 232, 0), (frame("", middle), 850, 1), (side, 282, 0))))

    @property
    def hint(self) -> str:
        raise NotImplementedError

    def open_sample(self) -> None:
        raise NotImplementedError

    def take_file(self, path: Path) -> bool:
        """Whether a dropped file, which may also be a camera's, was this desk's own."""
        raise NotImplementedError

    def refresh(self) -> None:
        player = self.reel.player
        self._pictures.setCurrentIndex(1 + bool(player.problem) if player.footage else 0)
        self.problem.setText(player.problem or "")
        self._name.setText(player.footage.frame(player.shown or 0).path.name if player.footage else "")
        for panel in self._panels:
            panel.refresh()

    def abandon(self) -> None:
        self._pictures.setFocus()
        self.reel.player.play(False)
        self.timeline.refresh()

    def export(self, title: str, ending: str, write: Write) -> None:
        """Asks for a file that is named after the footage."""
        if footage := self.reel.player.footage:
            files.name_one(self.shell, self.reel.session, title, f"{footage.stem}-{ending}", write)

    def leave(self) -> None:
        """Called as the workspace turns to another use."""

    def show_selected(self) -> None:
        self.photo_view.show_selected()
        self.scene_panel.show_selected()

    def show_all(self) -> None:
        self.photo_view.show_all()
        self.scene_panel.frame_all()
