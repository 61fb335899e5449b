"""Asks which markers lie in a still scene."""

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.gui.dialogs.form import FormDialog
from studio.gui.state.proposing import Proposing
from studio.gui.widgets import STRETCH, Text, choice_of, row
from studio.gui.wording import typed_number
from studio.markers.dictionaries import STANDARD
from studio.operations.markers import check_side
from studio.runtime.errors import StudioError

ADVICE = (
    "Printed markers that lie around the objects locate the camera, even on a plain table or with two photos. "
    "They must be of one size, each with its own id. Three or more in each photo work best."
)


class MarkerPropagationDialog(FormDialog):
    def __init__(self, parent: QWidget, proposing: Proposing) -> None:
        super().__init__(parent, "Propagate by markers", ADVICE, "Propagate")
        self._proposing, (dictionary, side) = proposing, proposing.markers or ("5X5_100", None)
        self.dictionary = choice_of(STANDARD, dictionary)
        self.side = QLineEdit("" if side is None else f"{side * 1000:g}")
        self.side.setFixedWidth(96)
        self.form.addRow("Dictionary", row(self.dictionary, STRETCH))
        self.form.addRow(
            "Side", row(self.side, Text("mm, of the black square as printed", "muted"), STRETCH, spacing=6)
        )
        self.side.setFocus()

    def use(self) -> None:
        if not self.side.text().strip():
            raise StudioError("Measure the side of a marker's black square, and type it in millimetres.")
        check_side(side := typed_number(self.side.text()) / 1000)
        self._proposing.propagate_by_markers(self.dictionary.currentText(), side)
