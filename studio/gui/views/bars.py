"""The strips above and below the panels: the message on show, and the hint with the running job."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSizePolicy, QStatusBar, QWidget

from studio.gui import theme
from studio.gui.state.session import Session
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import Line, Text, column, plain_tip, push_button, row, tool_button


class NoticeBar(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.setProperty("role", "notice")
        sign = Text()
        sign.setPixmap(theme.icon("alert", theme.WARNING).pixmap(18, 18))
        self.message = Text(wrap=True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy = QPushButton()
        self._remedy.clicked.connect(self._mend)
        layout = row(sign, self.message, self._remedy, tool_button(actions["dismiss"]), margins=(12, 6), spacing=10)
        layout.setStretchFactor(self.message, 1)
        self.setLayout(column(layout))

    def refresh(self) -> None:
        notice = self._session.notice
        self.setVisible(notice is not None)
        if notice:
            self.message.setText(notice.text)
            self._remedy.setText(self._actions[notice.remedy].text() if notice.remedy else "")
            self._remedy.setVisible(notice.remedy is not None)

    def _mend(self) -> None:
        if self._session.notice and self._session.notice.remedy:
            self._actions[self._session.notice.remedy].trigger()


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, cancel: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self.hint, self.stage, self._saved = Line(), Line(role="muted"), Text(role="muted")
        self.stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.cancel_button = push_button(cancel, "Cancel", "link")
        layout = row(self.hint, self.stage, self.progress, self.cancel_button, self._saved, spacing=12, margins=(10, 0))
        layout.setStretchFactor(self.hint, 2)
        content = QWidget()
        content.setFixedHeight(24)
        content.setLayout(layout)
        self.addPermanentWidget(content, 1)

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        self.hint.setText(workspace.hint)
        self._saved.setText("Saved, not yet named" if session.unnamed else "Saved")
        self._saved.setToolTip(plain_tip(f"Every edit is saved at once, in\n{session.project.path}"))
        for widget in (self.stage, self.progress, self.cancel_button):
            widget.setVisible(bool(workspace.worker.jobs))
        for job in workspace.worker.jobs[:1]:
            self.stage.setText(job.stage or "Starting")
            # A busy animation would take processor time from the job, on computers with no GPU.
            self.progress.setValue(round((job.fraction or 0) * 100))
