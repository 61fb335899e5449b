"""The photos with their ticks, and the evidence in one of them."""

from collections.abc import Mapping

from PySide6.QtCore import QRect
from PySide6.QtGui import QAction, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from studio.gui import theme, wording
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.evidence import Item, lack_of, name_of
from studio.gui.calibrate.state.figures import marks_of
from studio.gui.calibrate.views.layers import EDGE_COLOUR, OUTLINE_COLOUR
from studio.gui.remembered import Remembered
from studio.gui.views.lists import Entry, ListPanel
from studio.gui.views.thumbnails import Thumbnails
from studio.gui.widgets import Line, column, header, placeholder, stacked, tool_button
from studio.project.records import LineRecord, PhotoRecord

TICK_WIDTH = 22


class _TickedThumbnails(Thumbnails):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.workspace, lambda: range(len(bench.session.photos)), self._state)
        self._bench = bench

    def paint_row(self, painter: QPainter, area: QRect, photo: PhotoRecord) -> None:
        ticked = photo.id in self._bench.solving.ticks
        icon = (
            theme.badge("checkbox-marked", theme.ACCENT)
            if ticked
            else theme.badge("checkbox-blank-outline", theme.MUTED)
        )
        icon.paint(painter, QRect(area.left(), area.center().y() - 8, 17, 17))
        super().paint_row(painter, area.adjusted(TICK_WIDTH, 0, 0, 0), photo)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        photo = self.photo_at(self.indexAt(event.position().toPoint()).row())
        if photo and event.position().x() < TICK_WIDTH + 9:
            self._bench.solving.toggle(photo)

    def _state(self, photo: PhotoRecord) -> tuple[str, str, str]:
        result, marked = self._bench.solving.result_of(photo), self._bench.session.document.targets.rows_of(photo.id)
        if problem := self._bench.workspace.links.problem(photo):
            return problem, "link-variant-off", theme.BAD
        if result is None:
            return (
                ("Marked", "circle-half-full", theme.ACCENT)
                if marked
                else ("No evidence", "circle-outline", theme.FAINT)
            )
        if not result.current:
            return "Out of date", "refresh-circle", theme.MUTED
        if not result.photo.targets:
            return "Not found", "close-circle", theme.BAD
        if not result.calibration.well_determined:
            return "Undetermined", "alert-circle", theme.WARNING
        worst = max(fit.residuals.rms_px or 0 for fit in result.photo.targets)
        return wording.pixels(worst) + " · repeat" * (result.photo.targets[0].weight < 0.99), "check-circle", theme.GOOD


class PhotoTicks(QWidget):
    def __init__(self, bench: Bench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._bench, self._shown = bench, Remembered()
        self.list, self._count = _TickedThumbnails(bench), Line(role="muted", right=True)
        self._pages = stacked(
            placeholder("Drop photos here. Tick those from one camera to use them together."), self.list
        )
        strip = header("Photos", self._count, tool_button(actions["tick_all"]), tool_button(actions["add_photos"]))
        self.setLayout(column(strip, self._pages, spacing=2))

    def refresh(self) -> None:
        session, workspace, solving = self._bench.session, self._bench.workspace, self._bench.solving
        state = session.document, session.photo, solving.ticks, workspace.links.found, workspace.loading.icons_read
        if self._shown.changed("photos", *state):
            self._pages.setCurrentIndex(bool(session.photos))
            self.list.show_photos(session.catalogue.places[session.photo.id] if session.photo else None)
            self._count.setText(f"{len(solving.ticked)} ticked" if solving.ticked else "")


class EvidenceList(ListPanel):
    def __init__(self, bench: Bench, actions: Mapping[str, QAction]) -> None:
        evidence, empty = bench.evidence, "Add what you know in this photo: a board, a mesh, a plain box or points."
        buttons = [actions["place"], actions["remove_evidence"]]
        super().__init__("Evidence", empty, buttons, lambda index: evidence.select(evidence.items[index]))
        self._bench = bench

    def refresh(self) -> None:
        items, selected = self._bench.evidence.items, self._bench.evidence.selected
        if self._shown.changed("items", items, selected, self._bench.solving.result):
            entries = [self._entry(item) for item in items]
            self._show(len(entries), entries.__getitem__, items.index(selected) if selected else -1)

    def _entry(self, item: Item) -> Entry:
        name, result = name_of(item, self._bench.session.document), self._bench.solving.result
        if isinstance(item, LineRecord):
            return Entry(
                name, theme.badge("vector-line", EDGE_COLOUR), name, wording.counted(len(item.pixels), "point")
            )
        kind = "checkerboard" if item.board else "cube" if item.mesh_id else "cube-outline" if item.sides else "target"
        icon, tip = theme.badge(kind, OUTLINE_COLOUR), str(item.board or name)
        if lack := lack_of(item):
            return Entry(name, icon, tip, lack, theme.WARNING)
        if (fit := result.targets.get(item.id) if result and result.current else None) is None:
            return Entry(name, icon, tip)
        tip = "\n".join([tip, *marks_of(fit).values()])
        return Entry(
            name, icon, tip, wording.pixels(fit.residuals.rms_px or 0), theme.WARNING if fit.ambiguous else theme.MUTED
        )
