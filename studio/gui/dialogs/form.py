"""A dialog with a few fields, which stays open and says why if their values cannot be used."""

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from studio.gui.widgets import Problem, Text, answer_buttons, column

WIDTH = 420


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, advice: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.form, self.problem = QFormLayout(), Problem()
        self.form.setSpacing(8)
        buttons, self.use_button = answer_buttons(self, verb, self._try)
        texts = Text(title, "strong"), Text(advice, "muted", wrap=True)
        texts[1].setMinimumWidth(WIDTH)
        layout = column(column(*texts, spacing=4), self.form, self.problem, buttons, spacing=14, margins=(22, 18))
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def use(self) -> None:
        """Acts on the fields, or raises `StudioError`."""
        raise NotImplementedError

    def _try(self) -> None:
        with self.problem.catching():
            self.use()
            self.accept()
