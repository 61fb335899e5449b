"""The commands that work on the project as a whole."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from studio.gui.command import Command, Menu
from studio.gui.dialogs import files
from studio.gui.dialogs.export import ExportDialog
from studio.gui.dialogs.parts import PartsDialog
from studio.gui.dialogs.propagate import MarkerPropagationDialog
from studio.gui.dialogs.symmetries import SymmetryDialog
from studio.gui.dialogs.table import TableDialog
from studio.gui.state.workspace import Workspace
from studio.project.project import PROJECT_SUFFIX


class DatasetCommands:
    def __init__(
        self, workspace: Workspace, parent: QWidget, ask: Callable[[QDialog], None], show_conflicts: Callable[[], None]
    ) -> None:
        self._workspace, self._parent, self._ask, self._show_conflicts = workspace, parent, ask, show_conflicts

    # The table reads best with few lines to a command.
    # fmt: off
    def menu(self) -> Menu:
        workspace, session, tasks = self._workspace, self._workspace.session, self._workspace.tasks
        return [
            Command("find_here", "Find all objects", "image-search-outline", "F6",
                    "Propose every object that the detector finds in this photo", workspace.detecting.find_here,
                    lambda: session.mesh and session.photo and session.photo.status == "open" and not tasks.running),
            Command("find_everywhere", "Find all objects in all open photos", "folder-search-outline", "Shift+F6",
                    "Pre-label every open photo. Your own labels stay.", workspace.detecting.find_everywhere,
                    lambda: session.mesh and session.photo and not tasks.running),
            "train_detector",
            None,
            Command("propagate", "Propagate in a still scene", "camera-burst", "Ctrl+P",
                    "Propose the accepted objects in every photo of this folder, if only the camera has moved",
                    workspace.proposing.propagate, lambda: len(session.photos) > 1 and not tasks.running),
            Command("propagate_by_markers", "Propagate by markers…", "qrcode-scan", "Ctrl+Alt+P",
                    "Propagate with printed markers to locate the camera, as on a plain table or with few photos",
                    lambda: self._ask(MarkerPropagationDialog(self._parent, workspace.proposing)),
                    lambda: len(session.photos) > 1 and not tasks.running),
            Command("follow", "Follow in a video", "motion-play-outline", "Ctrl+Shift+P",
                    "Follow the selected object from frame to frame, forwards and backwards",
                    workspace.proposing.follow,
                    lambda: len(session.photos) > 1 and workspace.pose and not tasks.running),
            "stop_task",
            None,
            Command("symmetries", "Symmetries…", "rotate-360", "Ctrl+Alt+S", "Show and change this object's symmetries",
                    self._edit_symmetries, lambda: session.mesh),
            Command("parts", "Parts…", "format-list-checks", "Ctrl+Alt+Shift+P", "Leave out parts of this object",
                    self._choose_parts, lambda: workspace.loading.shape),
            "mend_files",
            None,
            Command("merge", "Merge a copy…", "call-merge", "Ctrl+Alt+M",
                    "Bring in the work in another annotator's copy of this project", self._merge),
            Command("conflicts", "Conflicts…", "source-branch", "Ctrl+Alt+C", "List what the last merge left open",
                    self._show_conflicts, lambda: workspace.exchange.conflicts),
            None,
            Command("import_dataset", "Import BOP dataset…", "database-import-outline", "Ctrl+Alt+I",
                    "Make a project from a BOP dataset", self._import),
            Command("export_dataset", "Export dataset…", "database-export-outline", "Ctrl+Shift+E",
                    "Write the accepted poses as BOP or in another format",
                    lambda: self._ask(ExportDialog(self._parent, workspace)), lambda: session.photo),
            Command("evaluate", "Evaluate results…", "table-check", "Ctrl+Alt+R",
                    "Score a BOP results file against a dataset", self._evaluate),
        ]
    # fmt: on

    def _edit_symmetries(self) -> None:
        if mesh := self._workspace.session.mesh:
            self._ask(SymmetryDialog(self._parent, self._workspace, mesh))

    def _choose_parts(self) -> None:
        if (mesh := self._workspace.session.mesh) and (shape := self._workspace.loading.shape):
            self._ask(PartsDialog(self._parent, self._workspace, mesh, shape.names))

    def _merge(self) -> None:
        def chosen(paths: list[Path]) -> None:
            self._workspace.exchange.merge(paths[0], self._show_conflicts)

        files.choose_files(self._parent, "The other copy of the project", [PROJECT_SUFFIX], chosen)

    def _import(self) -> None:
        def chosen(folders: list[Path]) -> None:
            suggestion = self._workspace.session.folder / f"{folders[0].name}{PROJECT_SUFFIX}"
            start = partial(self._workspace.exchange.import_dataset, folders[0])
            files.choose_target(self._parent, "Name the new project", suggestion, lambda paths: start(paths[0]))

        files.choose_folder(self._parent, "BOP dataset: the folder that holds models and test", chosen)

    def _evaluate(self) -> None:
        def score(results: Path, folders: list[Path]) -> None:
            caption = f"{results.name} against {folders[0].name}. Percentages are recalls; AR is that of MSSD and MSPD."
            self._workspace.exchange.evaluate(
                folders[0], results, lambda rows: TableDialog(self._parent, "Evaluation", caption, rows).show()
            )

        def chosen(paths: list[Path]) -> None:
            files.choose_folder(self._parent, "BOP dataset with the ground truth", partial(score, paths[0]))

        files.choose_files(self._parent, "BOP results", [".csv"], chosen)
