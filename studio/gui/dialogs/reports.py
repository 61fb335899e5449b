"""Text to copy into a bug report: the error log, and the check of this computer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from studio.gui.dialogs.table import close_button
from studio.gui.state.session import Session
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Text, column, dialog_button, row
from studio.operations.doctor import doctor
from studio.runtime import faults


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setObjectName(title)
        self.setWindowTitle(title)
        self.caption, self.text = Text(wrap=True), QPlainTextEdit(readOnly=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f'font-family: "{family}";')
        self.copy = dialog_button("Copy", lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        buttons = row(self.copy, STRETCH, close_button(self))
        self.setLayout(column(self.caption, self.text, buttons, spacing=12, margins=(22, 18)))
        self.resize(980, 520)


def show_log(parent: QWidget, session: Session) -> None:
    caption = f"Copy this into a bug report. It may name your files. Earlier errors are in {faults.log_path()}"
    _show(parent, "Error log", caption, faults.headed("\n" + "\n".join(reversed(session.log))))


def check_computer(parent: QWidget, workspace: Workspace) -> None:
    workspace.tasks.start(doctor, lambda found: _show(parent, "This computer", found.verdict, found.table))


def _show(parent: QWidget, title: str, caption: str, text: str) -> None:
    """There is one dialog for each title."""
    dialog = parent.findChild(ReportDialog, title) or ReportDialog(parent, title)
    dialog.caption.setText(caption)
    dialog.text.setPlainText(text)
    dialog.show()
    dialog.raise_()
