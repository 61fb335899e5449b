"""The strips above and below the panels: the message on show, and the hint with the running job."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSizePolicy, QStatusBar, QWidget

from studio.gui import theme
from studio.gui.state.session import Session
from studio.gui.state.tasks import QuietJob
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Line, Text, column, frame, plain_tip, push_button, restyle, row, tool_button
from studio.runtime.worker import Job


def workspace_switch(actions: Iterable[QAction]) -> QFrame:
    buttons = [tool_button(action) for action in actions]
    for button in buttons:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    return frame("switch", row(*buttons, spacing=2, margins=(2, 2)))


class NoticeBar(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._action: QAction | None = None
        self.setProperty("role", "notice")
        self._sign = Text()
        self.message = Text(wrap=True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy = QPushButton()
        self._remedy.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._remedy.clicked.connect(self._mend)
        layout = row(
            self._sign, self.message, self._remedy, tool_button(actions["dismiss"]), margins=(12, 6), spacing=10
        )
        layout.setStretchFactor(self.message, 1)
        self.setLayout(column(layout))

    def refresh(self, actions: Mapping[str, QAction]) -> None:
        """A remedy is offered if it is among the `actions` of the workspace on show."""
        notice = self._session.notice
        self._action = actions.get(notice.remedy) if notice and notice.remedy else None
        self.setVisible(notice is not None)
        if notice:
            sign = theme.badge("check-circle", theme.GOOD) if notice.good else theme.badge("alert", theme.WARNING)
            self._sign.setPixmap(sign.pixmap(18, 18))
            restyle(self, "good", notice.good)
            self.message.setText(notice.text)
            self._remedy.setText(self._action.text() if self._action else "")
            self._remedy.setVisible(self._action is not None)

    def _mend(self) -> None:
        if self._action:
            self._action.trigger()


class JobStrip(QWidget):
    """A job's stage, its progress and the button that stops it. Hidden while there is no job."""

    def __init__(self, stop: QAction, text: str) -> None:
        super().__init__()
        self.stage, self._progress = Line(role="muted", right=True), QProgressBar(textVisible=False)
        self._progress.setFixedWidth(120)
        self.button = push_button(stop, text, "link")
        self.setLayout(row(self.stage, self._progress, self.button, spacing=12))

    def show_job(self, job: Job[Any] | None) -> None:
        self.setVisible(job is not None)
        if job:
            self.stage.setText(job.stage or "Starting")
            # A busy animation would take processor time from the job, on computers with no GPU.
            self._progress.setValue(round((job.fraction or 0) * 100))


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self.hint, self._saved = Line(), Text(role="muted")
        self.job, self.task = JobStrip(actions["cancel"], "Cancel"), JobStrip(actions["stop_task"], "Stop")
        layout = row(self.hint, self.job, self.task, self._saved, spacing=12, margins=(10, 0))
        for widget, share in ((self.hint, 5), (self.job, 3), (self.task, 4)):
            layout.setStretchFactor(widget, share)
        content = QWidget()
        content.setFixedHeight(24)
        content.setLayout(layout)
        self.addPermanentWidget(content, 1)

    def refresh(self, hint: str) -> None:
        workspace, session = self._workspace, self._workspace.session
        self.hint.setText(hint)
        self._saved.setText("Saved, not yet named" if session.unnamed else "Saved")
        self._saved.setToolTip(plain_tip(f"Every edit is saved at once, in\n{session.project.path}"))
        self.job.show_job(next((job for job in workspace.worker.jobs if not isinstance(job, QuietJob)), None))
        self.task.show_job(workspace.tasks.running)
