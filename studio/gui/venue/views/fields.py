"""Fields for the venue's figures."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider

from studio.gui.views.fields import Typed
from studio.gui.widgets import Text

STEPS_PER_METRE = 100


class HeightSlider(QSlider):
    def __init__(self, tip: str, moved: Callable[[float], None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setPageStep(STEPS_PER_METRE // 2)
        self.setSingleStep(STEPS_PER_METRE // 20)
        self.setMinimumWidth(40)
        self.setMaximumWidth(130)
        self.valueChanged.connect(lambda value: moved(value / STEPS_PER_METRE))

    def show_height(self, metres: float, lowest: float, highest: float) -> None:
        self.blockSignals(True)
        self.setRange(round(lowest * STEPS_PER_METRE), round(highest * STEPS_PER_METRE))
        self.setValue(round(metres * STEPS_PER_METRE))
        self.blockSignals(False)


def field_grid(fields: Mapping[str, Typed], labels: Iterable[str], across: int) -> QGridLayout:
    """Each field is under its label."""
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    for index, (field, label) in enumerate(zip(fields.values(), labels, strict=True)):
        line, place = divmod(index, across)
        grid.addWidget(Text(label, "muted"), 2 * line, place)
        grid.addWidget(field, 2 * line + 1, place)
    return grid
