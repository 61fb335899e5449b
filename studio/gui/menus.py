"""Commands as Qt's actions, menus and toolbar."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar

from studio.gui import theme
from studio.gui.command import Command, Menu, Toolbar
from studio.gui.state.session import Session
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import plain_tip, tool_button, without_mnemonics

HELP: Menu = ["keys", "doctor", "error_log", "details", "copy_details", "dismiss"]


class Actions:
    def __init__(self, window: QMainWindow, session: Session, commands: Iterable[Command]) -> None:
        self._session, self._commands = session, list(commands)
        self.by_name = {command.name: self._action(window, command) for command in self._commands}

    def refresh(self) -> None:
        for command in self._commands:
            action = self.by_name[command.name]
            action.setEnabled(bool(command.enabled()))
            action.setChecked(bool(command.checked and command.checked()))

    def _action(self, window: QMainWindow, command: Command) -> QAction:
        action = QAction(theme.icon(command.icon), command.text, window)
        action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
        action.setToolTip(f"{command.tip} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        action.setCheckable(command.checked is not None)
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, *_: object) -> None:
        with self._session.reporting():
            command.run()
        self._session.changed()


class Menus:
    """One workspace's. Their keys are live only between `present` and `withdraw`."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, shared: Actions, menus: Mapping[str, Menu], toolbar: Toolbar
    ) -> None:
        self._window, self._workspace = window, workspace
        entries = [entry for menu in menus.values() for entry in menu]
        self._sets = shared, Actions(window, workspace.session, (each for each in entries if isinstance(each, Command)))
        known = shared.by_name | self._sets[1].by_name
        self.actions: dict[str, QAction] = {}
        self._recent = QMenu("Open recent", window, toolTipsVisible=True, icon=theme.icon("history"))
        self._recent.aboutToShow.connect(self._list_recent)
        self._menus: list[QMenu] = []
        for title, entries in {**menus, "&Help": HELP}.items():
            self._menus.append(menu := QMenu(title, window, toolTipsVisible=True))
            for name in (entry.name if isinstance(entry, Command) else entry for entry in entries):
                menu.addAction(self.actions.setdefault(name, known[name])) if name else menu.addSeparator()
                if name == "open":
                    menu.addMenu(self._recent)
        self._toolbar = self._toolbar_of(toolbar)
        window.addToolBar(self._toolbar)

    def present(self) -> None:
        for menu in self._menus:
            self._window.menuBar().addMenu(menu)
        self._toolbar.show()

    def withdraw(self) -> None:
        for menu in self._menus:
            self._window.menuBar().removeAction(menu.menuAction())
        self._toolbar.hide()

    def refresh(self) -> None:
        for actions in self._sets:
            actions.refresh()
        project = self._workspace.session.project
        for verb, step in (("Undo", project.undoable), ("Redo", project.redoable)):
            self.actions[verb.lower()].setText(f"{verb} {without_mnemonics(step.title)}" if step else verb)
        self._recent.setEnabled(bool(self._workspace.settings.recent))

    def _toolbar_of(self, groups: Toolbar) -> QToolBar:
        toolbar = QToolBar(movable=False, iconSize=QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        for group in groups:
            if toolbar.actions():
                toolbar.addSeparator()
            for name, _, caption in (entry.partition(":") for entry in group):
                button = tool_button(self.actions[name])
                if caption:
                    self.actions[name].setIconText(caption)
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
