"""The lists: the layouts with their cameras, what is drawn on the venue, and the blind spots."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from studio.coverage.colours import BLIND
from studio.coverage.goals import Mount, Zone
from studio.coverage.layout import PlacedCamera
from studio.coverage.summary import requirement_words
from studio.coverage.venue import Shape
from studio.gui import theme, wording
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.state.scheme import FIRST_LAYOUT, Item, Pick, noun_of
from studio.gui.venue.state.standing import Standing
from studio.gui.venue.views.overlay import LOOKS
from studio.gui.views.lists import Entry, ListPanel
from studio.gui.widgets import STRETCH, column, header, narrow_choice, refill, row, tool_button


class LayoutChooser(QWidget):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._scheme, self.box = desk.scheme, narrow_choice("The layout of cameras on show (PgDown)")
        self.box.activated.connect(self._scheme.show_layout)
        buttons = (tool_button(actions[f"{verb}_layout"]) for verb in ("new", "duplicate", "rename", "delete"))
        self.setLayout(column(header("Layout", STRETCH, *buttons), row(self.box, margins=(10, 2)), spacing=0))

    def refresh(self) -> None:
        scheme = self._scheme
        names = [each.layout.name for each in scheme.layouts] or [FIRST_LAYOUT.name]
        refill(self.box, names, scheme.layouts.index(scheme.layout) if scheme.layout else 0)
        self.box.setEnabled(scheme.record is not None)


class ItemList(ListPanel):
    """The items of some kinds. A double click edits one."""

    def __init__(
        self, desk: Desk, title: str, empty: str, kinds: Sequence[type[Item]], buttons: Sequence[QAction], edit: QAction
    ) -> None:
        super().__init__(title, empty, buttons, lambda index: desk.scheme.select(self._picks[index]))
        self._scheme, self._covering, self._kinds = desk.scheme, desk.covering, kinds
        self._picks: list[Pick] = []
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.doubleClicked.connect(edit.trigger)

    def refresh(self) -> None:
        stored, pick = self._scheme.stored, self._scheme.pick
        idle = picture.idle if (picture := self._covering.picture.value) else frozenset()
        if self._shown.changed("items", stored, pick, idle, self._remarks()):
            items = {each: item for each, item in (stored.items if stored else {}).items() if each.kind in self._kinds}
            self._picks, entries = list(items), [self._remarked(item, _entry(item, idle)) for item in items.values()]
            self._show(len(entries), entries.__getitem__, self._picks.index(pick) if pick in items else -1)
            self.note.setText(f"{len(items)}  " if items else "")

    def _remarks(self) -> object:
        """All that `_remarked` depends on."""
        return None

    def _remarked(self, item: object, entry: Entry) -> Entry:
        return entry


class SpotList(ListPanel):
    def __init__(self, desk: Desk, step: QAction) -> None:
        covering, empty = desk.covering, "Floor that misses its requirement is listed here, the largest patch first."
        super().__init__("Blind spots", empty, [step], lambda index: covering.show_spot(covering.spots[index]))
        self._desk = desk
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def refresh(self) -> None:
        spots, chosen = self._desk.covering.spots, self._desk.covering.spot
        picture = self._desk.covering.picture.value
        self.note.setText("of cameras " if picture and picture.reach else "")
        if not self._desk.scheme.dragging and self._shown.changed("spots", spots, chosen):
            icon = theme.badge("eye-off-outline", "#{:02x}{:02x}{:02x}".format(*BLIND))
            entries = [
                Entry(f"{number}. {spot.zone}", icon, f"Around {wording.numbers(spot.centre, 1)} m", area(spot.area))
                for number, spot in enumerate(spots, 1)
            ]
            self._show(len(entries), entries.__getitem__, spots.index(chosen) if chosen in spots else -1)


def area(square_metres: float) -> str:
    return f"{square_metres:,.{0 if square_metres >= 100 else 1 if square_metres >= 1 else 2}f} m²"


def describe(item: Item) -> str:
    match item:
        case PlacedCamera(camera=camera):
            return f"{camera.width} × {camera.height}, {math.degrees(camera.field_of_view[0]):.0f}° across"
        case Standing(marker=marker) if marker:
            what = f"Id {marker.id} of {marker.dictionary}, {marker.side * 1000:g} mm"
            return f"{what}, {wording.counted(len(item.signs), 'sign')}"
        case Standing():
            size = f"{wording.lengths(np.ptp(item.bounds, axis=0), ' × ')}, " if item.box else ""
            return size + wording.counted(len(item.signs), "sign")
        case Zone():
            return f"To be {requirement_words(item.requirement)}."
        case Mount():
            return f"Suggested cameras may hang here, at z = {wording.number(item.z, 2)} m."
        case Shape():
            return f"From z = {wording.number(item.bottom, 2)} to {wording.number(item.top, 2)} m."


def _entry(item: Item, idle: frozenset[str]) -> Entry:
    noun = noun_of(item)
    name, icon = item.name or noun.capitalize(), theme.badge(*LOOKS[noun])
    if isinstance(item, PlacedCamera) and item.name in idle:
        return Entry(
            name, icon, f"{name} is inside something, or faces away from the venue.", "sees nothing", theme.BAD
        )
    if isinstance(item, PlacedCamera):
        return Entry(
            name, icon, f"{name}\n{describe(item)}\n{item.source}".strip(), "fixed" * item.fixed, theme.WARNING
        )
    return Entry(name, icon, f"{name}\n{describe(item)}", "" if name.lower().startswith(noun) else noun)
