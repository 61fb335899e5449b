"""The window: lays out the panels, and redraws them when the state changes."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QTabWidget

from studio.gui.commands import Commands
from studio.gui.correction_commands import correction_menu
from studio.gui.dataset_commands import DatasetCommands
from studio.gui.dialogs.about import show_keys
from studio.gui.dialogs.camera import CameraDialog
from studio.gui.dialogs.conflicts import ConflictsDialog
from studio.gui.dialogs.unit import UnitDialog
from studio.gui.dialogs.video import VideoDialog
from studio.gui.menus import Menus
from studio.gui.state.workspace import Workspace
from studio.gui.views.bars import NoticeBar, StatusBar
from studio.gui.views.inspector import Inspector
from studio.gui.views.lists import ObjectList
from studio.gui.views.photo_list import PhotoList
from studio.gui.views.photo_panel import PhotoPanel
from studio.gui.views.photo_view import PhotoView
from studio.gui.views.plots import ConvergencePanel, TrainingPanel
from studio.gui.views.review import QueuePanel, ViewpointPanel
from studio.gui.views.scene_panel import ScenePanel
from studio.gui.widgets import column, frame, splitter

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
CLICK_PATIENCE_MS = 70
LARGEST_AT_START = QSize(1680, 1000)


class Window(QMainWindow):
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.frame_timer = QTimer(self, singleShot=True, interval=0)
        """Active while a repaint is due."""
        self.frame_timer.timeout.connect(self._paint_frame)
        self.question: QDialog | None = None
        """The dialog that is waiting for an answer."""
        self._closed = False
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self.refresh)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        workspace = self.workspace = Workspace(self._posted.emit, self._redraw.start, self.ask_for_camera)
        self.conflicts = ConflictsDialog(self, workspace)
        dataset = DatasetCommands(workspace, self, self._ask, self.conflicts.present)
        menus = Commands(workspace, self, self).menus()
        menus |= {"&Correct": correction_menu(workspace), "&Dataset": dataset.menu()}
        self.menus = Menus(self, workspace, menus)
        actions = self.menus.actions
        self.photos = PhotoList(workspace, [actions["add_photos"]])
        self.objects = ObjectList(workspace, [actions["symmetries"], actions["add_copy"], actions["add_mesh"]])
        self.photo_view = PhotoView(workspace)
        self.photo_panel = PhotoPanel(workspace, self.photo_view, actions)
        self.scene_panel = ScenePanel(workspace, actions["reset_3d"])
        self.convergence = ConvergencePanel(workspace)
        self.training = TrainingPanel(workspace, actions["train"])
        self.queue = QueuePanel(workspace, [actions["next_worst"]])
        self.viewpoints = ViewpointPanel(workspace)
        self._tabs = QTabWidget(tabPosition=QTabWidget.TabPosition.West)
        self.inspector = Inspector(workspace, actions)
        self.notice = NoticeBar(workspace.session, actions)
        self.status = StatusBar(workspace, actions)
        self._lay_out()
        self.setAcceptDrops(True)
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.applicationStateChanged.connect(self._returned_to)
        self.photo_view.setFocus()
        self.refresh()

    def refresh(self) -> None:
        if self._closed:
            return
        workspace = self.workspace
        workspace.update()
        self.setWindowTitle(f"{workspace.session.project.path.stem} – Pose Studio")
        self._tabs.setCurrentIndex(workspace.reviewing.panel_shown)
        for view in (
            self.menus,
            self.photos,
            self.objects,
            self.photo_panel,
            self.scene_panel,
            self.convergence,
            self.training,
            self.queue,
            self.viewpoints,
            self.inspector,
            self.conflicts,
            self.notice,
            self.status,
        ):
            view.refresh()
        if self.frame_timer.isActive():
            self._schedule_frame()
        if workspace.importing.unit_questions and not self.question:
            dialog = UnitDialog(self, workspace.importing.unit_questions[0])
            dialog.finished.connect(lambda: workspace.importing.answer_unit(dialog.unit))
            self._ask(dialog)
        if workspace.importing.video_questions and not self.question:
            frames = VideoDialog(self, workspace.importing.video_questions[0][0])
            frames.finished.connect(lambda: workspace.importing.answer_video(frames.every))
            self._ask(frames)

    def ask_for_camera(self) -> None:
        if self.workspace.session.photo and not self.question:
            self._ask(CameraDialog(self, self.workspace, self.workspace.session.photo))

    def zoom_to_photo(self) -> None:
        self.photo_view.show_all()

    def zoom_to_object(self) -> None:
        self.photo_view.show_object()

    def reset_3d_view(self) -> None:
        if self.scene_panel.view:
            self.scene_panel.view.frame()

    def show_keys(self) -> None:
        show_keys(self, self.menus.actions.values())

    def filter_by_name(self) -> None:
        self.photos.edit_name()

    def cancel(self) -> None:
        # While a field has the focus, the one-letter keys would type into it.
        self.photo_view.setFocus()
        self.workspace.cancel()

    def event(self, event: QEvent) -> bool:
        # Each plot that changes asks for a repaint at once, and every repaint composes the whole window with OpenGL.
        if event.type() == QEvent.Type.UpdateRequest:
            self._schedule_frame()
            return True
        return super().event(event)

    def _paint_frame(self) -> None:
        QMainWindow.event(self, QEvent(QEvent.Type.UpdateRequest))
        if not self._closed:
            self.workspace.loading.painted()

    def _schedule_frame(self) -> None:
        # A repaint just after a click would take the cores from the segmenter, and be out of date at once.
        delay = CLICK_PATIENCE_MS if self.workspace.labelling.awaits_click else 0
        if not self.frame_timer.isActive() or delay < self.frame_timer.remainingTime():
            self.frame_timer.start(delay)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.photo_view.magnify(
            event.key() == Qt.Key.Key_Shift and event.modifiers() == Qt.KeyboardModifier.ShiftModifier
        )

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self.photo_view.magnify(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        with self.workspace.session.reporting():
            self.workspace.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed:
            self._closed = True
            self.hide()
            self.workspace.close()

    def _lay_out(self) -> None:
        lists = splitter(DOWN, (self.photos, 440, 1), (self.objects, 230, 0))
        views = splitter(ACROSS, (self.photo_panel, 540, 3), (self.scene_panel, 350, 2))
        plots = splitter(ACROSS, (self.convergence, 350, 2), (self.training, 540, 3))
        self._tabs.addTab(plots, "Plots")
        self._tabs.addTab(splitter(ACROSS, (self.queue, 430, 1), (self.viewpoints, 430, 1)), "Review")
        self._tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tabs.tabBarClicked.connect(lambda index: self.workspace.reviewing.show_panel(index == 1))
        middle = splitter(DOWN, (views, 495, 1), (self._tabs, 175, 0))
        panels = splitter(ACROSS, (lists, 226, 0), (middle, 854, 1), (self.inspector, 284, 0))
        layout = column(self.notice, panels, spacing=0)
        layout.setStretchFactor(panels, 1)
        self.setCentralWidget(frame("", layout))
        self.setStatusBar(self.status)
        self.resize(self.screen().availableSize().boundedTo(LARGEST_AT_START))

    def _returned_to(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self.workspace.check_files()

    def _ask(self, dialog: QDialog) -> None:
        self.question = dialog
        dialog.finished.connect(self._answered)
        dialog.open()

    def _answered(self) -> None:
        if self.question:
            self.question.deleteLater()
        self.question = None
        self._redraw.start()

    def _call(self, function: Callable[[], None]) -> None:
        if not self._closed:
            with self.workspace.session.reporting():
                function()
