"""The photos as thumbnails, with their filters and the count of finished ones."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.state.catalogue import KINDS
from studio.gui.state.workspace import Workspace
from studio.gui.views.thumbnails import Thumbnails
from studio.gui.widgets import Line, column, frame, header, narrow_choice, placeholder, row, stacked, tool_button
from studio.operations.review import PhotoSummary
from studio.project.records import PhotoRecord


class PhotoList(QWidget):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        super().__init__()
        self._workspace, self._session, self._shown = workspace, workspace.session, Remembered()
        narrow = workspace.reviewing.narrow
        self.list = Thumbnails(workspace, lambda: self._session.catalogue.listed, self._state)
        self.name = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.name.textEdited.connect(lambda text: narrow(name=text))
        self.name.returnPressed.connect(self.name.clearFocus)
        self.kind = narrow_choice("Which photos are listed", 5)
        self.object = narrow_choice("Only photos with a label of this object", 5)
        self.kind.addItems(list(KINDS))
        self.kind.activated.connect(lambda: narrow(kind=self.kind.currentText()))
        self.object.activated.connect(lambda: narrow(mesh_id=self.object.currentData()))
        self.counts, self._listed = Line(role="muted"), Line(role="muted", right=True)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setProperty("role", "good")
        choices = row(self.kind, self.object, spacing=4)
        choices.setStretchFactor(self.kind, 1)
        choices.setStretchFactor(self.object, 1)
        self._filters = frame("", column(self.name, choices, spacing=4, margins=(8, 2)))
        self._footer = frame("", column(self._progress, self.counts, spacing=4, margins=(10, 6)))
        self._pages = stacked(
            placeholder("Drop photos here, a folder of them, or a video."), placeholder("No photo matches."), self.list
        )
        strip = header("Photos", self._listed, *map(tool_button, actions))
        self.setLayout(column(strip, self._filters, self._pages, self._footer, spacing=2))

    def refresh(self) -> None:
        session, catalogue, workspace = self._session, self._session.catalogue, self._workspace
        selected, total, listed = session.photo, len(catalogue.photos), len(catalogue.listed)
        if self._shown.changed("filter", catalogue.filter, session.document.meshes):
            self._show_filter()
        state = session.document, selected, catalogue.filter, workspace.links.found, workspace.loading.icons_read
        if self._shown.changed("photos", *state):
            self.list.show_photos(catalogue.row_of(selected.id) if selected else None)
            self._pages.setCurrentIndex(bool(total) + bool(listed))
            self._filters.setVisible(total > 1 or listed < total)
            self._footer.setVisible(total > 0)
            complete, skipped = catalogue.statuses["complete"], catalogue.statuses["skipped"]
            self.counts.setText(f"{complete:,} of {total:,} complete" + (f" · {skipped:,} skipped" if skipped else ""))
            self._listed.setText(f"{listed:,} listed" if listed < total else "")
            self._progress.setValue(round(100 * (complete + skipped) / max(total, 1)))

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _state(self, photo: PhotoRecord) -> tuple[str, str, str]:
        return _state(self._session.catalogue.summaries[photo.id], self._workspace.links.problem(photo))

    def _show_filter(self) -> None:
        wanted = self._session.catalogue.filter
        self.object.clear()
        self.object.addItem("Any object", None)
        for mesh in self._session.meshes:
            self.object.addItem(mesh.name, mesh.id)
        self.object.setCurrentIndex(max(self.object.findData(wanted.mesh_id), 0))
        self.kind.setCurrentText(wanted.kind)
        if self.name.text() != wanted.name:
            self.name.setText(wanted.name)


def _state(summary: PhotoSummary, problem: str | None) -> tuple[str, str, str]:
    """A phrase, an icon's name and its colour."""
    if problem:
        return problem, "link-variant-off", theme.BAD
    if summary.status == "complete":
        return "Complete", "check-circle", theme.GOOD
    if summary.status == "skipped":
        return "Skipped", "minus-circle", theme.FAINT
    if summary.doubtful:
        return f"{summary.doubtful} doubtful", "alert-circle", theme.WARNING
    if summary.proposed:
        return f"{summary.proposed} proposed", "circle-half-full", theme.ACCENT
    if summary.labels:
        return f"{summary.labels} accepted", "check-circle-outline", theme.MUTED
    return "Unlabelled", "circle-outline", theme.FAINT
