"""Lists the files that are missing or have changed, and mends them."""

from PySide6.QtWidgets import QDialog, QWidget

from studio.formats.suffixes import MESH_SUFFIXES
from studio.gui.dialogs.files import choose_files, choose_folder
from studio.gui.dialogs.table import Table, close_button
from studio.gui.state.links import Links
from studio.gui.widgets import STRETCH, Text, column, dialog_button, row
from studio.operations.files import Linked, file_of
from studio.project.records import LandmarkRecord, MeshRecord

ADVICE = (
    "Their labels are kept. Missing files are looked for by name in a folder and below it. "
    "A mesh with other content makes its labels proposed again; "
    "to avoid that, put the original back or choose a copy of it."
)


class LinksDialog(QDialog):
    """Each choice closes it, so that the progress and the outcome can be seen."""

    def __init__(self, parent: QWidget, links: Links) -> None:
        super().__init__(parent)
        self.setWindowTitle("Missing and changed files")
        self._links, self._broken = links, links.broken()
        self.table = Table(["Problem", "File", "Folder"])
        self.search_button = dialog_button("Look in a folder…", self._search)
        self.choose_button = dialog_button("Choose the mesh file…", self._choose)
        self.adopt_button = dialog_button("Use the changed mesh", self._adopt)
        problems = [links.problem(record) or "" for record in self._broken]
        self.search_button.setEnabled("Missing" in problems)
        paths = map(file_of, self._broken)
        self.table.show_rows(
            [(problem, path.name, str(path.parent)) for problem, path in zip(problems, paths, strict=True)]
        )
        self.table.currentItemChanged.connect(self._selected)
        self._selected()
        title = Text("These files are not as the project left them." if problems else "No file is amiss.", "strong")
        buttons = row(self.search_button, self.choose_button, self.adopt_button, STRETCH, close_button(self))
        heading = column(title, Text(ADVICE, "muted", wrap=True), spacing=4)
        self.setLayout(column(heading, self.table, buttons, spacing=14, margins=(22, 18)))
        self.resize(680, 400)

    @property
    def _record(self) -> Linked | None:
        return None if self.table.current_row is None else self._broken[self.table.current_row]

    @property
    def _mesh(self) -> MeshRecord | None:
        return record if isinstance(record := self._record, MeshRecord) else None

    def _selected(self) -> None:
        record = self._record
        self.choose_button.setEnabled(self._mesh is not None)
        self.adopt_button.setEnabled(record is not None and self._links.problem(record) == "Changed")
        self.adopt_button.setText(f"Use the changed {'map' if isinstance(record, LandmarkRecord) else 'mesh'}")

    def _search(self) -> None:
        links = self._links
        choose_folder(self._leave(), "Folder with the missing files", lambda paths: links.search(paths[0]))

    def _choose(self) -> None:
        if mesh := self._mesh:
            links = self._links
            choose_files(self._leave(), "Mesh file", MESH_SUFFIXES, lambda paths: links.use_mesh_file(mesh, paths[0]))

    def _adopt(self) -> None:
        if mesh := self._mesh:
            self._links.use_mesh_file(mesh, mesh.path)
        elif record := self._record:
            self._links.use_changed_map(file_of(record))
        self.accept()

    def _leave(self) -> QWidget:
        """Closes the dialog, and gives the window for the chooser that follows."""
        self.accept()
        return self.parentWidget() or self
