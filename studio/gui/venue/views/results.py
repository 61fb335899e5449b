"""The headline with its definition, and each zone's share."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QScrollArea, QWidget

from studio.coverage.summary import Summary, ZoneSummary, percent, requirement_words
from studio.gui.remembered import Remembered
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.views.lists import area
from studio.gui.widgets import STRETCH, Line, Text, column, frame, header, plain_tip, row, tool_button
from studio.positioning.reach import ZoneReach

OUTDATED = "Phones are served the venue as it was before your changes. Ctrl+U starts the server again."


class _ZoneRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.share, self.rule = Line(role="strong"), Text(role="strong"), Text(role="muted", wrap=True)
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self.setLayout(column(row(self.name, self.share), self._bar, self.rule, spacing=3))

    def show_zone(self, zone: ZoneSummary | ZoneReach) -> None:
        self.name.setText(zone.name)
        self.share.setText("No floor" if zone.share is None else percent(zone.share))
        self._bar.setValue(int((zone.share or 0) * 1000))
        if isinstance(zone, ZoneReach):
            self.rule.setText(f"Of {area(zone.area)}{_median(zone)}")
        else:
            self.rule.setText(f"Of {area(zone.area)} at {zone.height:g} m: {requirement_words(zone.requirement)}")
        self.setToolTip(plain_tip(zone.definition) if isinstance(zone, ZoneSummary) else "")


class Results(QWidget):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._shown = desk, Remembered()
        self.status, self._busy = Text(role="pending", wrap=True), Line(role="muted", right=True)
        self.headline, self._of = Text(role="title"), Line(role="muted")
        self.definition, self.notes = Text(wrap=True), Text(role="caution", wrap=True)
        self._assumed = Text(role="muted", wrap=True)
        self.zones: list[_ZoneRow] = []
        self._rows = column(spacing=10)
        top = column(row(self.headline, self._of), self.definition, spacing=2)
        self._figures = frame("", column(top, self._rows, self.notes, self._assumed, spacing=12))
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setWidget(frame("", column(self.status, self._figures, STRETCH, margins=(12, 2))))
        strip = header("Coverage", self._busy, tool_button(actions["goals"]))
        self.setLayout(column(strip, scrolled, spacing=0))

    def refresh(self) -> None:
        covering, status = self._desk.covering, self._status()
        picture, model = covering.picture.value, covering.model.value
        self.status.setText(status)
        self.status.setVisible(bool(status))
        self._figures.setVisible(picture is not None and not covering.stopped)
        self._busy.setText("Updating…  " if picture and not covering.current and not self._desk.scheme.dragging else "")
        untrained = [each.name for each in self._desk.scheme.landmarks if not self._desk.landmarking.has_detector(each)]
        outdated = self._desk.workspace.serving.outdated
        if picture and model and self._shown.changed("summary", picture, model, untrained, outdated):
            if reach := picture.reach:
                notes = [*reach.notes, *(f"{name} is counted, but has no detector yet." for name in untrained)]
                held = f"a phone {reach.height:g}\xa0m above the floor can be located by a landmark"
                definition = f"The share of floor area where {held}{_median(reach.whole)}."
                self._show(reach.whole, definition, notes + [OUTDATED] * outdated, reach.zones)
            else:
                summary = picture.summary
                self._show(summary, summary.definition, [*summary.notes, *[OUTDATED] * outdated], summary.zones)
            self._assumed.setText("\n".join(model.space.notes))

    def _status(self) -> str:
        covering = self._desk.covering
        if self._desk.scheme.record is None:
            return "Open a venue to see what its cameras cover."
        if covering.missing:
            return "The venue's file cannot be found."
        if covering.stopped:
            return "Stopped. Press F5 to work the coverage out again."
        problem = covering.paper.problem or covering.model.problem or covering.picture.problem
        return problem or ("" if covering.picture.value else "Working out the coverage…")

    def _show(
        self,
        summary: Summary | ZoneReach,
        definition: str,
        notes: Sequence[str],
        zones: Sequence[ZoneSummary | ZoneReach],
    ) -> None:
        self.headline.setText(percent(summary.share))
        self._of.setText(f"of {area(summary.area)} of floor")
        self.definition.setText(definition)
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        # With one zone, the headline says it all.
        zones = zones if len(zones) > 1 else ()
        for _ in zones[len(self.zones) :]:
            self.zones.append(_ZoneRow())
            self._rows.addWidget(self.zones[-1])
        for index, shown in enumerate(self.zones):
            shown.setVisible(index < len(zones))
        for shown, zone in zip(self.zones, zones, strict=False):
            shown.show_zone(zone)


def _median(zone: ZoneReach) -> str:
    return (
        ""
        if zone.median_error is None
        else f", with a median error of {100 * zone.median_error:.0f}\N{NO-BREAK SPACE}cm"
    )
