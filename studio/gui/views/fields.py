"""A field that shows a value which is kept elsewhere."""

from collections.abc import Callable

from studio.gui.state.session import Session
from studio.gui.widgets import Field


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
