"""File choosers that do not block the event loop."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from studio.gui.state.session import Session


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
    dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
    return dialog
