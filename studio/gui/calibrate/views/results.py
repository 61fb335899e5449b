"""The result: the verdict first, then the numbers with their intervals."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from studio.gui import wording
from studio.gui.calibrate.state import figures
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.solving import Result
from studio.gui.remembered import Remembered
from studio.gui.widgets import STRETCH, Line, Text, column, frame, header, push_button, restyle, row, tool_button
from studio.operations.calibration_figures import (
    NOT_DETERMINED,
    Figure,
    focal_figures,
    orientation_figures,
    parameter_figures,
    position_figures,
)

INSET = 12, 0


class FigureTable(QWidget):
    """Hidden while it has no figures."""

    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self.figures: Sequence[Figure] = ()
        self._rows: list[list[Text]] = []
        self._grid, self._caption = QGridLayout(), Line(role="muted", right=True)
        self._grid.setContentsMargins(12, 0, 12, 4)
        self._grid.setVerticalSpacing(4)
        self._grid.setHorizontalSpacing(8)
        self._grid.setColumnStretch(1, 1)
        self.setToolTip(tip)
        strip = header(title, row(self._caption, margins=(6, 0)))
        strip.setFixedHeight(28)
        self.setLayout(column(strip, self._grid, spacing=0))

    def show_figures(self, shown: Sequence[Figure], caption: str = "") -> None:
        self.figures = shown
        self._caption.setText(caption)
        self.setVisible(bool(shown))
        for index in range(len(self._rows), len(shown)):
            self._rows.append([Text(role="muted"), Text(role="strong"), Text(role="muted"), Text()])
            self._rows[-1][-1].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, cell in enumerate(self._rows[-1]):
                cell.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._grid.addWidget(
                    cell, index, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
        for index, cells in enumerate(self._rows):
            texts = shown[index] if index < len(shown) else Figure("", "")
            written = texts.name, *(text.replace("-", "−") for text in texts[1:3]), texts.note.replace(" ", "\n")
            # A text with no value may be long, so it takes the value's room too.
            self._grid.removeWidget(cells[2])
            first = 2 if texts.value else 1
            self._grid.addWidget(cells[2], index, first, 1, 3 - first, Qt.AlignmentFlag.AlignRight)
            for cell, text in zip(cells, written, strict=True):
                cell.setText(text)
                cell.setVisible(bool(text))
            cells[-1].set_role("measured" if texts.note == "measured" else "assumed")


class Results(QScrollArea):
    def __init__(self, bench: Bench, actions: Mapping[str, QAction]) -> None:
        super().__init__(widgetResizable=True)
        self._bench, self._shown = bench, Remembered()
        self.verdict, self.advice = Text(wrap=True), Text(wrap=True)
        self.notes = Text(role="caution", wrap=True)
        self.calibrate_button = push_button(actions["calibrate"], "Calibrate", "primary")
        export, share = (
            push_button(actions["export_camera"], "Export…"),
            push_button(actions["share"], "Use for others…"),
        )
        self._uses = frame("", row(export, share))
        self.focal = FigureTable("Focal length", "Full frame is the lens that would see as much on 36 × 24 mm film.")
        self.parameters = FigureTable(
            "Parameters", "The photos say too little about an assumed value. Doubt about it widens the other intervals."
        )
        self.position = FigureTable("Camera", "The camera's position and its z axis in the selected object's frame")
        self.world = FigureTable("Camera", "The camera's position and its z axis in your world frame")
        self.fit = FigureTable("Fit", "Root mean square distances between where points are seen and where they are put")
        top = column(self.verdict, self.advice, self.notes, self.calibrate_button, self._uses, margins=INSET)
        strip = header("Result", STRETCH, tool_button(actions["copy_result"]))
        tables = self.focal, self.world, self.position, self.parameters, self.fit
        content = frame("", column(strip, top, column(*tables, spacing=0, margins=(0, 6)), STRETCH, spacing=0))
        self.setWidget(content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(310)

    def refresh(self) -> None:
        solving, result = self._bench.solving, self._bench.solving.result
        role, verdict, advice = self._verdict(result)
        self.verdict.set_role(role)
        self.verdict.setText(verdict)
        self.advice.setText(advice)
        self.advice.setVisible(bool(advice))
        self._uses.setVisible(result is not None)
        count, settled = len(solving.chosen), bool(result and result.current)
        self.calibrate_button.setText(f"Calibrate from {count} photos  (F5)" if count > 1 else "Calibrate  (F5)")
        restyle(self.calibrate_button, "role", "" if settled else "primary")
        if self._shown.changed("figures", result, id(self._bench.fit)):
            self._show_figures(result)

    def _verdict(self, result: Result | None) -> tuple[str, str, str]:
        if self._bench.solving.running:
            return "pending", "Calibrating…", ""
        if result is None:
            return "pending", "Not calibrated yet", self._bench.hint
        if not result.current:
            return "pending", "Out of date", "The evidence has changed since these numbers were made."
        if result.calibration.well_determined:
            return "good", "Calibrated", result.calibration.verdict
        advice = result.calibration.verdict.removeprefix("The focal length is not determined. ")
        return "doubtful", "Focal length not determined", advice

    def _show_figures(self, result: Result | None) -> None:
        fit, calibration = self._bench.fit, result.calibration if result else None
        world = result.photo.world if result else None
        notes = calibration.warnings if calibration else ()
        self.notes.setText("\n".join(f"• {note}" for note in notes))
        self.notes.setVisible(bool(notes))
        guess = calibration and not calibration.well_determined
        caption = NOT_DETERMINED if guess else "95% interval"
        self.focal.show_figures(focal_figures(calibration) if calibration else (), caption)
        lens = "fisheye lens" if calibration and calibration.camera.fisheye else "standard lens"
        self.parameters.show_figures(parameter_figures(calibration) if calibration else (), lens)
        position = [*position_figures(fit.stance, fit.scaled), *orientation_figures(fit.stance)] if fit else []
        self.position.show_figures(position, " · ".join(figures.marks_of(fit) if fit else ()) or "object's frame")
        placed = [*position_figures(world), *orientation_figures(world)] if world else []
        self.world.show_figures(placed, "your world frame")
        photos = wording.counted(len(calibration.photos), "photo") if calibration else ""
        self.fit.show_figures(figures.fit_figures(result.calibration, result.photo, fit) if result else (), photos)
