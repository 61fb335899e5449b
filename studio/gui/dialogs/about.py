"""The list of keys, and the version."""

from collections.abc import Iterable
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from studio.gui.widgets import Text, column

COLUMNS = 3
POINTER = {
    "Draw a box": "Left drag",
    "Include a part": "Left click",
    "Exclude a part": "Right click",
    "Pan": "Right drag",
    "Zoom": "Wheel",
    "Magnify": "Hold Shift",
}


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [*POINTER.items(), *((action.text().rstrip("…"), action.shortcut().toString(native)) for action in actions)]
    rows, table = -(-len(keys) // COLUMNS), QGridLayout()
    table.setHorizontalSpacing(22)
    for index, (name, key) in enumerate(keys):
        table.addWidget(Text(name, "muted"), index % rows, index // rows * 2)
        table.addWidget(Text(key), index % rows, index // rows * 2 + 1)
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    title = Text(f"Pose Studio {version('pose-studio')}", "title")
    dialog.setLayout(column(title, table, spacing=16, margins=(24, 20)))
    dialog.show()
