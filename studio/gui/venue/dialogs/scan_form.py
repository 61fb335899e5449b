"""The fields for a scan or a mesh."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout

from studio.coverage.venue import Venue
from studio.formats.units import METRES_PER_UNIT
from studio.geometry.arrays import Floats
from studio.gui import theme
from studio.gui.dialogs.unit import UNIT_NAMES
from studio.gui.venue.dialogs.fields import UP_AXES, Choice, Number, phrase
from studio.gui.venue.dialogs.glimpse import Glimpse
from studio.gui.venue.dialogs.sheet import Sheet
from studio.gui.widgets import Text
from studio.gui.wording import counted, number
from studio.runtime.errors import StudioError


class ScanForm:
    """`turned` is called when the file must be looked at again, and `changed` after any other change."""

    def __init__(
        self, form: QFormLayout, venue: Venue, changed: Callable[[], None], turned: Callable[[], None]
    ) -> None:
        self._form, self._venue, self._changed, self._turned = form, venue, changed, turned
        self.glimpse: Glimpse | None = None
        self.above, self.side = Sheet(), Sheet(self._paint_floor)
        self.unit, self.up, self.storey, self.strays = Choice(), Choice(), Choice(), Choice()
        self.floor = Number("The floor level", venue.floor_level, blank="as found")
        self.doubt = Text(role="caution", wrap=True)
        form.addRow("Unit", self.unit)
        form.addRow("Up axis", self.up)
        form.addRow(self.doubt)
        form.addRow("Storey", self.storey)
        form.addRow("Floor at z", phrase(self.floor, "m"))
        form.addRow("Keep", self.strays)
        form.setRowVisible(self.storey, False)
        for choice in (self.unit, self.up):
            choice.activated.connect(self._reframe)
        self.strays.activated.connect(self._recrop)
        self.storey.activated.connect(lambda: self._set_floor(self.storey.value))
        self.side.clicked.connect(lambda x, z: self._set_floor(round(z, 2)))
        self.floor.textEdited.connect(lambda: self.side.glass.refresh())

    @property
    def asked(self) -> Venue:
        """What to look at."""
        return self._venue

    @property
    def extent(self) -> Floats | None:
        return np.ptp(self.glimpse.kept, axis=0) if self.glimpse else None

    @property
    def value(self) -> Venue:
        if self.glimpse is None:
            raise StudioError("The file has not been read.")
        return replace(self._venue, floor_level=self.floor.optional)

    def show(self, glimpse: Glimpse) -> None:
        self.glimpse, self._venue = glimpse, glimpse.venue
        venue, crop = glimpse.venue, glimpse.venue.crop
        self.above.show_picture(*glimpse.above)
        self.side.show_picture(*glimpse.side)
        units = [(UNIT_NAMES[unit] + " (likely)" * (unit == glimpse.likely_unit), unit) for unit in METRES_PER_UNIT]
        self.unit.offer([(f"As the file states ({glimpse.stated_unit})", None)] * bool(glimpse.stated_unit) + units)
        self.unit.choose(venue.unit)
        self.up.offer((axis.replace("-", "−") + " (likely)" * (axis == glimpse.likely_up), axis) for axis in UP_AXES)
        self.up.choose(venue.up)
        self.doubt.setText(glimpse.doubt)
        self._form.setRowVisible(self.doubt, bool(glimpse.doubt))
        self.storey.offer([("As found", None), *((f"Floor at {number(z, 2)} m", z) for z in glimpse.floors)])
        self.storey.choose(venue.floor_level)
        self._form.setRowVisible(self.storey, len(glimpse.floors) > 1)
        crops = [(f"All but {counted(glimpse.strays, 'stray point')}" if glimpse.strays else "Everything", None)]
        everything = [("Everything", glimpse.whole)] * bool(glimpse.strays)
        self.strays.offer([*crops, *everything, *[("The crop as it is", crop)] * (crop not in (None, glimpse.whole))])
        self.strays.choose(crop)
        self._form.setRowVisible(self.strays, self.strays.count() > 1)

    def _reframe(self) -> None:
        """A crop and a floor level mean nothing in another frame."""
        if (self.unit.value, self.up.value) != (self._venue.unit, self._venue.up):
            self.floor.put(None)
            self._look(unit=self.unit.value, up=self.up.value, crop=None, floor_level=None)

    def _recrop(self) -> None:
        self._look(crop=self.strays.value)

    def _look(self, **changes: Any) -> None:
        self._venue, self.glimpse = replace(self._venue, **changes), None
        self._turned()

    def _set_floor(self, z: float | None) -> None:
        self.floor.put(z)
        self.side.glass.refresh()
        self._changed()

    def _paint_floor(self, painter: QPainter) -> None:
        with suppress(StudioError):
            if glimpse := self.glimpse:
                for z in glimpse.floors[:1] if self.floor.optional is None else [self.floor.value]:
                    self.side.stroke(painter, [[x, z] for x in glimpse.side.bounds[:, 0]], theme.GOOD)
