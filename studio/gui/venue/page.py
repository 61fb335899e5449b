"""The Venue workspace: its panels and their layout."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.coverage.layout import PlacedCamera
from studio.formats.suffixes import CAMERA_LIST_SUFFIXES, CLOUD_SUFFIXES
from studio.gui.page import Page
from studio.gui.venue.asking import Asking
from studio.gui.venue.commands import TOOLBAR, VenueCommands
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.scheme import HOMES
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.views.display_bar import DisplayBar
from studio.gui.venue.views.fields import HeightSlider
from studio.gui.venue.views.histogram import Histogram
from studio.gui.venue.views.inspector import Inspector
from studio.gui.venue.views.landmarks import LandmarkList
from studio.gui.venue.views.lists import ItemList, LayoutChooser, SpotList
from studio.gui.venue.views.plan_view import PlanView
from studio.gui.venue.views.probe import ProbePanel
from studio.gui.venue.views.results import Results
from studio.gui.venue.views.scene_view import SceneView
from studio.gui.views.fields import Typed
from studio.gui.views.welcome import Greeting, Welcome
from studio.gui.widgets import (
    ACROSS,
    DOWN,
    STRETCH,
    column,
    frame,
    header,
    placeholder,
    push_button,
    row,
    splitter,
    tool_button,
)
from studio.gui.window import Window
from studio.project.project import PROJECT_SUFFIX

GREETING = Greeting(
    "cctv",
    "Venue",
    "See what cameras cover, and where they should go.",
    ("Open a scan, a mesh or a floor plan.", "Place cameras, or have them suggested.", "Hand over the report."),
    {"open_venue": "Open venue…", "blank_venue": "Draw on blank paper…"},
)


class VenuePage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        desk = self.desk = Desk(self.workspace)
        self.asking = Asking(window, desk)
        self.enlarged = ""
        """The name of the view that has the room of both, if one has."""
        self.set_menus(VenueCommands(self).menus(), TOOLBAR)
        actions, edit = self.menus.actions, self.menus.actions["edit"]
        self.layouts = LayoutChooser(desk, actions)
        empty, buttons = "Press C and click in the plan, or have cameras suggested.", ("new_camera", "by_photo")
        self.cameras = ItemList(desk, "Cameras", empty, [PlacedCamera], [actions[name] for name in buttons], edit)
        self.landmarks = LandmarkList(desk, actions)
        empty = "Walls, obstacles and zones that you draw are listed here."
        kinds = list(HOMES.keys() - {PlacedCamera, Standing})
        self.drawn = ItemList(desk, "Zones and shapes", empty, kinds, [actions["settings"]], edit)
        self.welcome, self.bar = Welcome(self.workspace, actions, GREETING), DisplayBar(desk, actions)
        self.plan, self.scene = PlanView(desk), SceneView(desk)
        self.cut = HeightSlider("The height at which the venue is cut open", lambda cut: desk.covering.show(cut=cut))
        self.histogram, self.spots, self.probe = Histogram(desk), SpotList(desk, actions["next_spot"]), ProbePanel(desk)
        self.results, self.inspector = Results(desk, actions), Inspector(desk, actions)
        self._middle = QStackedWidget()
        self._lay_out()

    @property
    def hint(self) -> str:
        return self.desk.hint

    def refresh(self) -> None:
        covering = self.desk.covering
        self.desk.update()
        self._middle.setCurrentIndex(1 + covering.missing if self.desk.scheme.record else 0)
        for name, panel in self._panels.items():
            panel.setVisible(self.enlarged in ("", name) or (covering.looking and name == "3D"))
        self.cut.show_height(covering.cut, 0, covering.tallest + 0.1)
        views = self.layouts, self.cameras, self.landmarks, self.drawn, self.welcome, self.bar, self.plan, self.scene
        for view in (*views, self.histogram, self.spots, self.probe, self.results, self.inspector):
            view.refresh()

    def enlarge(self, name: str) -> None:
        self.enlarged = "" if name == self.enlarged else name

    def open_sample(self) -> None:
        self.desk.open_sample()

    def open_files(self, paths: Sequence[Path]) -> None:
        """A table may hold points or cameras. It is taken for cameras if there is a venue for them."""
        super().open_files([path for path in paths if path.suffix.lower() == PROJECT_SUFFIX])
        others = [path for path in paths if path.suffix.lower() != PROJECT_SUFFIX]
        lists = [path for path in others if path.suffix.lower() in CAMERA_LIST_SUFFIXES]
        venues = [path for path in others if path not in lists]
        if not (venues or self.desk.scheme.record):
            venues = [path for path in lists if path.suffix.lower() in CLOUD_SUFFIXES][:1]
        if venues:
            self.asking.open_venue(venues[0], next((path for path in lists if path not in venues), None))
        for path in () if venues else lists:
            self.desk.import_cameras(path)

    def abandon(self) -> None:
        for field in self.findChildren(Typed):
            field.setModified(False)
        self.plan.setFocus()
        self.desk.sketching.abandon()

    def _lay_out(self) -> None:
        actions = self.menus.actions

        def buttons(*names: str) -> list[QWidget]:
            return [tool_button(actions[name]) for name in names]

        strips = (
            header("Plan", STRETCH, *buttons("only_plan", "zoom_all")),
            header("3D", *buttons("look", "ceiling"), self.cut, STRETCH, *buttons("only_3d", "reset_3d"), spacing=4),
        )
        plan, scene = (frame("", column(strips[n], view, spacing=0)) for n, view in ((0, self.plan), (1, self.scene)))
        self._panels = {"plan": plan, "3D": scene}
        views = column(self.bar, frame("rule"), spacing=0)
        views.addWidget(splitter(ACROSS, (plan, 440, 1), (scene, 440, 1)), stretch=1)
        find = row(STRETCH, push_button(actions["find_venue"], "Find the file…", "primary"), STRETCH)
        missing = placeholder("The venue's file has moved or is gone. Its cameras, zones and shapes are safe.")
        for page in (self.welcome, frame("", views), frame("canvas", column(STRETCH, missing, find, STRETCH))):
            self._middle.addWidget(page)
        cameras = frame("", column(self.layouts, self.cameras, spacing=2))
        lists = splitter(DOWN, (cameras, 315, 1), (self.landmarks, 155, 0), (self.drawn, 195, 0))
        below = splitter(ACROSS, (self.histogram, 350, 1), (self.spots, 220, 1), (self.probe, 310, 1))
        middle = splitter(DOWN, (self._middle, 470, 1), (below, 195, 0))
        right = splitter(DOWN, (self.results, 470, 1), (self.inspector, 195, 0))
        self.setLayout(column(splitter(ACROSS, (lists, 205, 0), (middle, 880, 1), (right, 280, 0))))
