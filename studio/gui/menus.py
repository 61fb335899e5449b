"""Commands as Qt's actions, menus and toolbar."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar

from studio.gui import theme
from studio.gui.commands import Command, Menu
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import plain_tip, tool_button, without_mnemonics

TOOLBAR = (
    ("open", "save_as"),
    ("add_mesh", "add_photos", "set_camera"),
    ("undo", "redo"),
    ("previous_photo", "next_photo"),
    ("estimate", "propagate", "follow"),
    ("accept", "mark_complete", "mark_skipped", "next_worst"),
    ("export_dataset",),
)
CAPTIONS = {
    "add_mesh": "Add mesh",
    "add_photos": "Add photos",
    "set_camera": "Camera",
    "estimate": "Estimate",
    "propagate": "Propagate",
    "follow": "Follow",
    "accept": "Accept",
    "mark_complete": "Complete",
    "mark_skipped": "Skip",
    "next_worst": "Next worst",
    "export_dataset": "Export",
}


class Menus:
    def __init__(self, window: QMainWindow, workspace: Workspace, menus: Mapping[str, Menu]) -> None:
        self._workspace = workspace
        self._commands = [command for menu in menus.values() for command in menu if command]
        self.actions = {command.name: self._action(window, command) for command in self._commands}
        self._recent = QMenu("Open recent", window, toolTipsVisible=True, icon=theme.icon("history"))
        self._recent.aboutToShow.connect(self._list_recent)
        for title, commands in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            for command in commands:
                menu.addAction(self.actions[command.name]) if command else menu.addSeparator()
                if command and command.name == "open":
                    menu.addMenu(self._recent)
        window.addToolBar(self._toolbar())

    def refresh(self) -> None:
        for command in self._commands:
            action = self.actions[command.name]
            action.setEnabled(bool(command.enabled()))
            action.setChecked(bool(command.checked and command.checked()))
        project = self._workspace.session.project
        for verb, step in (("Undo", project.undoable), ("Redo", project.redoable)):
            self.actions[verb.lower()].setText(f"{verb} {without_mnemonics(step.title)}" if step else verb)
        self._recent.setEnabled(bool(self._workspace.settings.recent))

    def _action(self, window: QMainWindow, command: Command) -> QAction:
        action = QAction(theme.icon(command.icon), command.text, window)
        action.setIconText(CAPTIONS.get(command.name, command.text))
        action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
        action.setToolTip(f"{command.tip} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        action.setCheckable(command.checked is not None)
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, *_: object) -> None:
        with self._workspace.session.reporting():
            command.run()
        self._workspace.session.changed()

    def _toolbar(self) -> QToolBar:
        toolbar = QToolBar(movable=False, iconSize=QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        for group in TOOLBAR:
            if toolbar.actions():
                toolbar.addSeparator()
            for name in group:
                button = tool_button(self.actions[name])
                if name in CAPTIONS:
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                toolbar.addWidget(button)
        return toolbar

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._workspace.settings.recent_projects():
            action = self._recent.addAction(without_mnemonics(path.stem))
            action.setToolTip(plain_tip(str(path)))
            action.triggered.connect(partial(self._open, path))

    def _open(self, path: Path, *_: object) -> None:
        with self._workspace.session.reporting():
            self._workspace.open_project(path)
