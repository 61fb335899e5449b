"""The window: holds the workspaces' pages, and redraws the one on show when the state changes."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget

from studio.gui.annotate_page import AnnotatePage
from studio.gui.dialogs.unit import UnitDialog
from studio.gui.dialogs.video import VideoDialog
from studio.gui.menus import Actions
from studio.gui.page import PAGES, Page
from studio.gui.shared_commands import shared_commands
from studio.gui.state.workspace import Workspace
from studio.gui.views.bars import NoticeBar, StatusBar, workspace_switch
from studio.gui.widgets import STRETCH, column, frame, row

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
        workspace = self.workspace = Workspace(self._posted.emit, self._redraw.start)
        self.shared = Actions(self, workspace.session, shared_commands(self))
        self.notice = NoticeBar(workspace.session, self.shared.by_name)
        self.status = StatusBar(workspace, self.shared.by_name)
        self.annotate, self.page_name = AnnotatePage(self), next(iter(PAGES))
        self._pages: dict[str, Page] = {self.page_name: self.annotate}
        self._stack = QStackedWidget()
        self._lay_out()
        self.setAcceptDrops(True)
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.applicationStateChanged.connect(self._returned_to)
        self.show_page(self.page_name)

    @property
    def page(self) -> Page:
        """The workspace on show."""
        return self._pages[self.page_name]

    def show_page(self, name: str) -> None:
        if name not in self._pages:
            self._pages[name] = pkgutil.resolve_name(PAGES[name])(self)
        self.page.abandon()
        self.page.menus.withdraw()
        self.page_name = name
        if self._stack.indexOf(self.page) < 0:
            self._stack.addWidget(self.page)
        self._stack.setCurrentWidget(self.page)
        self.page.menus.present()
        self.refresh()
        self.page.abandon()

    def refresh(self) -> None:
        if self._closed:
            return
        workspace, page = self.workspace, self.page
        # A part that fails must not keep the others, least of all the notice of it, from being shown.
        for part in (workspace.update, page.refresh, page.menus.refresh, lambda: self.status.refresh(page.hint)):
            try:
                part()
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)
        self.setWindowTitle(f"{workspace.session.project.path.stem} – Pose Studio")
        self.notice.refresh(page.menus.actions)
        if self.frame_timer.isActive():
            self._schedule_frame()
        if workspace.importing.unit_questions and not self.question:
            dialog = UnitDialog(self, workspace.importing.unit_questions[0], workspace.importing.likely_unit)
            dialog.finished.connect(lambda: workspace.importing.answer_unit(dialog.unit))
            self.ask(dialog)
        if workspace.importing.video_questions and not self.question:
            frames = VideoDialog(self, workspace.importing.video_questions[0][0])
            frames.finished.connect(lambda: workspace.importing.answer_video(frames.every))
            self.ask(frames)

    def ask(self, dialog: QDialog) -> None:
        self.question = dialog
        dialog.finished.connect(self._answered)
        dialog.open()

    def cancel(self) -> None:
        self.page.abandon()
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
        self.page.magnify(event.key() == Qt.Key.Key_Shift and event.modifiers() == Qt.KeyboardModifier.ShiftModifier)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self.page.magnify(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        with self.workspace.session.reporting():
            self.page.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed:
            self._closed = True
            self.hide()
            for page in self._pages.values():
                page.finish()
            self.workspace.close()

    def _lay_out(self) -> None:
        layout = column(self.notice, self._stack, spacing=0)
        layout.setStretchFactor(self._stack, 1)
        self.setCentralWidget(frame("", layout))
        self.setStatusBar(self.status)
        switch = workspace_switch(self.shared.by_name[name] for name in PAGES)
        if self.menuBar().isNativeMenuBar():
            layout.insertLayout(0, row(STRETCH, switch, STRETCH, margins=(0, 3)))
        else:
            self._corner = frame("", row(switch, margins=(6, 2)))
            self.menuBar().setCornerWidget(self._corner)
        self.resize(self.screen().availableSize().boundedTo(LARGEST_AT_START))

    def _returned_to(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self.workspace.check_files()

    def _answered(self) -> None:
        if self.question:
            self.question.deleteLater()
        self.question = None
        self._redraw.start()

    def _call(self, function: Callable[[], None]) -> None:
        if not self._closed:
            with self.workspace.session.reporting():
                function()
