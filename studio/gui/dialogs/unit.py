"""Asks which unit a mesh's numbers are in."""

from PySide6.QtWidgets import QButtonGroup, QDialog, QGridLayout, QRadioButton, QWidget

from studio.formats.units import METRES_PER_UNIT, UnitNeeded
from studio.gui.widgets import Text, answer_buttons, column

UNIT_NAMES = {"mm": "Millimetres", "cm": "Centimetres", "m": "Metres", "in": "Inches", "ft": "Feet"}


class UnitDialog(QDialog):
    """Only a `likely` unit is chosen at first, since a wrong unit gives a pose that looks right at a wrong distance."""

    def __init__(self, parent: QWidget, question: UnitNeeded, likely: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unit of the mesh")
        self.choices = {unit: QRadioButton(UNIT_NAMES.get(unit, unit)) for unit in METRES_PER_UNIT}
        table, group = QGridLayout(), QButtonGroup(self)
        table.setVerticalSpacing(2)
        for index, (unit, choice) in enumerate(self.choices.items()):
            group.addButton(choice)
            table.addWidget(choice, index, 0)
            table.addWidget(Text(question.size_if(unit)), index, 1)
        buttons, self.add_button = answer_buttons(self, "Add mesh", self.accept)
        self.add_button.setEnabled(False)
        group.buttonToggled.connect(lambda: self.add_button.setEnabled(True))
        if likely:
            self.choices[likely].setChecked(True)
            self.add_button.setFocus()
        title = Text(f"{question.path.name} does not say which unit it uses.", "strong", wrap=True)
        advice = Text("Choose the unit that gives the object its real size.", "muted")
        self.setLayout(column(column(title, advice, spacing=4), table, buttons, spacing=16, margins=(22, 18)))
        self.setMinimumWidth(420)

    @property
    def unit(self) -> str | None:
        """None unless the dialog was accepted."""
        return next((unit for unit, choice in self.choices.items() if choice.isChecked() and self.result()), None)
