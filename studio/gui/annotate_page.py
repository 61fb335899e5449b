"""The Annotate workspace: its panels and their layout."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from studio.gui.commands import Commands
from studio.gui.correction_commands import correction_menu
from studio.gui.dataset_commands import DatasetCommands
from studio.gui.dialogs.camera import CameraDialog
from studio.gui.dialogs.conflicts import ConflictsDialog
from studio.gui.page import Page
from studio.gui.views.inspector import Inspector
from studio.gui.views.object_list import ObjectList
from studio.gui.views.photo_list import PhotoList
from studio.gui.views.photo_panel import PhotoPanel
from studio.gui.views.photo_view import PhotoView
from studio.gui.views.plots import ConvergencePanel, DetectorPanel, TrainingPanel
from studio.gui.views.review import QueuePanel, ViewpointPanel
from studio.gui.views.scene_panel import ScenePanel
from studio.gui.widgets import ACROSS, DOWN, column, splitter, stacked

if TYPE_CHECKING:
    from studio.gui.window import Window

TOOLBAR = (
    ("open", "save_as"),
    ("add_mesh:Add mesh", "add_photos:Add photos", "set_camera"),
    ("undo", "redo"),
    ("previous_photo", "next_photo"),
    ("estimate:Estimate", "find_here:Find all", "propagate:Propagate", "follow:Follow"),
    ("accept:Accept", "mark_complete:Complete", "mark_skipped", "next_worst:Next worst"),
    ("export_dataset:Export",),
)


class AnnotatePage(Page):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        workspace = self.workspace
        self.conflicts = ConflictsDialog(window, workspace)
        dataset = DatasetCommands(workspace, window, window.ask, self.conflicts.present)
        menus = Commands(workspace, window, self).menus()
        self.set_menus(menus | {"&Correct": correction_menu(workspace), "&Dataset": dataset.menu()}, TOOLBAR)
        actions = self.menus.actions
        self.photos = PhotoList(workspace, [actions["add_photos"]])
        self.objects = ObjectList(
            workspace, [actions["parts"], actions["symmetries"], actions["add_copy"], actions["add_mesh"]]
        )
        self.photo_view = PhotoView(workspace)
        self.photo_panel = PhotoPanel(workspace, self.photo_view, actions)
        self.scene_panel = ScenePanel(workspace, actions["reset_3d"])
        self.convergence = ConvergencePanel(workspace)
        self.training = TrainingPanel(workspace, actions["train"])
        self.detector = DetectorPanel(workspace)
        self._trainings = stacked(self.training, self.detector)
        self.queue = QueuePanel(workspace, [actions["next_worst"]])
        self.viewpoints = ViewpointPanel(workspace)
        self._tabs = QTabWidget(tabPosition=QTabWidget.TabPosition.West)
        self.inspector = Inspector(workspace, actions)
        self._lay_out()

    @property
    def hint(self) -> str:
        return self.workspace.hint

    def refresh(self) -> None:
        self._tabs.setCurrentIndex(self.workspace.reviewing.panel_shown)
        self._trainings.setCurrentIndex(self.workspace.detecting.training is not None)
        for view in (
            self.photos,
            self.objects,
            self.photo_panel,
            self.scene_panel,
            self.convergence,
            self.training,
            self.detector,
            self.queue,
            self.viewpoints,
            self.inspector,
            self.conflicts,
        ):
            view.refresh()

    def open_sample(self) -> None:
        self.workspace.open_sample()

    def abandon(self) -> None:
        self.photo_view.setFocus()
        self.workspace.drawing.abandon()

    def magnify(self, on: bool) -> None:
        self.photo_view.magnify(on)

    def ask_for_camera(self) -> None:
        if photo := self.workspace.session.photo:
            self.shell.ask(CameraDialog(self.shell, self.workspace, photo, lambda: self.shell.show_page("Calibrate")))

    def zoom_to_photo(self) -> None:
        self.photo_view.show_all()

    def zoom_to_object(self) -> None:
        self.photo_view.show_object()

    def reset_3d_view(self) -> None:
        if self.scene_panel.view:
            self.scene_panel.view.frame()

    def filter_by_name(self) -> None:
        self.photos.edit_name()

    def _lay_out(self) -> None:
        lists = splitter(DOWN, (self.photos, 440, 1), (self.objects, 230, 0))
        views = splitter(ACROSS, (self.photo_panel, 540, 3), (self.scene_panel, 350, 2))
        plots = splitter(ACROSS, (self.convergence, 350, 2), (self._trainings, 540, 3))
        self._tabs.addTab(plots, "Plots")
        self._tabs.addTab(splitter(ACROSS, (self.queue, 430, 1), (self.viewpoints, 430, 1)), "Review")
        self._tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tabs.tabBarClicked.connect(lambda index: self.workspace.reviewing.show_panel(index == 1))
        middle = splitter(DOWN, (views, 495, 1), (self._tabs, 175, 0))
        panels = splitter(ACROSS, (lists, 226, 0), (middle, 854, 1), (self.inspector, 284, 0))
        self.setLayout(column(panels))
