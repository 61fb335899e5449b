"""Fields that show a number which is kept elsewhere."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from studio.gui.state.session import Session
from studio.gui.widgets import Field

STEPS_PER_METRE = 100


class Typed(Field):
    """Hands on what was typed once it is entered, and then lets go of the keys."""

    def __init__(self, session: Session, tip: str, entered: Callable[[str], None], empty: str = "") -> None:
        super().__init__(placeholderText=empty)
        self.setToolTip(tip)
        self._session, self._entered = session, entered
        self.editingFinished.connect(self._enter)
        self.returnPressed.connect(self.clearFocus)

    def show_text(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def begin(self) -> None:
        self.setFocus()
        self.selectAll()

    def _enter(self) -> None:
        if self.isModified():
            self.setModified(False)
            with self._session.reporting():
                self._entered(self.text())
            self._session.changed()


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
