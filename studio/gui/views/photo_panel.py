"""The photo with its tools, or the welcome page while there is no photo."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton, QSlider, QStackedWidget, QWidget

from studio.gui import theme
from studio.gui.state.workspace import Workspace
from studio.gui.views.photo_view import PhotoView
from studio.gui.widgets import (
    STRETCH,
    Remembered,
    Text,
    column,
    frame,
    header,
    placeholder,
    plain_tip,
    push_button,
    row,
    tool_button,
    without_mnemonics,
)

RECENT_SHOWN = 4
STEPS = "1.  Add the object's mesh.\n2.  Add a photo that shows it.\n3.  Drag a box around it."


class PhotoPanel(QWidget):
    def __init__(self, workspace: Workspace, view: PhotoView, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._view = workspace, view
        self.welcome = Welcome(workspace, actions)
        self._unreadable = placeholder("This photo cannot be read.")
        self._pages = QStackedWidget()
        for page in (self.welcome, view, self._unreadable):
            self._pages.addWidget(page)
        self._opacity = QSlider(Qt.Orientation.Horizontal)
        self._opacity.setMaximum(100)
        self._opacity.setFixedWidth(56)
        self._opacity.setToolTip("Opacity of the render (comma and full stop)")
        self._opacity.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._opacity.valueChanged.connect(lambda percent: workspace.set_opacity(percent / 100))
        tools, layers, zooms = (
            [tool_button(actions[name]) for name in names.split()]
            for names in (
                "select brush eraser polygon move pair",
                "mask outline difference render",
                "zoom_object zoom_all",
            )
        )
        strip = header("Photo", *tools, frame("divider"), *layers, self._opacity, STRETCH, *zooms, spacing=2)
        self.setLayout(column(strip, self._pages, spacing=0))

    def refresh(self) -> None:
        workspace = self._workspace
        self._opacity.setValue(round(workspace.overlays.opacity * 100))
        if workspace.session.photo is None:
            self.welcome.refresh()
            self._pages.setCurrentWidget(self.welcome)
        else:
            self._pages.setCurrentWidget(self._unreadable if workspace.loading.picture_failed else self._view)
        self._view.refresh()


class Welcome(QFrame):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Remembered()
        self.setProperty("role", "canvas")
        logo = Text()
        logo.setPixmap(theme.icon("cube-scan", theme.ACCENT).pixmap(46, 46))
        title = column(Text("Pose Studio", "title"), Text("Find where a photo was taken from.", "muted"), spacing=2)
        self.sample_button = push_button(actions["open_sample"], "Open sample", "primary")
        adding = push_button(actions["add_mesh"], "Add mesh…"), push_button(actions["add_photos"], "Add photos…")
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
            column(*map(Text, STEPS.splitlines()), spacing=7),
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
