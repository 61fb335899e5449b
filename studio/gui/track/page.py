"""The Track workspace: its panels and their layout."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QStackedWidget

from studio.formats.suffixes import CAMERA_SUFFIXES
from studio.gui.page import Page
from studio.gui.track.commands import TOOLBAR, track_menus
from studio.gui.track.markers.inspector import MarkerPanel, SoughtPanel
from studio.gui.track.markers.layers import PhotoLayer, SpaceLayer
from studio.gui.track.markers.listing import MarkerList
from studio.gui.track.markers.state import Markers
from studio.gui.track.state.lens import Lens
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.camera_panel import CameraPanel
from studio.gui.track.views.frame_list import FrameList
from studio.gui.track.views.frame_view import FrameView
from studio.gui.track.views.scene_panel import ScenePanel
from studio.gui.track.views.timeline import Timeline
from studio.gui.views.welcome import Greeting, Welcome
from studio.gui.widgets import ACROSS, DOWN, STRETCH, Line, column, frame, header, placeholder, splitter, tool_button
from studio.gui.window import Window
from studio.project.project import PROJECT_SUFFIX
from studio.runtime.errors import StudioError

GREETING = Greeting(
    "qrcode-scan",
    "Track",
    "Read printed markers, even bent or crumpled.",
    (
        "Open photos, a folder or a video.",
        "Choose the dictionary.",
        "For poses, give the side and a camera.",
    ),
    {"open_photos": "Photos…", "open_video": "Video…", "print_markers": "Print markers…"},
)


class TrackPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        reel = self.reel = Reel(self.workspace)
        markers = self.markers = Markers(reel)
        self.set_menus(track_menus(self), TOOLBAR)
        actions = self.menus.actions
        self.frames, self.timeline = FrameList(reel, markers, actions), Timeline(reel.player, markers, actions)
        self.welcome, self.photo_view = Welcome(self.workspace, actions, GREETING), FrameView(reel, PhotoLayer(markers))
        self.scene_panel = ScenePanel(reel, markers, SpaceLayer(markers), actions["reset_3d"])
        self.camera, self.marker_list = CameraPanel(reel, markers, actions), MarkerList(markers)
        self.sought, self.inspector = SoughtPanel(markers, actions), MarkerPanel(markers, actions)
        self.problem, self._name, self._pictures = placeholder(""), Line(role="muted"), QStackedWidget()
        for page in (self.welcome, self.photo_view, self.problem):
            self._pictures.addWidget(page)
        self._lay_out()

    @property
    def hint(self) -> str:
        return self.markers.hint

    def refresh(self) -> None:
        player = self.reel.player
        player.update()
        self.markers.update()
        self._pictures.setCurrentIndex(1 + bool(player.problem) if player.footage else 0)
        self.problem.setText(player.problem or "")
        self._name.setText(player.footage.frame(player.shown or 0).path.name if player.footage else "")
        footage = self.frames, self.timeline, self.welcome, self.photo_view, self.scene_panel, self.camera
        for view in (*footage, self.marker_list, self.sought, self.inspector):
            view.refresh()

    def open_sample(self) -> None:
        self.markers.open_sample()

    def open_files(self, paths: Sequence[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
        settings = [path for path in paths if path.suffix.lower() in CAMERA_SUFFIXES]
        if projects:
            self.workspace.open_project(projects[0])
        if footage := [path for path in paths if path not in projects + settings]:
            # What is dropped with new footage is meant for that, and not for the sample.
            if self.reel.is_sample:
                self.reel.show(None)
            self.reel.open(footage)
        for path in settings:
            try:
                self.markers.choose_dictionary(path)
            except StudioError:
                self.reel.choose_lens(Lens.from_file(path))

    def abandon(self) -> None:
        self._pictures.setFocus()
        self.reel.player.play(False)

    def magnify(self, on: bool) -> None:
        self.photo_view.magnify(on)

    def finish(self) -> None:
        self.reel.player.close()

    def show_selected(self) -> None:
        self.photo_view.show_selected()
        self.scene_panel.show_selected()

    def show_all(self) -> None:
        self.photo_view.show_all()
        self.scene_panel.frame_all()

    def _lay_out(self) -> None:
        buttons = (tool_button(self.menus.actions[name]) for name in ("visible", "zoom_selected", "zoom_all"))
        photo = frame("", column(header("Photo", self._name, *buttons), self._pictures, spacing=0))
        lists = splitter(DOWN, (self.frames, 300, 1), (self.marker_list, 370, 1))
        views = splitter(ACROSS, (photo, 540, 3), (self.scene_panel, 310, 2))
        middle = column(views, self.timeline, spacing=0)
        middle.setStretchFactor(views, 1)
        side = QScrollArea(widgetResizable=True)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setWidget(frame("", column(self.sought, self.camera, self.inspector, STRETCH, spacing=6)))
        side.setMinimumWidth(276)
        self.setLayout(column(splitter(ACROSS, (lists, 232, 0), (frame("", middle), 850, 1), (side, 282, 0))))
