"""The inspector's sections for objects: the scan, and the selected map."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QWidget

from studio.gui import wording
from studio.gui.remembered import Remembered
from studio.gui.track.objects.state import Objects
from studio.gui.views.fields import Typed
from studio.gui.widgets import (
    STRETCH,
    Line,
    Text,
    column,
    frame,
    header,
    narrow_choice,
    push_button,
    refill,
    row,
    show_values,
    tool_button,
    value_table,
)

VALUES = {
    "Map": "Its points, and the views that it was made of",
    "Size": "The sides of the box around its points, along x, y and z",
    "Tracked in": "The frames in which it has a pose, of those that were looked at",
    "Position": "Its origin in the camera's frame: x right, y down, z forward",
    "Matches": "The map's points that were found in this frame, and how far they are from the pose",
}


class ScanPanel(QWidget):
    def __init__(self, objects: Objects, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._objects, self.advice, self.part = objects, Text(role="muted", wrap=True), Line(role="muted", right=True)
        self._choose, self._stop = push_button(actions["choose_object"]), push_button(actions["stop_task"], "Stop")
        self._scan = push_button(actions["scan_object"], "Scan", "primary")
        limits = (tool_button(actions[name]) for name in ("part_start", "part_end", "whole_part"))
        body = column(self.advice, row(self._choose, self._scan, self._stop), spacing=6, margins=(12, 0))
        self.setLayout(column(header("Scan", self.part, *limits), body, spacing=0))

    def refresh(self) -> None:
        scanner = self._objects.scanner
        self.advice.setText(scanner.advice)
        whole = "All frames " if self._objects.player.footage else ""
        self.part.setText(f"{scanner.part.start + 1:,} to {scanner.part.stop:,} " if scanner.part else whole)
        self._choose.setVisible(not scanner.running)
        self._choose.setText("Start again" if scanner.choosing else "Choose the object")
        self._scan.setVisible(scanner.choosing and not scanner.running)
        self._stop.setVisible(scanner.running)


class MapPanel(QWidget):
    def __init__(self, objects: Objects, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._objects, self._shown = objects, Remembered()
        self.name = Typed(objects.session, actions["rename_map"].toolTip(), lambda text: objects.rename(text.strip()))
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.verdict = Text(wrap=True)
        self.model = narrow_choice(actions["choose_model"].toolTip())
        self.model.textActivated.connect(objects.models.choose)
        self.values: dict[str, Line] = {}
        self._pick = push_button(actions["pick_points"])
        form = QFormLayout()
        form.addRow(Text("Name", "muted"), self.name)
        form.addRow(Text("Model", "muted"), row(self.model, tool_button(actions["model_file"]), spacing=2))
        buttons = row(
            push_button(actions["set_size"], "Real size…"), push_button(actions["set_frame"], "Origin, axes…")
        )
        self._body = frame("", column(form, value_table(VALUES, self.values), self._pick, buttons))
        strip = header("Selected", STRETCH, tool_button(actions["make_mesh"]))
        self.setLayout(column(strip, column(self.verdict, self._body, margins=(12, 0)), spacing=0))

    def refresh(self) -> None:
        objects, name, card = self._objects, self._objects.shelf.selected, self._objects.selected
        if self._shown.changed("name", name):
            # What was being typed was meant for another map.
            self.name.setModified(False)
        self.name.show_text(name or "")
        refill(self.model, objects.models.names, objects.models.names.index(objects.models.chosen))
        if card:
            role, text = ("good", "At its real size") if card.scaled else ("doubtful", "Unscaled: no real size yet")
        elif name in objects.shelf.problems:
            role, text = "caution", objects.shelf.problems[name]
        else:
            role, text = "pending", "Reading…" if name else "No map"
        self.verdict.set_role(role)
        self.verdict.setText(text)
        self._pick.setText(f"Stop picking ({len(objects.picks)} of 3)" if objects.picking else "Pick points")
        self._body.setVisible(card is not None)
        if self._shown.changed("values", card, objects.version, objects.tracked):
            show_values(self.values, _values(objects))


def _values(objects: Objects) -> dict[str, str]:
    if (card := objects.selected) is None:
        return {}

    def lengths(values: np.ndarray, between: str) -> str:
        return (
            wording.lengths(values, between)
            if card.scaled
            else between.join(wording.number(each, 2) for each in values) + " unscaled"
        )

    values = {
        "Map": f"{len(card.points):,} points, {len(card.view_from_object)} keyframes",
        "Size": lengths(card.extent, " × "),
    }
    if objects.shelf.selected in objects.run.cards:
        values["Tracked in"] = f"{len(objects.run.of(objects.shelf.selected)):,} of {len(objects.run.results):,} frames"
    if tracked := objects.tracked:
        values["Position"] = lengths(tracked.camera_from_object.translation, ", ")
        values["Matches"] = f"{len(tracked.points):,}, {wording.pixels(tracked.sigma)}"
    return values
