"""Asks how many of a video's frames to take."""

from pathlib import Path

from PySide6.QtWidgets import QAbstractSpinBox, QDialog, QSpinBox, QWidget

from studio.gui.widgets import STRETCH, Text, answer_buttons, column, row

ADVICE = (
    "They are saved as photos beside the project. To follow a moving object, take them all. "
    "For a still scene, one in 10 is plenty."
)


class VideoDialog(QDialog):
    def __init__(self, parent: QWidget, video: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add video")
        self.step = QSpinBox(minimum=1, maximum=9999)
        self.step.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        buttons, self.add_button = answer_buttons(self, "Add frames", self.accept)
        heading = column(Text(f"Add the frames of {video.name}", "strong", wrap=True), Text(ADVICE, "muted", wrap=True))
        choice = row(Text("Take one frame in"), self.step, STRETCH)
        self.setLayout(column(heading, choice, buttons, spacing=16, margins=(22, 18)))
        self.setMinimumWidth(420)
        self.step.setFocus()
        self.step.selectAll()

    @property
    def every(self) -> int | None:
        """None unless the dialog was accepted."""
        return self.step.value() if self.result() else None
