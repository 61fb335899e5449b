"""The Track workspace as it scans and tracks objects."""

from pathlib import Path
from typing import TYPE_CHECKING

from studio.formats.suffixes import MESH_SUFFIXES
from studio.gui.track.desk import Desk
from studio.gui.track.objects.commands import TOOLBAR, object_menus
from studio.gui.track.objects.inspector import MapPanel, ScanPanel
from studio.gui.track.objects.layers import Boxing, PhotoLayer
from studio.gui.track.objects.listing import MapList
from studio.gui.track.objects.space import MapScene
from studio.gui.track.objects.state import Objects
from studio.gui.track.views.frame_view import FrameView
from studio.gui.views.welcome import Greeting
from studio.scanning.files import SUFFIX

if TYPE_CHECKING:
    from studio.gui.track.page import TrackPage

GREETING = Greeting(
    "cube-scan",
    "Objects",
    "Scan an object once, then track it anywhere.",
    (
        "Open a video from all around the object.",
        "Choose its camera and the object, and scan.",
        "Open other footage, and track.",
    ),
    {"open_video": "Video…", "open_folder": "Folder…", "record": "Webcam…"},
)


class ObjectDesk(Desk):
    def __init__(self, page: "TrackPage") -> None:
        super().__init__(page)
        objects = self.objects = Objects(self.reel)
        view = FrameView(self.reel, PhotoLayer(objects), Boxing(objects, lambda point: self.photo_view.pick(point)))
        self.furnish(objects, view, object_menus(self), TOOLBAR, GREETING)
        actions = self.menus.actions
        self.scene_panel, self.map_list = MapScene(objects, actions["reset_3d"]), MapList(objects, actions)
        self.scan_panel, self.inspector = ScanPanel(objects, actions), MapPanel(objects, actions)
        self._panels += [self.scene_panel, self.map_list, self.scan_panel, self.inspector]
        self.lay_out(self.map_list, (self.camera, self.scan_panel, self.inspector))

    @property
    def hint(self) -> str:
        return self.objects.hint

    def refresh(self) -> None:
        self.objects.update()
        super().refresh()

    def abandon(self) -> None:
        self.objects.abandon()
        super().abandon()

    def open_sample(self) -> None:
        self.objects.open_sample()

    def take_file(self, path: Path) -> bool:
        if path.suffix.lower() == SUFFIX:
            self.objects.shelf.add(path)
        elif path.suffix.lower() in MESH_SUFFIXES:
            self.objects.models.load(path)
        else:
            return False
        return True
