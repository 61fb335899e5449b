"""Fields that give a checked value, or raise a `StudioError` that names them."""

import math
from collections.abc import Iterable
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QCheckBox, QComboBox, QLineEdit, QPlainTextEdit

from studio.coverage.venue import Outline
from studio.gui.widgets import STRETCH, Text, row
from studio.gui.wording import typed_number
from studio.runtime.errors import StudioError

DEGREE = math.pi / 180
ABOVE_ZERO = 1e-9
UP_AXES = "z", "y", "x", "-z", "-y", "-x"


class Number(QLineEdit):
    """`scale` is the size of the unit on screen, which the limits are in. An untouched value keeps its digits."""

    def __init__(
        self,
        name: str,
        value: float | None,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        scale: float = 1,
        blank: str = "",
    ) -> None:
        super().__init__(placeholderText=blank)
        self.setAccessibleName(name)
        self._name, self._low, self._high, self._scale = name, low, high, scale
        self.setFixedWidth(96)
        self.put(value)

    def put(self, value: float | None) -> None:
        self._given, self._shown = value, "" if value is None else _short(value / self._scale)
        self.setText(self._shown)

    @property
    def optional(self) -> float | None:
        return self.value if self.text().strip() else None

    @property
    def value(self) -> float:
        if self._given is not None and self.text() == self._shown:
            return self._given
        try:
            typed = typed_number(self.text())
        except StudioError as error:
            raise StudioError(f"{self._name}: {error}") from None
        if typed > self._high:
            raise StudioError(f"{self._name} must be {self._high:g} or less.")
        if typed < self._low:
            least = "above zero" if self._low == ABOVE_ZERO else f"{self._low:g} or more"
            raise StudioError(f"{self._name} must be {least}.")
        return typed * self._scale

    @property
    def whole(self) -> int:
        if self.value % 1:
            raise StudioError(f"{self._name} must be a whole number.")
        return int(self.value)


class Name(QLineEdit):
    @property
    def value(self) -> str:
        if not self.text().strip():
            raise StudioError("Give it a name.")
        return self.text().strip()


class Choice(QComboBox):
    """Keeps its values in Python, since Qt would turn a tuple into a list."""

    def __init__(self, options: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self.offer(options)

    def offer(self, options: Iterable[tuple[str, Any]]) -> None:
        pairs = list(options)
        self._values = [value for _, value in pairs]
        self.clear()
        self.addItems([text for text, _ in pairs])

    def choose(self, value: object) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None


class Corners(QPlainTextEdit):
    """An outline, with the x and y of one corner on each line."""

    def __init__(self, outline: Outline) -> None:
        self._given, self._shown = outline, "\n".join(f"{_short(x)}   {_short(y)}" for x, y in outline)
        super().__init__(self._shown, tabChangesFocus=True)
        self.setToolTip("One corner on each line: x and y, in metres")
        self.setFixedHeight(84)

    def outline(self, fewest: int) -> Outline:
        if self.toPlainText() == self._shown and len(self._given) >= fewest:
            return self._given
        lines = [line.replace(", ", " ").split() for line in self.toPlainText().splitlines() if line.strip()]
        if len(lines) < fewest or any(len(words) != 2 for words in lines):
            raise StudioError(f"Give {fewest} or more corners, each on a line as x and y with a space between.")
        return tuple((typed_number(x), typed_number(y)) for x, y in lines)


def tick_box(text: str, ticked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(ticked)
    return box


def phrase(*parts: str | QLineEdit | QComboBox) -> QBoxLayout:
    """Fields in a row, with words between them."""
    return row(*(Text(part, "muted") if isinstance(part, str) else part for part in parts), STRETCH, spacing=6)


def _short(value: float) -> str:
    return f"{value:z.3f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 or abs(value) < 1e-9 else f"{value:.3g}"
