"""File choosers that do not block the event loop."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QToolButton, QWidget

from studio.gui import theme
from studio.gui.state.session import Session
from studio.gui.widgets import dialog_button, row
from studio.runtime.errors import StudioError

ARROWS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}
"""Qt's own chooser, which serves where the desktop has none, would draw them black on the dark theme."""


def choose_files(
    parent: QWidget, title: str, suffixes: Iterable[str], chosen: Callable[[list[Path]], None], many: bool = False
) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(suffixes))
    dialog.setNameFilters([f"Supported files ({patterns})", "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Callable[[list[Path]], None]) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_target(parent: QWidget, title: str, suggestion: Path, chosen: Callable[[list[Path]], None]) -> None:
    """Asks before an existing file is chosen."""
    dialog = _dialog(parent, title, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.setNameFilter(f"*{suggestion.suffix}")
    dialog.selectFile(str(suggestion))
    dialog.open()


def choose_one(
    parent: QWidget, session: Session, title: str, suffixes: Iterable[str], use: Callable[[Path], None]
) -> None:
    """A file to read. A problem in `use` is shown as the session's notice, as for `name_one`."""
    choose_files(parent, title, suffixes, session.reporting()(lambda paths: use(paths[0])))


def name_one(parent: QWidget, session: Session, title: str, name: str, use: Callable[[Path], None]) -> None:
    """A file to write, suggested beside the project."""
    choose_target(parent, title, session.folder / name, session.reporting()(lambda paths: use(paths[0])))


def _dialog(parent: QWidget, title: str, chosen: Callable[[list[Path]], None]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for name, icon in ARROWS.items():
        for button in dialog.findChildren(QToolButton, name):
            button.setIcon(theme.icon(icon))
    dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
    return dialog


class PathField(QWidget):
    """A file with one of these `suffixes`, or with none a folder, to type or to choose. It may be left empty."""

    def __init__(self, title: str, empty: str, suffixes: Sequence[str] = (), path: Path | None = None) -> None:
        super().__init__()
        self.text, self._is_file = QLineEdit(str(path or ""), placeholderText=empty), bool(suffixes)
        choose = partial(choose_files, self, title, suffixes) if suffixes else partial(choose_folder, self, title)
        button = dialog_button("Choose…", lambda: choose(lambda paths: self.text.setText(str(paths[0]))))
        self.setLayout(row(self.text, button))

    @property
    def value(self) -> Path | None:
        if not (text := self.text.text().strip()):
            return None
        if not (os.path.isfile if self._is_file else os.path.isdir)(path := text):
            raise StudioError(f"There is no {'file' if self._is_file else 'folder'} {path}.")
        return Path(path)
