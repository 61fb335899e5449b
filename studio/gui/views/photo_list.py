"""The photos as thumbnails, with their filters and the count of finished ones."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QImage, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QProgressBar,
    QStackedWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from studio.gui import theme
from studio.gui.state.catalogue import KINDS
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, EntryList
from studio.gui.widgets import Line, Remembered, column, frame, header, placeholder, row, tool_button
from studio.operations.review import PhotoSummary
from studio.project.records import PhotoRecord

ROW_HEIGHT = 50
THUMBNAIL = QSize(56, 42)
Index = QModelIndex | QPersistentModelIndex


class PhotoList(QWidget):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        super().__init__()
        self._workspace, self._session, self._shown = workspace, workspace.session, Remembered()
        narrow = workspace.reviewing.narrow
        self.list = EntryList(lambda row: self._session.select_photo(self._photo(row)))
        self.list.setItemDelegate(_Painter(self, workspace))
        self.list.verticalScrollBar().valueChanged.connect(self._want_icons)
        self.list.verticalScrollBar().rangeChanged.connect(self._want_icons)
        self.name = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.name.textEdited.connect(lambda text: narrow(name=text))
        self.name.returnPressed.connect(self.name.clearFocus)
        self.kind, self.object = _choice("Which photos are listed"), _choice("Only photos with a label of this object")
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
        self._pages = QStackedWidget()
        for page in (placeholder("Drop photos here, a folder of them, or a video."), placeholder("No photo matches.")):
            self._pages.addWidget(page)
        self._pages.addWidget(self.list)
        strip = header("Photos", self._listed, *map(tool_button, actions))
        self.setLayout(column(strip, self._filters, self._pages, self._footer, spacing=2))

    def refresh(self) -> None:
        session, catalogue, workspace = self._session, self._session.catalogue, self._workspace
        selected, total, listed = session.photo, len(catalogue.photos), len(catalogue.listed)
        if self._shown.changed("filter", catalogue.filter, session.document.meshes):
            self._show_filter()
        state = session.document, selected, catalogue.filter, workspace.links.found, workspace.loading.icons_read
        if self._shown.changed("photos", *state):
            current = catalogue.row_of(selected.id) if selected else None
            self.list.show_entries(listed, self._entry, -1 if current is None else current)
            self._pages.setCurrentIndex(bool(total) + bool(listed))
            self._filters.setVisible(total > 1 or listed < total)
            self._footer.setVisible(total > 0)
            complete, skipped = catalogue.statuses["complete"], catalogue.statuses["skipped"]
            self.counts.setText(f"{complete:,} of {total:,} complete" + (f" · {skipped:,} skipped" if skipped else ""))
            self._listed.setText(f"{listed:,} listed" if listed < total else "")
            self._progress.setValue(round(100 * (complete + skipped) / max(total, 1)))
            self._want_icons()

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _photo(self, row: int) -> PhotoRecord:
        return self._session.catalogue.photos[self._session.catalogue.listed[row]]

    def _entry(self, row: int) -> Entry:
        # A repaint may come between an edit and the refresh that follows it.
        if row >= len(self._session.catalogue.listed):
            return Entry("", QIcon(), "")
        photo = self._photo(row)
        summary = self._session.catalogue.summaries[photo.id]
        return Entry("", QIcon(), f"{photo.path}\n{_state(summary, self._workspace.links.problem(photo))[0]}")

    def _want_icons(self) -> None:
        first = self.list.verticalScrollBar().value()
        rows = range(first, min(first + self.height() // ROW_HEIGHT + 2, len(self._session.catalogue.listed)))
        self._workspace.loading.icons.want([self._photo(row).path for row in rows])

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


class _Painter(QStyledItemDelegate):
    """Draws a row: the thumbnail, the name, and the state with its mark."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        workspace, catalogue = self._workspace, self._workspace.session.catalogue
        if index.row() >= len(catalogue.listed):
            return
        super().paint(painter, option, index)
        photo = catalogue.photos[catalogue.listed[index.row()]]
        phrase, mark, colour = _state(catalogue.summaries[photo.id], workspace.links.problem(photo))
        area = option.rect.adjusted(9, 4, -9, -4)
        box = QRect(area.topLeft(), THUMBNAIL)
        painter.save()
        painter.fillRect(box, QColor(theme.CANVAS))
        if (pixels := workspace.loading.icons.value(photo.path)) is not None:
            height, width = pixels.shape[:2]
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            target = QRect(box.topLeft(), image.size().scaled(THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)
        name = QRect(box.right() + 9, box.top() + 2, area.right() - box.right() - 8, 19)
        state = name.adjusted(18, 19, 0, 19)
        theme.badge(mark, colour).paint(painter, QRect(name.left(), state.top() + 2, 14, 14))
        for text, place, pen, cut in (
            (photo.path.name, name, theme.TEXT, Qt.TextElideMode.ElideMiddle),
            (phrase, state, theme.MUTED, Qt.TextElideMode.ElideRight),
        ):
            painter.setPen(QColor(pen))
            painter.drawText(
                place, Qt.AlignmentFlag.AlignVCenter, option.fontMetrics.elidedText(text, cut, place.width())
            )
        painter.restore()


def _choice(tip: str) -> QComboBox:
    choice = QComboBox(minimumContentsLength=5)
    choice.setToolTip(tip)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return choice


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
