"""The photo with its tools, or the welcome page while there is no photo."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QWidget

from studio.gui.state.workspace import Workspace
from studio.gui.views.photo_view import PhotoView
from studio.gui.views.welcome import Greeting, Welcome
from studio.gui.widgets import STRETCH, column, frame, header, placeholder, stacked, tool_button

GREETING = Greeting(
    "cube-scan",
    "Pose Studio",
    "Find where a photo was taken from.",
    ("Add the object's mesh.", "Add a photo that shows it.", "Drag a box around it."),
    {"add_mesh": "Add mesh…", "add_photos": "Add photos…"},
)


class PhotoPanel(QWidget):
    def __init__(self, workspace: Workspace, view: PhotoView, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._view = workspace, view
        self.welcome = Welcome(workspace, actions, GREETING)
        self._unreadable = placeholder("This photo cannot be read.")
        self._pages = stacked(self.welcome, view, self._unreadable)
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
