"""What a workspace shows while there is no photo."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton

from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Text, column, plain_tip, push_button, row, without_mnemonics

RECENT_SHOWN = 4


class Greeting(NamedTuple):
    icon: str
    title: str
    purpose: str
    steps: tuple[str, ...]
    buttons: Mapping[str, str]
    """The text of each, by its command's name."""


class Welcome(QFrame):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction], greeting: Greeting) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Remembered()
        self.setProperty("role", "canvas")
        logo = Text()
        logo.setPixmap(theme.icon(greeting.icon, theme.ACCENT).pixmap(46, 46))
        title = column(Text(greeting.title, "title"), Text(greeting.purpose, "muted"), spacing=2)
        self.sample_button = push_button(actions["open_sample"], "Open sample", "primary")
        adding = [push_button(actions[name], text) for name, text in greeting.buttons.items()]
        self._recent_heading = Text("RECENT", "heading")
        self.recent = [QPushButton() for _ in range(RECENT_SHOWN)]
        self._paths: list[Path] = []
        for index, button in enumerate(self.recent):
            button.setProperty("role", "link")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(partial(self._open, index))
        content = column(
            STRETCH,
            row(logo, title, STRETCH, spacing=12),
            column(*(Text(f"{number}.  {step}") for number, step in enumerate(greeting.steps, 1)), spacing=7),
            row(self.sample_button, *adding),
            column(self._recent_heading, *self.recent, spacing=2),
            STRETCH,
            spacing=22,
        )
        layout = row(STRETCH, content, STRETCH)
        self.setLayout(layout)

    def refresh(self) -> None:
        current = self._workspace.session.project.path
        if self._shown.changed("recent", current, *self._workspace.settings.recent):
            self._paths = [path for path in self._workspace.settings.recent_projects() if path != current]
            self._recent_heading.setVisible(bool(self._paths))
            for index, button in enumerate(self.recent):
                button.setVisible(index < len(self._paths))
            for button, path in zip(self.recent, self._paths, strict=False):
                name = button.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideMiddle, 300)
                button.setText(without_mnemonics(name))
                button.setToolTip(plain_tip(str(path)))

    def _open(self, index: int, *_: object) -> None:
        with self._workspace.session.reporting():
            self._workspace.open_project(self._paths[index])
