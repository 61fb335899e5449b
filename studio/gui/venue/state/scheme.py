"""The project's venue, goals, layouts and landmarks, the selection among them, and the edit that a drag previews."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from studio.coverage.goals import Goals, Mount, Zone
from studio.coverage.layout import Layout, PlacedCamera
from studio.coverage.venue import Shape, Venue
from studio.gui.remembered import Remembered
from studio.gui.state.session import Session
from studio.gui.venue.state.standing import Extent, Standing, check_markers
from studio.operations.landmarks import landmarks_of
from studio.operations.venues import layouts_of, unused_name, venue_of
from studio.project.project import Edit
from studio.project.records import LayoutRecord, Record, VenueRecord, new_id
from studio.runtime.errors import StudioError

Drawn = Shape | Zone | Mount
Item = PlacedCamera | Standing | Drawn
HOMES: dict[type[Item], tuple[str, str]] = {
    PlacedCamera: ("layout", "cameras"),
    Standing: ("", "landmarks"),
    Zone: ("goals", "zones"),
    Mount: ("goals", "mounts"),
    Shape: ("venue", "shapes"),
}
"""For each kind of item, the part of a `Setup`, if any, and the field of it that holds them."""
FIRST_LAYOUT = Layout("Layout 1")


class Pick(NamedTuple):
    kind: type[Item]
    place: int


@dataclass(frozen=True)
class Setup:
    venue: Venue
    goals: Goals
    layout: Layout
    landmarks: tuple[Standing, ...] = ()

    def all_of(self, kind: type[Item]) -> tuple[Any, ...]:
        part, field = HOMES[kind]
        return getattr(getattr(self, part) if part else self, field)

    def with_all(self, kind: type[Item], items: Iterable[Item]) -> "Setup":
        part, field = HOMES[kind]
        changed: dict[str, Any] = {field: tuple(items)}
        return replace(self, **({part: replace(getattr(self, part), **changed)} if part else changed))

    def with_item(self, pick: Pick, item: Item | None) -> "Setup":
        """None removes it."""
        items = self.all_of(pick.kind)
        return self.with_all(pick.kind, (*items[: pick.place], *([item] if item else []), *items[pick.place + 1 :]))

    @cached_property
    def items(self) -> dict[Pick, Item]:
        return {Pick(kind, place): item for kind in HOMES for place, item in enumerate(self.all_of(kind))}


class Scheme:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._layout_id = ""
        self._known = Remembered()
        self._stored: Setup | None = None
        self._draft: Setup | None = None
        self.pick: Pick | None = None
        self.boxes: dict[str, Extent] = {}
        """By id, of the meshes that have been read."""

    @property
    def record(self) -> VenueRecord | None:
        return venue_of(self._session.document)

    @property
    def layouts(self) -> Sequence[LayoutRecord]:
        return layouts_of(self._session.document)

    @property
    def layout(self) -> LayoutRecord | None:
        return self._session.document.layouts.get(self._layout_id) or next(iter(self.layouts), None)

    @property
    def stored(self) -> Setup | None:
        if self._known.changed("stored", self._session.document, self._layout_id, self.boxes):
            record, layout = self.record, self.layout.layout if self.layout else FIRST_LAYOUT
            landmarks = landmarks_of(self._session.document)
            standing = tuple(Standing.of(each, self.boxes.get(each.mesh_id or "")) for each in landmarks)
            self._stored = Setup(record.venue, record.goals, layout, standing) if record else None
        return self._stored

    @property
    def setup(self) -> Setup | None:
        """As it is on screen, with a drag in progress."""
        stored = self.stored
        return stored and (self._draft or stored)

    @property
    def dragging(self) -> bool:
        return self._draft is not None

    @property
    def items(self) -> dict[Pick, Item]:
        return setup.items if (setup := self.setup) else {}

    @property
    def cameras(self) -> tuple[PlacedCamera, ...]:
        return setup.layout.cameras if (setup := self.setup) else ()

    @property
    def landmarks(self) -> tuple[Standing, ...]:
        return setup.landmarks if (setup := self.setup) else ()

    @property
    def landmark(self) -> Standing | None:
        return item if isinstance(item := self.selected, Standing) else None

    @property
    def selected(self) -> Item | None:
        return self.items.get(self.pick) if self.pick else None

    @property
    def camera(self) -> PlacedCamera | None:
        return item if isinstance(item := self.selected, PlacedCamera) else None

    def select(self, pick: Pick | None) -> None:
        self.pick = pick
        self._session.changed()

    def step(self, offset: int) -> None:
        picks = list(self.items)
        self.select(picks[(picks.index(self.pick) + offset) % len(picks)] if self.pick in picks else picks[0])

    def preview(self, item: Item | None) -> None:
        """Shows this in place of the selected item. None ends the preview."""
        stored = self.stored
        self._draft = stored.with_item(self.pick, item) if stored and self.pick and item else None
        self._session.changed()

    def change(self, title: str, **parts: Any) -> None:
        """Stores a new `venue`, `goals` or `layout`."""
        if stored := self.stored:
            self._commit(title, replace(stored, **parts))

    def change_venue(self, title: str, **fields: Any) -> None:
        if stored := self.stored:
            self.change(title, venue=replace(stored.venue, **fields))

    def add(self, item: Item) -> None:
        """It is selected, and numbered if it has no name of its own."""
        if stored := self.stored:
            others = stored.all_of(type(item))
            plain = noun_of(item).capitalize()
            named = replace(item, name=free_name(item.name or plain, others, item.name in ("", plain)))
            named = replace(named, id=new_id()) if isinstance(named, Standing) else named
            self._commit(f"add {named.name}", stored.with_all(type(item), (*others, named)))
            self.select(Pick(type(item), len(others)))

    def put(self, verb: str, item: Item | None) -> None:
        """Stores this in place of the selected item. None removes it."""
        self._draft = None
        if (stored := self.stored) and self.pick and (old := self.selected):
            if item and item.name != old.name:
                item = replace(item, name=free_name(item.name, stored.all_of(self.pick.kind)))
            self._commit(f"{verb} {old.name or noun_of(old)}", stored.with_item(self.pick, item))
            self.select(self.pick if item else None)

    def show_layout(self, place: int) -> None:
        if layouts := self.layouts:
            self._layout_id = layouts[place % len(layouts)].id
            self.select(None)

    def next_layout(self) -> None:
        self.show_layout(self.layouts.index(self.layout) + 1)

    def add_layout(self, layout: Layout) -> None:
        """It is shown, and numbered if it has no name or one that is taken."""
        if record := self.record:
            name = free_name(layout.name or "Layout", [each.layout for each in self.layouts], not layout.name)
            new = LayoutRecord(record.id, replace(layout, name=name))
            self._session.project.apply(Edit(f"add {name}", put=[new]))
            self.show_layout(self.layouts.index(new))

    def rename_layout(self, name: str) -> None:
        if not name:
            raise StudioError("A layout needs a name.")
        if any(each.layout.name == name and each is not self.layout for each in self.layouts):
            raise StudioError(f"There is already a layout called {name}.")
        if stored := self.stored:
            self.change("rename the layout", layout=replace(stored.layout, name=name))

    def remove_layout(self) -> None:
        if layout := self.layout:
            self._session.project.apply(Edit(f"delete {layout.layout.name}", remove=[layout]))
            self.select(None)

    def _commit(self, title: str, setup: Setup) -> None:
        record, layout = self.record, self.layout
        if record is None:
            return
        if len(setup.landmarks) > len(landmarks_of(self._session.document)):
            check_markers(setup.landmarks)
        put: list[Record] = []
        if (setup.venue, setup.goals) != (record.venue, record.goals):
            put.append(replace(record, venue=setup.venue, goals=setup.goals))
        if setup.layout != (layout.layout if layout else FIRST_LAYOUT):
            put.append(replace(layout, layout=setup.layout) if layout else LayoutRecord(record.id, setup.layout))
        before = {each.id: each for each in landmarks_of(self._session.document)}
        put += [new for each in setup.landmarks if (new := each.record(record.id)) != before.pop(each.id, None)]
        if put or before:
            self._session.project.apply(Edit(title, put=put, remove=list(before.values())))


def noun_of(item: Item) -> str:
    if isinstance(item, Shape):
        return {"erase": "erasure"}.get(item.kind, item.kind)
    return {PlacedCamera: "camera", Standing: "landmark"}.get(type(item), type(item).__name__.lower())


def is_closed(item: Drawn) -> bool:
    """Whether its outline encloses an area."""
    return item.closed if isinstance(item, Mount) else not (isinstance(item, Shape) and item.kind == "wall")


def free_name(wanted: str, others: Iterable[Item | Layout], numbered: bool = False) -> str:
    taken = {other.name for other in others}
    if not numbered:
        return unused_name(wanted, taken)
    return next(name for number in count(1) if (name := f"{wanted} {number}") not in taken)
