"""The inspector's sections for markers: which are looked for, and the selected one."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from studio.geometry.pose import rotation_angle
from studio.gui import theme, wording
from studio.gui.remembered import Remembered
from studio.gui.state.moving import pose_values
from studio.gui.track.markers.listing import paint_pair
from studio.gui.track.markers.state import Markers, typed_side
from studio.gui.views.fields import Typed
from studio.gui.widgets import (
    STRETCH,
    Line,
    Text,
    column,
    header,
    narrow_choice,
    refill,
    show_values,
    tool_button,
    value_table,
)
from studio.gui.wording import UNKNOWN
from studio.markers.result import Marker

PAIR_SIDE, PAIR_GAP = 112, 12
VALUES = {
    "Confidence": "That this is a marker of the dictionary, and has this id",
    "Shape": "Flat, bent about parallel lines, or crumpled",
    "Position": "The pattern's middle in the camera's frame: x right, y down, z forward",
    "Rotation": "From the marker's frame to the camera's, as a rotation vector: the axis times the angle",
    "Distance": "From the camera to the pattern's middle",
    "Uncertainty": "One standard deviation of the position and of the rotation, if the camera and the side are exact",
}


class SoughtPanel(QWidget):
    def __init__(self, markers: Markers, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._markers = markers
        self.dictionary = narrow_choice(actions["choose_dictionary"].toolTip())
        self.dictionary.activated.connect(self._choose)
        self.side = Typed(markers.session, actions["type_side"].toolTip(), self._typed, "Needed for poses")
        self.side.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        form = QFormLayout()
        form.addRow(Text("Dictionary", "muted"), self.dictionary)
        form.addRow(Text("Side, mm", "muted"), self.side)
        strip = header("Look for", STRETCH, tool_button(actions["dictionary_file"]))
        self.setLayout(column(strip, column(form, margins=(12, 0)), spacing=0))

    def refresh(self) -> None:
        sought = self._markers.sought
        refill(self.dictionary, sought.choices.values(), list(sought.choices).index(sought.source))
        self.side.show_text(f"{sought.side * 1000:g}" if sought.side else "")

    def _choose(self, index: int) -> None:
        with self._markers.session.reporting():
            self._markers.choose_dictionary(list(self._markers.sought.choices)[index])

    def _typed(self, text: str) -> None:
        self._markers.choose_side(typed_side(text) if text.strip() else None)


class _Pair(QWidget):
    def __init__(self, markers: Markers) -> None:
        super().__init__()
        self._markers = markers
        self.setFixedHeight(PAIR_SIDE + 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        left = (self.width() - PAIR_GAP) // 2 - PAIR_SIDE
        if marker := self._markers.selected:
            with QPainter(self) as painter:
                paint_pair(painter, QRect(left, 2, 0, PAIR_SIDE), marker, self._markers.sought.dictionary, PAIR_GAP)
                painter.setPen(QColor(theme.MUTED))
                for place, text in enumerate(("Flattened", "Printed")):
                    below = QRect(left + place * (PAIR_SIDE + PAIR_GAP), PAIR_SIDE + 4, PAIR_SIDE, 20)
                    painter.drawText(below, Qt.AlignmentFlag.AlignCenter, text)


class MarkerPanel(QWidget):
    def __init__(self, markers: Markers, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._markers, self._shown = markers, Remembered()
        self.verdict, self.advice, self._pair = Text(wrap=True), Text(role="muted", wrap=True), _Pair(markers)
        self.values: dict[str, Line] = {}
        parts = column(self.verdict, self._pair, value_table(VALUES, self.values), self.advice, margins=(12, 0))
        self.setLayout(column(header("Selected", STRETCH, tool_button(actions["copy_marker"])), parts, spacing=0))

    def refresh(self) -> None:
        marker, lack = self._markers.selected, self._markers.lack
        if not self._shown.changed("marker", marker, lack):
            return
        role, verdict, advice = _verdict(marker, lack)
        self.verdict.set_role(role)
        self.verdict.setText(verdict)
        self.advice.setText(advice)
        self._pair.update()
        self._pair.setVisible(marker is not None)
        show_values(self.values, _values(marker) if marker else {})


def _verdict(marker: Marker | None, lack: str | None) -> tuple[str, str, str]:
    """A label's role, its text, and what to do."""
    if marker is None:
        return "pending", "No marker", ""
    if marker.pose is None:
        return "pending", f"Marker {marker.id} · no pose", lack or "No pose fits what is seen of it."
    if twin := marker.pose.twin:
        apart = np.degrees(rotation_angle(twin.rotation, marker.pose.camera_from_marker.rotation))
        advice = (
            f"The photo also fits the opposite tilt, {apart:.0f}° away, which is drawn faintly. "
            "A closer or more slanted view tells them apart."
        )
        return "doubtful", f"Marker {marker.id} · pose ambiguous", advice
    return "good", f"Marker {marker.id}", ""


def _values(marker: Marker) -> dict[str, str]:
    values = {"Confidence": wording.confidence(marker.confidence)}
    if (pose := marker.pose) is None:
        return values
    position = pose.camera_from_marker.translation
    values |= {
        "Shape": pose.shape.capitalize() if pose.shape else UNKNOWN,
        "Position": wording.lengths(position),
        "Rotation": f"{wording.numbers(pose_values(pose.camera_from_marker)[3:], 1)}°",
        "Distance": wording.lengths([float(np.linalg.norm(position))]),
    }
    if pose.covariance is not None:
        turn, shift = np.sqrt(np.diag(pose.covariance).reshape(2, 3).sum(1))
        values["Uncertainty"] = f"{shift * 1000:.{1 if shift >= 0.001 else 2}f} mm, {np.degrees(turn):.2f}°"
    return values
