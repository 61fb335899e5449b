"""The library's maps, each with its tick and how it fares in the frame on show."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent

from studio.gui import theme
from studio.gui.track.objects.state import Objects
from studio.gui.views.lists import Entry, ListPanel

TICK_WIDTH = 32


class MapList(ListPanel):
    def __init__(self, objects: Objects, actions: Mapping[str, QAction]) -> None:
        empty = "No maps yet. Scan an object, or drop the file of a map."
        super().__init__(
            "Maps", empty, [actions[name] for name in ("add_maps", "save_map", "remove_map")], self._choose
        )
        self._objects, self._shelf = objects, objects.shelf
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.viewport().installEventFilter(self)

    def eventFilter(self, watched: object, event: object) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QMouseEvent.Type.MouseButtonRelease:
            row = self.list.indexAt(event.position().toPoint()).row()
            if event.position().x() < TICK_WIDTH and 0 <= row < len(self._shelf.names):
                self._shelf.toggle(self._shelf.names[row])
        return False

    def refresh(self) -> None:
        shelf, entries = self._shelf, []
        for name in shelf.names:
            tick = (
                ("checkbox-marked", self._objects.colour_of(name))
                if name in shelf.ticked
                else ("checkbox-blank-outline", theme.MUTED)
            )
            tip = f"{shelf.path_of(name)}\nTicked maps are tracked."
            entries.append(Entry(name, theme.badge(*tick), tip, *self._objects.standing(name)))
        if self._shown.changed("maps", entries, shelf.selected):
            self._show(len(entries), entries.__getitem__, shelf.names.index(shelf.selected) if shelf.selected else -1)

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self._shelf.names):
            self._shelf.select(self._shelf.names[row])
