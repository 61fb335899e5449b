"""The list of keys, and the version."""

from collections.abc import Iterable
from importlib.metadata import version

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from studio.gui.dialogs.table import TableDialog

POINTER = {
    "Draw a box": "Left drag",
    "Include a part": "Left click",
    "Exclude a part": "Right click",
    "Pan": "Right drag",
    "Zoom": "Wheel",
    "Magnify": "Hold Shift",
}


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> None:
    rows = [("Action", "Key", "What it does"), *((name, gesture, "") for name, gesture in POINTER.items())]
    for action in actions:
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        rows.append((action.text().rstrip("…"), key, action.toolTip().removesuffix(f" ({key})")))
    TableDialog(parent, "Keys", f"Pose Studio {version('pose-studio')}", rows).show()
