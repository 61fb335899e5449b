"""One voxel: its address, its measures and the cameras that see it."""

import re

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.coverage.layout import PlacedCamera
from studio.coverage.space import Cell
from studio.gui import theme, wording
from studio.gui.remembered import Remembered
from studio.gui.venue.display import Facts
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.scheme import Pick
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.views.overlay import LOOKS
from studio.gui.views.fields import Typed
from studio.gui.views.lists import Entry, EntryList
from studio.gui.widgets import STRETCH, Line, column, frame, header, placeholder, plain_tip, row, stacked
from studio.runtime.errors import StudioError

ADDRESS = re.compile(r"\W*?(-?\d{1,12})[,;\s]+(-?\d{1,12})[,;\s]+(-?\d{1,12})\W*")


class ProbePanel(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._shown = desk, Remembered()
        self.address = Typed(desk.session, "Type a voxel's address to go there (G)", self._go, "Address: i, j, k")
        self.lines = [Line(role="strong"), Line(role="muted"), Line()]
        self.cameras = EntryList(self._choose)
        self.cameras.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        facts = frame("", column(column(*self.lines, spacing=2, margins=(12, 0)), self.cameras, spacing=4))
        self._pages = stacked(placeholder("Click a voxel in either view, or type its address."), facts)
        self.setLayout(column(header("Voxel", STRETCH, row(self.address, margins=(4, 0))), self._pages, spacing=0))

    def refresh(self) -> None:
        covering = self._desk.covering
        facts, model = covering.facts.value, covering.model.value
        self.address.show_text(", ".join(map(str, covering.probe or ())))
        self.address.setEnabled(covering.picture.value is not None)
        self._pages.setCurrentIndex(bool(facts and model))
        if facts and model and self._shown.changed("facts", id(facts), facts.address):
            centre = wording.numbers(model.space.centre(np.array(facts.address)), 2)
            above = "" if facts.above_floor is None else f"{wording.number(facts.above_floor, 2)} m up, "
            for line, text in zip(self.lines, (_state(facts), f"{above}at {centre}", _measures(facts)), strict=True):
                line.setText(text)
                line.setToolTip(plain_tip(text))
            entries = [
                Entry(
                    name,
                    theme.badge("cctv", theme.TEXT if seen.verified else theme.WARNING),
                    f"{name}: {seen.density:.0f} px/m from {seen.distance:.1f} m",
                    f"{seen.density:.0f} px/m, " + (f"{seen.distance:.1f} m" if seen.verified else "unverified"),
                    theme.MUTED if seen.verified else theme.WARNING,
                )
                for name, seen in facts.seen
            ]
            if facts.phone:
                icon, near = theme.badge(*LOOKS["landmark"]), facts.phone.seen if facts.cell == Cell.FREE else []
                entries = [Entry(name, icon, name, f"{distance:.1f} m") for _, name, distance in near]
            self.cameras.show_entries(len(entries), entries.__getitem__, -1)

    def _choose(self, index: int) -> None:
        if (facts := self._desk.covering.facts.value) and facts.phone:
            self._desk.scheme.select(Pick(Standing, facts.phone.seen[index][0]))
        elif facts:
            self._desk.scheme.select(Pick(PlacedCamera, facts.seen[index][1].camera))

    def _go(self, text: str) -> None:
        if found := ADDRESS.fullmatch(text.replace("−", "-")):
            x, y, z = map(int, found.groups())
            self._desk.covering.go_to((x, y, z))
        elif text.strip():
            raise StudioError(f"“{text}” is not an address. Type three whole numbers, such as 12, 40, 6.")


def _state(facts: Facts) -> str:
    verdict = "" if facts.met is None or facts.phone else ": met" if facts.met else ": not met"
    return facts.cell.name.capitalize() + (f" · {facts.zone}{verdict}" if facts.zone else "")


def _measures(facts: Facts) -> str:
    if facts.cell != Cell.FREE:
        return "Only free voxels are measured."
    if phone := facts.phone:
        if phone.error is not None:
            return f"A phone is located to ±{100 * phone.error:.0f} cm"
        return "Ambiguous: the view is the same elsewhere" if phone.seen else "A phone sees no landmark"
    found = facts.measures
    figures = (
        (found.density[0], "{:.0f} px/m"),
        (np.degrees(found.angle[0]), "{:.0f}°"),
        (found.error[0] * 1000, "±{:.0f} mm"),
    )
    count = wording.counted(int(found.cameras[0]), "camera") if found.cameras[0] else "No camera"
    return " · ".join([count, *(style.format(value) for value, style in figures if np.isfinite(value))])
