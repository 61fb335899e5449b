"""Asks what to suggest, and runs the search."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QRadioButton

from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.summary import Summary, percent
from studio.coverage.venue import Venue
from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs import jobs
from studio.gui.venue.dialogs.errand import Errand
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, Name, Number, phrase, tick_box
from studio.gui.venue.dialogs.lens import LensFields
from studio.gui.widgets import Text, row
from studio.gui.wording import counted
from studio.operations.venues import layouts_of, unused_name
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.gui.window import Window


class SuggestDialog(FormDialog):
    """The button first runs the search. It then adds the layout, for as long as the fields stay the same."""

    def __init__(self, window: "Window", venue: Venue, goals: Goals, layout: Layout | None) -> None:
        where = "on the mounts that you have drawn" if goals.mounts else "on walls and ceilings"
        super().__init__(window, "Suggest cameras", f"They go {where}, and make a new layout.", "Suggest")
        self.value: Layout | None = None
        self._venue, self._goals = venue, goals
        self._fixed = tuple(each for each in (layout.cameras if layout else ()) if each.fixed)
        self._found: Layout | None = None
        document = window.workspace.session.document
        self._taken = [record.layout.name for record in layouts_of(document)]
        self.name = Name(unused_name("Suggested", self._taken))
        self.fewest, self.best = QRadioButton("The fewest for"), QRadioButton("The best")
        self.fewest.setChecked(True)
        self.target = Number("The share", 0.95, 1, 100, scale=0.01)
        self.count = Number("The number of cameras", max(len(layout.cameras) if layout else 0, 4), 1, 200)
        self.range = Number("The range", None, ABOVE_ZERO, blank="no limit")
        self.keep = tick_box(f"Keep {counted(len(self._fixed), 'fixed camera')}", True)
        self.outcome, self.notes = Text(role="good", wrap=True), Text(role="muted", wrap=True)
        self.errand = Errand(window, self, self._refresh)
        self.best.setFixedWidth(self.fewest.sizeHint().width())
        self.form.addRow("Layout", self.name)
        self.form.addRow("Cameras", row(self.fewest, phrase(self.target, "% of each zone")))
        self.form.addRow("", row(self.best, phrase(self.count, "new cameras")))
        self.lens = LensFields(self.form, document)
        self.form.addRow("Range", phrase(self.range, "m"))
        self.form.addRow("", self.keep)
        self.form.setRowVisible(self.keep, bool(self._fixed))
        for widget in (self.outcome, self.notes, self.errand):
            self.form.addRow(widget)
        self.target.textEdited.connect(lambda: self.fewest.setChecked(True))
        self.count.textEdited.connect(lambda: self.best.setChecked(True))
        toggles = (box.toggled for box in (self.fewest, self.keep, self.lens.fisheye))
        for changed in (*(field.textEdited for field in self.findChildren(Number)), *toggles):
            changed.connect(self._outdated)
        self.lens.choice.currentIndexChanged.connect(self._outdated)
        self._refresh()

    def use(self) -> None:
        if self.name.value in self._taken:
            raise StudioError(f"Another layout is called {self.name.value}.")
        if self._found:
            self.value = Layout(self.name.value, self._found.cameras)
            return
        wish = {"target": self.target.value} if self.fewest.isChecked() else {"count": self.count.whole}
        keep, lens = self._fixed if self.keep.isChecked() else (), self.lens.value[0]
        search = partial(jobs.suggest, self._venue, self._goals, lens, keep=keep, range=self.range.optional, **wish)
        self.errand.start(search, self._take)

    def accept(self) -> None:
        if self.value:
            super().accept()

    def _take(self, result: tuple[Layout, Summary, tuple[str, ...]]) -> None:
        self._found, summary, notes = result
        cameras = counted(len(self._found.cameras), "camera")
        self.outcome.setText(f"{cameras}: {percent(summary.share or 0)} of the floor meets its requirement")
        self.notes.setText("\n".join(notes))

    def _outdated(self) -> None:
        self._found = None
        self.errand.stop()
        self._refresh()

    def _refresh(self) -> None:
        self.use_button.setText("Add layout" if self._found else "Suggest")
        self.use_button.setEnabled(self.errand.job is None)
        for widget in (self.outcome, self.notes):
            self.form.setRowVisible(widget, self._found is not None)
