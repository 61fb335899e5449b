"""Asks which markers to print."""

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from studio.formats.pdf import PAPERS
from studio.gui.dialogs import files
from studio.gui.dialogs.form import FormDialog
from studio.gui.track.markers import writing
from studio.gui.track.markers.state import Markers, typed_side
from studio.gui.widgets import Text, choice_of, row
from studio.markers.dictionaries import Dictionary
from studio.operations.markers import load_dictionary
from studio.runtime.errors import StudioError

USUAL_SIDE, USUAL_COUNT = 0.05, 6


class PrintDialog(FormDialog):
    def __init__(self, parent: QWidget, markers: Markers) -> None:
        advice = "A PDF at true size, on as many pages as it takes. The side is that of the black square."
        super().__init__(parent, "Print markers", advice, "Save PDF…")
        self._markers, self._parent, sought = markers, parent, markers.sought
        self.dictionary, self.paper = choice_of(sought.choices.values()), choice_of(PAPERS, "A4")
        self.first, self.last = QSpinBox(), QSpinBox()
        self.side = QLineEdit(f"{(sought.side or USUAL_SIDE) * 1000:g}")
        self._sources = list(sought.choices)
        self.dictionary.setCurrentIndex(self._sources.index(sought.source))
        self.dictionary.currentIndexChanged.connect(self._limit_ids)
        self._limit_ids()
        self.last.setValue(USUAL_COUNT - 1)
        ids = row(self.first, Text("to"), self.last)
        for field in (self.first, self.last):
            ids.setStretchFactor(field, 1)
        self.form.addRow("Dictionary", self.dictionary)
        self.form.addRow("Ids", ids)
        self.form.addRow("Side, mm", self.side)
        self.form.addRow("Paper", self.paper)

    def use(self) -> None:
        family, side = self._family, typed_side(self.side.text())
        if not (ids := range(self.first.value(), self.last.value() + 1)):
            raise StudioError("The last id must not be below the first.")
        write = writing.sheet(self._markers, family, ids, side, self.paper.currentText())
        name = f"{family.name}-{side * 1000:g}mm.pdf"
        files.name_one(self._parent, self._markers.session, "Print markers", name, write)

    @property
    def _family(self) -> Dictionary:
        source, sought = self._sources[self.dictionary.currentIndex()], self._markers.sought
        return sought.dictionary if source == sought.source else load_dictionary(source)

    def _limit_ids(self) -> None:
        for field in (self.first, self.last):
            field.setMaximum(len(self._family) - 1)
