"""The Track workspace as it reads markers."""

from pathlib import Path
from typing import TYPE_CHECKING

from studio.gui.track.desk import Desk
from studio.gui.track.markers.commands import TOOLBAR, marker_menu
from studio.gui.track.markers.inspector import MarkerPanel, SoughtPanel
from studio.gui.track.markers.layers import PhotoLayer, SpaceLayer
from studio.gui.track.markers.listing import MarkerList
from studio.gui.track.markers.state import Markers
from studio.gui.track.views.frame_view import FrameView
from studio.gui.track.views.scene_panel import CameraScene
from studio.gui.views.welcome import Greeting
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.gui.track.page import TrackPage

GREETING = Greeting(
    "qrcode-scan",
    "Markers",
    "Read printed markers, even bent or crumpled.",
    (
        "Open photos, a folder or a video.",
        "Choose the dictionary.",
        "For poses, give the side and a camera.",
    ),
    {"open_photos": "Photos…", "open_video": "Video…", "use_objects": "Track objects instead"},
)


class MarkerDesk(Desk):
    def __init__(self, page: "TrackPage") -> None:
        super().__init__(page)
        markers = self.markers = Markers(self.reel)
        self.furnish(
            markers, FrameView(self.reel, PhotoLayer(markers)), {"&Markers": marker_menu(self)}, TOOLBAR, GREETING
        )
        actions = self.menus.actions
        self.scene_panel = CameraScene(self.reel, markers, SpaceLayer(markers), actions["reset_3d"])
        self.marker_list = MarkerList(markers)
        self.sought, self.inspector = SoughtPanel(markers, actions), MarkerPanel(markers, actions)
        self._panels += [self.scene_panel, self.marker_list, self.sought, self.inspector]
        self.lay_out(self.marker_list, (self.sought, self.camera, self.inspector))

    @property
    def hint(self) -> str:
        return self.markers.hint

    def refresh(self) -> None:
        self.markers.update()
        super().refresh()

    def leave(self) -> None:
        self.markers.sweep.suspend()

    def open_sample(self) -> None:
        self.markers.open_sample()

    def take_file(self, path: Path) -> bool:
        try:
            self.markers.choose_dictionary(path)
        except StudioError:
            return False
        return True
