"""The small parts that panels are made of."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from studio.gui.wording import UNKNOWN
from studio.runtime.errors import StudioError

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
HEADER_HEIGHT = 34
STRETCH = None
Item = QWidget | QLayout | None


class Text(QLabel):
    """A label that never takes its text for markup, whatever a file is called. `role` picks its style."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)

    def set_role(self, role: str) -> None:
        restyle(self, "role", role)


class Problem(Text):
    """Why a dialog cannot go on. It is hidden while nothing is amiss."""

    def __init__(self) -> None:
        super().__init__(role="doubtful", wrap=True)
        self.hide()

    def tell(self, problem: object) -> None:
        self.setText(str(problem))
        self.setVisible(bool(self.text()))

    @contextmanager
    def catching(self) -> Iterator[None]:
        self.hide()
        try:
            yield
        except StudioError as error:
            self.tell(error)


class Line(Text):
    """One line that takes the room there is, and is cut short where that is too little."""

    def __init__(self, text: str = "", role: str = "", *, right: bool = False) -> None:
        super().__init__(text, role)
        if right:
            self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), text)


class Field(QLineEdit):
    """For typing in a panel: Tab goes to the next field, whatever command has that key."""

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_Tab
        ):
            event.accept()
            return True
        return super().event(event)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet goes by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.setStyleSheet(" ")  # Makes Qt look at the style sheet again, padding included.


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup; escaped markup leaves it nothing to guess."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>"


def without_mnemonics(text: str) -> str:
    """For menus and buttons, which would swallow an ampersand."""
    return text.replace("&", "&&")


def tool_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setIconSize(QSize(18, 18))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


def push_button(action: QAction, text: str = "", role: str = "") -> QPushButton:
    button = QPushButton(text or action.text())
    button.setProperty("role", role)
    button.setToolTip(action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(action.trigger)
    button.setEnabled(action.isEnabled())
    action.enabledChanged.connect(button.setEnabled)
    return button


def dialog_button(text: str, pressed: Callable[[], None]) -> QPushButton:
    """One that Enter does not press."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: pressed())
    return button


def answer_buttons(dialog: QDialog, text: str, accept: Callable[[], None]) -> tuple[QDialogButtonBox, QPushButton]:
    """Cancel, and the button that Enter presses."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
    button = buttons.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole)
    button.setDefault(True)
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    return buttons, button


def choice_of(texts: Iterable[str], current: str = "") -> QComboBox:
    choice = QComboBox()
    choice.addItems(list(texts))
    choice.setCurrentText(current)
    return choice


def narrow_choice(tip: str, letters: int = 8) -> QComboBox:
    """For a panel: no long name widens it, and it leaves the keys to the workspace."""
    choice = QComboBox(minimumContentsLength=letters, maxVisibleItems=24)
    choice.setToolTip(tip)
    choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return choice


def refill(choice: QComboBox, texts: Iterable[str], current: int) -> None:
    """Its items are replaced only if they differ."""
    if (wanted := list(texts)) != [choice.itemText(index) for index in range(choice.count())]:
        choice.clear()
        choice.addItems(wanted)
    choice.setCurrentIndex(current)


def stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def frame(role: str, layout: QLayout | None = None) -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    if layout:
        made.setLayout(layout)
    return made


def row(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def header(title: str, *items: Item, spacing: int = 2) -> QFrame:
    """The strip on top of a panel."""
    heading = Text(title.upper(), "heading")
    heading.setContentsMargins(6, 0, 8, 0)
    strip = frame("header", row(heading, *items, spacing=spacing, margins=(6, 0)))
    strip.setFixedHeight(HEADER_HEIGHT)
    return strip


def placeholder(text: str) -> Text:
    """What an empty panel says."""
    label = Text(text, "muted", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setMargin(14)
    return label


def value_table(tips: Mapping[str, str], values: dict[str, Line]) -> QGridLayout:
    """A row for each name in `tips`. The line for its value is put in `values`."""
    table = QGridLayout()
    table.setVerticalSpacing(5)
    table.setColumnStretch(1, 1)
    for index, (name, tip) in enumerate(tips.items()):
        key, values[name] = Text(name, "muted"), Line(right=True)
        key.setToolTip(tip)
        table.addWidget(key, index, 0)
        table.addWidget(values[name], index, 1)
    return table


def show_values(lines: Mapping[str, Line], texts: Mapping[str, str]) -> None:
    for name, line in lines.items():
        line.setText(texts.get(name, UNKNOWN))


def splitter(orientation: Qt.Orientation, *panes: tuple[QWidget, int, int]) -> QSplitter:
    """Each pane is a widget, its first size and its share of any further room."""
    made = QSplitter(orientation)
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    for index, (widget, _, stretch) in enumerate(panes):
        made.addWidget(widget)
        made.setStretchFactor(index, stretch)
    made.setSizes([size for _, size, _ in panes])
    return made


def _filled(layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margins: tuple[int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, stretch=isinstance(item, Line) and isinstance(layout, QHBoxLayout))
    return layout
