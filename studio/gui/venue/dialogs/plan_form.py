"""The fields for a floor plan."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem

from studio.coverage.venue import Venue
from studio.formats.plan import Drawing
from studio.formats.units import METRES_PER_UNIT
from studio.geometry.arrays import Floats
from studio.gui import theme
from studio.gui.dialogs.unit import UNIT_NAMES
from studio.gui.stage import Point
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, Choice, Number, phrase
from studio.gui.venue.dialogs.sheet import Sheet
from studio.gui.views.marks import PAIR_COLOUR, paint_marker
from studio.operations.surveying import walls_from
from studio.runtime.errors import StudioError

RULER = "By two points"
MOST_SHOWN = 3000
MOST_LISTED = 6


class PlanForm:
    """`turned` is called when another page is chosen, and `changed` after any other change."""

    def __init__(
        self, form: QFormLayout, venue: Venue, changed: Callable[[], None], turned: Callable[[], None]
    ) -> None:
        self._form, self._venue, self._changed = form, venue, changed
        self.drawing: Drawing | None = None
        self._ends: list[Point] = []
        self.sheet, self.page, self.scale, self.layers = Sheet(self._paint), Choice(), Choice(), QListWidget()
        self.distance = Number("The distance", None, ABOVE_ZERO)
        self.ceiling = Number("The ceiling height", venue.plan_height, 1, 200)
        self._ruler = phrase(self.distance, "m from A to B")
        for name, field in (("Page", self.page), ("Scale", self.scale), ("Walls from", self.layers)):
            form.addRow(name, field)
            form.setRowVisible(field, False)
        form.insertRow(2, "Distance", self._ruler)
        form.setRowVisible(self._ruler, False)
        form.addRow("Ceiling", phrase(self.ceiling, "m high"))
        self.page.activated.connect(lambda: turned())
        self.sheet.clicked.connect(self._clicked)
        self.distance.textEdited.connect(lambda: self.scale.choose(None))
        for signal in (
            self.scale.activated,
            self.distance.textEdited,
            self.ceiling.textEdited,
            self.layers.itemChanged,
        ):
            signal.connect(lambda: changed())
        self.layers.itemChanged.connect(lambda: self.sheet.glass.refresh())

    @property
    def page_index(self) -> int:
        return self._venue.plan_page if self.page.value is None else self.page.value

    @property
    def extent(self) -> Floats | None:
        """Of the page up to the ceiling, in metres."""
        if self.drawing is None:
            return None
        return np.append(np.ptp(self.drawing.bounds, axis=0) * self._metres_per_unit, self.ceiling.value)

    def show(self, drawing: Drawing) -> None:
        self.drawing, self._ends, page, old = drawing, [], self.page_index, self._venue
        self.sheet.show_picture(drawing.pixels, drawing.bounds)
        self.page.offer((f"{index + 1} of {drawing.pages}", index) for index in range(drawing.pages))
        self.page.choose(page)
        scales: list[tuple[str, float | None]] = [("As it is", old.plan_scale)] * bool(old.plan_scale)
        scales = scales * (page == old.plan_page) + [("As the file states", drawing.scale)] * bool(drawing.scale)
        units = [(f"In {UNIT_NAMES[unit].lower()}", metres) for unit, metres in METRES_PER_UNIT.items()]
        self.scale.offer([*scales, (RULER, None), *units * bool(drawing.lines)])
        self.layers.clear()
        for name in drawing.lines:
            item = QListWidgetItem(name)
            item.setCheckState(Qt.CheckState.Unchecked)
            self.layers.addItem(item)
        self.layers.setFixedHeight(min(len(drawing.lines), MOST_LISTED) * self.layers.sizeHintForRow(0) + 4)
        for field, shown in ((self.page, drawing.pages > 1), (self.scale, True), (self.layers, bool(drawing.lines))):
            self._form.setRowVisible(field, shown)
        self._form.setRowVisible(self._ruler, True)

    @property
    def value(self) -> Venue:
        """The shapes follow a new scale, and what reached the ceiling follows a new ceiling."""
        old, height = self._venue, self.ceiling.value
        if old.path and self.drawing is None:
            raise StudioError("The plan has not been read.")
        scale, floor = self._metres_per_unit if old.path else old.plan_scale, old.floor_level or 0
        growth = scale / old.plan_scale if scale and old.plan_scale else 1
        shapes = [
            replace(
                shape,
                outline=tuple((x * growth, y * growth) for x, y in shape.outline),
                top=floor + height if math.isclose(shape.top, floor + old.plan_height) else shape.top,
            )
            for shape in old.shapes
        ]
        venue = replace(old, plan_scale=scale, plan_page=self.page_index, plan_height=height, shapes=tuple(shapes))
        walls = walls_from(self.drawing, self._ticked, venue) if self._ticked else ()
        return replace(venue, shapes=tuple(dict.fromkeys([*walls, *shapes])))

    @property
    def _ticked(self) -> list[str]:
        items = map(self.layers.item, range(self.layers.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    @property
    def _metres_per_unit(self) -> float:
        if self.scale.value:
            return self.scale.value
        if len(self._ends) < 2 or self._ends[0] == self._ends[1] or self.distance.optional is None:
            raise StudioError("To set the scale, click two points far apart on the plan, and type their distance.")
        return self.distance.value / math.dist(*self._ends)

    def _clicked(self, x: float, y: float) -> None:
        self._ends = [*self._ends[: len(self._ends) % 2], (x, y)]
        if len(self._ends) == 2:
            self.distance.put(self.scale.value and self.scale.value * math.dist(*self._ends))
            self.distance.setFocus()
            self.distance.selectAll()
        self.sheet.glass.refresh()
        self._changed()

    def _paint(self, painter: QPainter) -> None:
        lines = [line for name in self._ticked for line in self.drawing.lines[name]] if self.drawing else []
        for line in lines[:MOST_SHOWN]:
            self.sheet.stroke(painter, line, theme.ACCENT)
        if self._ends:
            self.sheet.stroke(painter, self._ends, PAIR_COLOUR)
        for end, name in zip(self._ends, "AB", strict=False):
            paint_marker(painter, self.sheet.position_of(end), name, PAIR_COLOUR)
