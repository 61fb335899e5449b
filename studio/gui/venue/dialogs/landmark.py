"""Asks for a landmark's name, which way up it stands, and its signs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.coverage.source import venue_from_file
from studio.geometry.pose import Pose
from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs.fields import UP_AXES, Choice, Name, Number, phrase
from studio.gui.venue.dialogs.marker import MarkerFields
from studio.gui.venue.state.standing import Standing, check_markers
from studio.gui.widgets import STRETCH, Text, column, dialog_button, row
from studio.operations.standing import facing
from studio.positioning.landmarks import Sign
from studio.runtime.errors import StudioError

ADVICE = (
    "A phone shows each sign at a corner of the landmark's box, with an arrow if it points to a place. "
    "In the plan, S and a click add a sign, and its knob drags the place."
)
MARKER_WAYS = "Its face", "Its top edge", "Its right edge", "Its back", "Its bottom edge", "Its left edge"
COMPASS = "right", "upper right", "upper", "upper left", "left", "lower left", "lower", "lower right"


class SignRow(QWidget):
    def __init__(self, sign: Sign, corners: list[tuple[str, int]]) -> None:
        super().__init__()
        self.text, self.corner = QLineEdit(sign.text, placeholderText="Text"), Choice(corners)
        self.corner.choose(sign.corner)
        self.corner.setToolTip("The corner of the landmark's box, as it lies in the plan")
        self.corner.setMinimumContentsLength(17)
        self.text.setMinimumWidth(170)
        self.place = [
            Number(f"The {axis} that it points to", value, blank=axis)
            for axis, value in zip("xyz", sign.towards or (None,) * 3, strict=True)
        ]
        for field in self.place:
            field.setFixedWidth(70)
        self.remove = dialog_button("Remove", self.hide)
        self.setLayout(row(self.text, phrase("at", self.corner, "towards", *self.place), self.remove, spacing=6))

    @property
    def value(self) -> Sign:
        if not (text := self.text.text().strip()):
            raise StudioError("Give every sign a text, or remove it.")
        if all(field.optional is None for field in self.place):
            return Sign(text, self.corner.value)
        x, y, z = (field.value for field in self.place)
        return Sign(text, self.corner.value, (x, y, z))


class LandmarkDialog(FormDialog):
    def __init__(self, parent: QWidget, item: Standing, landmarks: Sequence[Standing]) -> None:
        super().__init__(parent, "Landmark", ADVICE, "Apply")
        self.value: Standing | None = None
        self._item, self._rows = item, column(spacing=4)
        self._others = [each for each in landmarks if each.id != item.id]
        self.signs: list[SignRow] = []
        ways = MARKER_WAYS if item.marker else [f"Its {axis.replace('-', '−')} axis" for axis in UP_AXES]
        self.name, self.up = Name(item.name), Choice(zip(ways, UP_AXES, strict=True))
        self._up = max(UP_AXES, key=lambda axis: venue_from_file(axis)[2] @ item.venue_from_object.rotation[2])
        self.up.choose(self._up)
        self.up.setEnabled(item.sized)
        self.add = dialog_button("Add sign", lambda: self._add(Sign("", self._corners()[0][1])))
        self.form.addRow("Name", self.name)
        if item.scanned:
            self.form.addRow("Map", Text(item.scanned.path.name, "muted"))
        self.marker = MarkerFields(self, item.marker) if item.marker else None
        self.form.addRow("Upward", phrase(self.up))
        self.form.addRow("Signs", column(self._rows, row(self.add, STRETCH), spacing=6))
        for sign in item.signs:
            self._add(sign)

    def use(self) -> None:
        item, pose = self._item, self._item.venue_from_object
        if self.up.value != self._up:
            upright = replace(item, venue_from_object=Pose.from_rotation(venue_from_file(self.up.value)))
            pose = upright.moved(item.foot, facing(pose)).venue_from_object
        signs = tuple(each.value for each in self.signs if not each.isHidden())
        marker = self.marker.value if self.marker else None
        changed = replace(item, name=self.name.value, venue_from_object=pose, signs=signs, marker=marker)
        check_markers([*self._others, changed])
        self.value = changed

    def _add(self, sign: Sign) -> None:
        self.signs.append(SignRow(sign, self._corners()))
        self._rows.addWidget(self.signs[-1])
        self.signs[-1].show()
        self.signs[-1].text.setFocus()

    def _corners(self) -> list[tuple[str, int]]:
        """The top ones first. A cube's stand in for the box's, so that no two have one name."""
        cube = replace(self._item, box=((-1, -1, -1), (1, 1, 1)), marker=None).corners
        cube -= self._item.venue_from_object.translation
        ways = np.round(np.arctan2(cube[:, 1], cube[:, 0]) / (np.pi / 4)).astype(int)
        order = sorted(range(8), key=lambda corner: cube[corner, 2] < 0)
        return [(f"{'Top' if cube[each, 2] >= 0 else 'Bottom'}, {COMPASS[ways[each] % 8]}", each) for each in order]
