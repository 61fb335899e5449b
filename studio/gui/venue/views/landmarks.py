"""The list of landmarks, and the selected one's figures to type over."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from studio.gui import theme
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.views.fields import field_grid
from studio.gui.venue.views.lists import ItemList
from studio.gui.views.fields import Typed
from studio.gui.views.lists import Entry
from studio.gui.widgets import STRETCH, Text, column, frame, narrow_choice, push_button, refill, row
from studio.gui.wording import number, typed_number
from studio.operations.standing import facing

FIELDS = {
    "x": ("x, m", "Of its middle, in the venue's frame"),
    "y": ("y, m", "Of its middle, in the venue's frame"),
    "z": ("z, m", "Of an object's bottom or a marker's middle, in the venue's frame"),
    "turn": ("Turn, °", "Anticlockwise, as seen from above"),
}


class LandmarkList(ItemList):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        empty = "Press A and click to add an object that locates phones, or Alt+A for a printed marker."
        buttons = "landmark_file", "landmark_marker", "landmark_map", "locate"
        super().__init__(desk, "Landmarks", empty, [Standing], [actions[name] for name in buttons], actions["edit"])
        self._desk = desk
        self.mesh = narrow_choice("The object that a click with the Landmark tool adds")
        self.mesh.activated.connect(lambda index: desk.session.select_object(desk.session.meshes[index]))
        self._choice = frame("", row(Text("Next", "muted"), self.mesh, margins=(10, 3)))
        self.mesh.setMinimumWidth(130)
        if layout := self.layout():
            layout.addWidget(self._choice)

    def refresh(self) -> None:
        super().refresh()
        meshes, chosen = self._desk.session.meshes, self._desk.session.mesh
        refill(self.mesh, (mesh.name for mesh in meshes), meshes.index(chosen) if chosen else -1)
        self._choice.setVisible(len(meshes) > 1 and self._scheme.record is not None)

    def _remarks(self) -> object:
        landmarks = stored.landmarks if (stored := self._scheme.stored) else ()
        return list(map(self._desk.landmarking.has_detector, landmarks)), self._desk.workspace.detecting.training

    def _remarked(self, item: object, entry: Entry) -> Entry:
        if isinstance(item, Standing) and not self._desk.landmarking.has_detector(item):
            aside = "training" if self._desk.workspace.detecting.training else "no detector"
            return entry._replace(aside=aside, aside_colour=theme.WARNING)
        return entry._replace(aside="")


class LandmarkFields(QWidget):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk = desk
        self.fields = {name: Typed(desk.session, tip, partial(self._set, name)) for name, (_, tip) in FIELDS.items()}
        grid = field_grid(self.fields, (label for label, _ in FIELDS.values()), 4)
        self.detector, self.train = Text(), push_button(actions["train_detector"], "Train…")
        buttons = row(self.detector, STRETCH, self.train, push_button(actions["edit"], "Signs…"), spacing=6)
        self.setLayout(column(grid, buttons))

    def refresh(self) -> None:
        item = self._desk.scheme.landmark
        self.setVisible(item is not None)
        if item:
            for name, value in zip(FIELDS, (*item.foot, np.degrees(facing(item.venue_from_object))), strict=True):
                self.fields[name].show_text(number(value, 1 if name == "turn" else 3))
                self.fields[name].setEnabled(item.sized)
            trained = self._desk.landmarking.has_detector(item)
            self.detector.setText(
                "Needs no training" if not item.mesh_id else "Has a detector" if trained else "No detector"
            )
            self.detector.set_role("good" if trained else "doubtful")
            self.train.setVisible(not trained)

    def _set(self, name: str, text: str) -> None:
        if item := self._desk.scheme.landmark:
            foot, value = item.foot, typed_number(text)
            if name == "turn":
                self._desk.scheme.put("turn", item.moved(foot, np.radians(value) - facing(item.venue_from_object)))
            else:
                foot["xyz".index(name)] = value
                self._desk.scheme.put("move", item.moved(foot))
