"""Shows a venue's file, and asks how to take it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QDialog, QFormLayout

from studio.coverage.block import check_grid
from studio.coverage.venue import Venue
from studio.formats.suffixes import PLAN_SUFFIXES
from studio.gui.venue.dialogs import jobs
from studio.gui.venue.dialogs.errand import Errand
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, Number, phrase
from studio.gui.venue.dialogs.glimpse import glimpse
from studio.gui.venue.dialogs.plan_form import PlanForm
from studio.gui.venue.dialogs.scan_form import ScanForm
from studio.gui.widgets import STRETCH, Text, answer_buttons, column, frame, row
from studio.gui.wording import number
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.gui.window import Window

PANEL_WIDTH = 330
SCAN_ADVICE = "Check that the size is right, and that the side view stands upright on the green floor line."
PLAN_ADVICE = "Set the scale and the ceiling. You then draw the walls over the plan."
RESCALE_ADVICE = "Shapes follow a new scale, while zones and cameras stay where they are."
BLANK_ADVICE = "Set the ceiling. You then draw the walls on blank paper."


class VenueDialog(QDialog):
    """With a `venue`, it changes that one. With neither it nor a `path`, it starts a plan on blank paper."""

    def __init__(self, window: "Window", path: Path | None, venue: Venue | None) -> None:
        super().__init__(window)
        self.setWindowTitle("Venue settings" if venue else "Open venue")
        self.value: Venue | None = None
        self._path, self._is_new = venue.path if venue else path and path.resolve(), venue is None
        is_plan = venue.kind == "plan" if venue else path is None or path.suffix.lower() in PLAN_SUFFIXES
        venue = venue or Venue("plan" if is_plan else "mesh", self._path)
        form = QFormLayout()
        form.setSpacing(8)
        self.fields = (PlanForm if is_plan else ScanForm)(form, venue, self._refresh, self._read)
        self.voxel, self.size_text = Number("The voxel size", venue.voxel_size, ABOVE_ZERO), Text(wrap=True)
        self.voxel.textEdited.connect(self._refresh)
        form.addRow("Voxel size", phrase(self.voxel, "m"))
        self.errand = Errand(window, self, self._refresh)
        buttons, self.use_button = answer_buttons(self, "Open" if self._is_new else "Apply", self._use)
        advice = (PLAN_ADVICE if self._is_new else RESCALE_ADVICE) if is_plan else SCAN_ADVICE
        title = Text(self._path.name if self._path else "Blank plan", "strong", wrap=True)
        heading = column(title, Text(advice if self._path else BLANK_ADVICE, "muted", wrap=True), spacing=4)
        panel = frame("", column(heading, form, self.size_text, STRETCH, self.errand, buttons, spacing=14))
        panel.setFixedWidth(PANEL_WIDTH)
        if isinstance(self.fields, ScanForm):
            views = column(
                Text("From above", "muted"), self.fields.above, Text("From the side", "muted"), self.fields.side
            )
            views.setStretch(1, 2)
            views.setStretch(3, 1)
        else:
            views = column(self.fields.sheet)
        self.setLayout(row(*[views] * bool(self._path), panel, spacing=18, margins=(22, 18)))
        if self._path:
            self.resize(1060, 640)
            self._read()
        self._refresh()

    def _read(self) -> None:
        assert self._path
        if isinstance(self.fields, PlanForm):
            self.fields.drawing = None
            self.errand.start(partial(jobs.drawing, self._path, self.fields.page_index), self.fields.show)
        else:
            guess = self._is_new and self.fields.unit.count() == 0
            self.errand.start(partial(glimpse, self.fields.asked, guess), self.fields.show)

    def _refresh(self) -> None:
        text, role = "", "muted"
        try:
            size, extent = self.voxel.value, self.fields.extent
            if extent is not None:
                text = f"{' × '.join(number(side, 1 if side >= 1 else 3) for side in extent)} m"
                # A plan's grid spans only what is drawn on it, which may be far less than the page.
                if isinstance(self.fields, ScanForm):
                    check_grid(extent, size)
                text, role = f"{text}\nUp to {np.ceil(extent / size + 1).prod():,.0f} voxels", "pending"
            ready = extent is not None or self._path is None
        except StudioError as error:
            text, role, ready = f"{text}\n{error}".strip(), "doubtful", False
        self.size_text.setText(text)
        self.size_text.set_role(role)
        self.use_button.setEnabled(ready)

    def _use(self) -> None:
        with self.errand.problem.catching():
            self.value = replace(self.fields.value, voxel_size=self.voxel.value)
            self.accept()
