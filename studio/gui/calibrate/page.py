"""The Calibrate workspace: its panels and their layout."""

from collections.abc import Sequence
from pathlib import Path

from studio.gui.calibrate.commands import POINT_SUFFIXES, TOOLBAR, CalibrateCommands
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.views.cost_plot import CostPlot
from studio.gui.calibrate.views.dialogs import ImportDialog
from studio.gui.calibrate.views.lens_panel import LensPanel
from studio.gui.calibrate.views.lists import EvidenceList, PhotoTicks
from studio.gui.calibrate.views.photo_view import EvidenceView
from studio.gui.calibrate.views.point_table import PointTable
from studio.gui.calibrate.views.results import Results
from studio.gui.calibrate.views.scene_panel import ScenePanel
from studio.gui.page import Page
from studio.gui.views.welcome import Greeting, Welcome
from studio.gui.widgets import ACROSS, DOWN, STRETCH, column, frame, header, placeholder, splitter, stacked, tool_button
from studio.gui.window import Window

GREETING = Greeting(
    "camera-iris",
    "Calibrate",
    "Measure a camera, with honest error bars.",
    ("Add one photo, or several from one camera.", "Say what is in it: a board, a box, a mesh or points.", "Press F5."),
    {"add_photos": "Add photos…", "print_board": "Print board…"},
)


class CalibratePage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        bench = self.bench = Bench(self.workspace)
        self.set_menus(CalibrateCommands(self).menus(), TOOLBAR)
        actions = self.menus.actions
        self.photos, self.evidence, self.lens = (
            PhotoTicks(bench, actions),
            EvidenceList(bench, actions),
            LensPanel(bench),
        )
        self.welcome, self.photo_view = Welcome(self.workspace, actions, GREETING), EvidenceView(bench)
        self.scene_panel = ScenePanel(bench, actions["reset_3d"])
        self.plot, self.points = CostPlot(bench), PointTable(bench, actions, self.photo_view)
        self.results = Results(bench, actions)
        self._pictures = stacked(self.welcome, self.photo_view, placeholder("This photo cannot be read."))
        self._lay_out()

    @property
    def hint(self) -> str:
        return self.bench.hint

    def refresh(self) -> None:
        self.bench.update()
        self._pictures.setCurrentIndex(1 + self.workspace.loading.picture_failed if self.bench.session.photo else 0)
        views = self.photos, self.evidence, self.lens, self.welcome, self.photo_view, self.scene_panel, self.plot
        for view in (*views, self.points, self.results):
            view.refresh()

    def open_sample(self) -> None:
        self.bench.open_sample()

    def open_files(self, paths: Sequence[Path]) -> None:
        tables = [path for path in paths if path.suffix.lower() in POINT_SUFFIXES]
        super().open_files([path for path in paths if path not in tables])
        if tables:
            self.import_points(tables[0])

    def import_points(self, path: Path) -> None:
        self.shell.ask(ImportDialog(self.shell, self.bench, path))

    def abandon(self) -> None:
        # Not the photo's view: while that is hidden, Qt passes the focus on to the lens's field.
        self._pictures.setFocus()
        self.bench.marking.abandon()

    def magnify(self, on: bool) -> None:
        self.photo_view.magnify(on)

    def _lay_out(self) -> None:
        layers = [tool_button(self.menus.actions[name]) for name in ("residuals", "outline", "grid", "error_map")]
        box, undistorted, whole = (tool_button(self.menus.actions[name]) for name in ("box", "undistorted", "zoom_all"))
        strip = header("Photo", box, frame("divider"), *layers, frame("divider"), undistorted, STRETCH, whole)
        photo = frame("", column(strip, self._pictures, spacing=0))
        lists = splitter(DOWN, (self.photos, 370, 1), (self.evidence, 170, 0), (self.lens, 130, 0))
        views = splitter(ACROSS, (photo, 530, 3), (self.scene_panel, 280, 2))
        below = splitter(ACROSS, (self.plot, 310, 2), (self.points, 500, 3))
        middle = splitter(DOWN, (views, 475, 1), (below, 195, 0))
        self.setLayout(column(splitter(ACROSS, (lists, 232, 0), (middle, 810, 1), (self.results, 322, 0))))
