"""The selected item: a camera's figures to type over, or what an outline stands for."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QWidget

from studio.coverage.aiming import aimed, angles
from studio.coverage.layout import PlacedCamera
from studio.gui.remembered import Remembered
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.scheme import noun_of
from studio.gui.venue.views.fields import field_grid
from studio.gui.venue.views.landmarks import LandmarkFields
from studio.gui.venue.views.lists import describe
from studio.gui.views.fields import Typed
from studio.gui.widgets import Line, Text, column, frame, header, tool_button
from studio.gui.wording import number, typed_number
from studio.runtime.errors import StudioError

FIELDS = {
    "x": ("x, m", "In the venue's frame"),
    "y": ("y, m", "In the venue's frame"),
    "height": ("Height, m", "Above the floor under the camera"),
    "pan": ("Pan, °", "0 looks along x, and 90 along y"),
    "tilt": ("Tilt, °", "0 is level, and 90 looks straight down"),
    "range": ("Range, m", "The camera sees nothing beyond it. Leave it empty for no limit."),
}


class Inspector(QWidget):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._shown = desk, Remembered()
        self.name, self.about = Line(role="strong"), Text(role="muted", wrap=True)
        self.fields = {name: Typed(desk.session, tip, partial(self._set, name)) for name, (_, tip) in FIELDS.items()}
        self.fields["range"].setPlaceholderText("no limit")
        grid = field_grid(self.fields, (label for label, _ in FIELDS.values()), 3)
        self.fixed = QCheckBox("Fixed: suggestions keep it")
        self.fixed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fixed.setToolTip(actions["fix"].toolTip())
        self.fixed.clicked.connect(lambda: actions["fix"].trigger())
        self._camera = frame("", column(grid, self.fixed, spacing=4))
        buttons = (tool_button(actions[name]) for name in ("edit", "duplicate", "delete"))
        self.landmark = LandmarkFields(desk, actions)
        body = column(self.about, self._camera, self.landmark, spacing=6, margins=(12, 0))
        layout = column(header("Selected", self.name, *buttons), body, spacing=0)
        layout.addSpacing(6)
        layout.addStretch()
        self.setLayout(layout)

    def refresh(self) -> None:
        scheme = self._desk.scheme
        item, placed = scheme.selected, scheme.camera
        self.name.setText(item.name or noun_of(item).capitalize() if item else "")
        self.about.setText(describe(item) if item else "Click a camera, a landmark or an outline to change it.")
        self._camera.setVisible(placed is not None)
        if self._shown.changed("pick", scheme.pick):
            # What was being typed was meant for another item.
            for field in self.findChildren(Typed):
                field.setModified(False)
        self.landmark.refresh()
        if placed:
            self.fixed.setChecked(placed.fixed)
            for name, value in self._values(placed).items():
                self.fields[name].show_text("" if value is None else number(value, 1 if name in ("pan", "tilt") else 2))

    def _values(self, placed: PlacedCamera) -> dict[str, float | None]:
        position, (pan, tilt, _) = placed.venue_from_camera.translation, np.degrees(angles(placed.venue_from_camera))
        height = position[2] - self._desk.covering.storey(position).floor
        return dict(zip(FIELDS, (*position[:2], height, pan, tilt, placed.range), strict=True))

    def _set(self, name: str, text: str) -> None:
        if (placed := self._desk.scheme.camera) is None:
            return
        value = None if name == "range" and not text.strip() else typed_number(text)
        if name == "range" or value is None:
            if value is not None and value <= 0:
                raise StudioError("A range must be above zero. Leave it empty for no limit.")
            self._desk.scheme.put("change the range of", replace(placed, range=value))
            return
        if name == "tilt" and abs(value) > 90:
            raise StudioError("A tilt lies between −90°, straight up, and 90°, straight down.")
        position, turns = placed.venue_from_camera.translation.copy(), list(angles(placed.venue_from_camera))
        if name in ("pan", "tilt"):
            turns[name == "tilt"] = np.radians(value)
        elif name == "height":
            position[2] = self._desk.covering.storey(position).floor + value
        else:
            position["xy".index(name)] = value
        self._desk.scheme.put("move", replace(placed, venue_from_camera=aimed(position, *turns)))
