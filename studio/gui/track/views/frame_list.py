"""The footage's photos as thumbnails. A video has only the timeline."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtGui import QAction, QIcon, QPainter
from PySide6.QtWidgets import QWidget

from studio.gui import wording
from studio.gui.remembered import Remembered
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.layer import Findings
from studio.gui.views.lists import Entry
from studio.gui.views.thumbnails import FileRows
from studio.gui.widgets import HEADER_HEIGHT, Line, column, header, placeholder, stacked, tool_button

VIDEO_HEIGHT = HEADER_HEIGHT + 70
TALLEST = 2**24 - 1
"""Qt's value for no limit."""


class _Rows(FileRows):
    def __init__(self, reel: Reel, findings: Findings) -> None:
        super().__init__(reel.workspace, reel.player.go_to)
        self._player, self._findings = reel.player, findings

    def show_photos(self, count: int) -> None:
        self.show_entries(count, lambda row: Entry("", QIcon(), str(self.path_at(row))), self._player.index)
        self._want_icons()

    def path_at(self, row: int) -> Path | None:
        footage = self._player.footage
        return footage.files[row] if footage and not footage.is_video and 0 <= row < len(footage) else None

    def paint_at(self, painter: QPainter, area: QRect, row: int) -> None:
        if path := self.path_at(row):
            self.paint_file(painter, area, path, self._findings.state_of(row))


class FrameList(QWidget):
    def __init__(self, reel: Reel, findings: Findings, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._reel, self._findings, self._shown = reel, findings, Remembered()
        self.list, self.note, self._count = _Rows(reel, findings), placeholder(""), Line(role="muted", right=True)
        self._pages = stacked(self.note, self.list)
        strip = header("Footage", self._count, tool_button(actions["close_footage"]))
        self.setLayout(column(strip, self._pages, spacing=2))

    def refresh(self) -> None:
        player, footage = self._reel.player, self._reel.player.footage
        state = footage, player.index, self._findings.version, self._reel.workspace.loading.icons_read
        if not self._shown.changed("frames", *state):
            return
        photos = len(footage) if footage and not footage.is_video else 0
        self._pages.setCurrentIndex(photos > 0)
        self.list.show_photos(photos)
        self._count.setText(wording.counted(len(footage), footage.noun) if footage else "")
        self.setMaximumHeight(VIDEO_HEIGHT if footage and footage.is_video else TALLEST)
        if footage:
            self.note.setText(f"A video of {1 / footage.period:.3g} frames a second. Space plays it.")
        else:
            self.note.setText("Drop photos here, a folder of them, or a video.")
