"""The strip that plays and scrubs the footage, and marks where something was found."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from studio.gui import theme
from studio.gui.remembered import Remembered
from studio.gui.track.state.player import Player
from studio.gui.track.views.layer import Findings
from studio.gui.views.marks import as_image
from studio.gui.widgets import Text, row, tool_button

INSET = 4
COLOURS = np.array([QColor(each).getRgb() for each in (theme.CANVAS, theme.BORDER, theme.GOOD)], np.uint8)
"""Of a frame that has not been looked at, one with nothing in it, and one with something."""


class Scrubber(QWidget):
    def __init__(self, player: Player, findings: Findings) -> None:
        super().__init__()
        self._player, self._findings, self._shown = player, findings, Remembered()
        self._states = np.zeros(0, int)
        self.setFixedHeight(26)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Drag to scrub. Green: something was found. Grey: nothing was. Black: not yet looked at.")

    def refresh(self) -> None:
        if self._shown.changed("marks", self._player.count, self._findings.version):
            counts = self._findings.counts()
            self._states = np.zeros(self._player.count, int)
            self._states[list(counts)] = 1 + np.array(list(counts.values()), bool)
            self.update()
        if self._shown.changed("place", self._player.index, self._findings.part):
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        count, width = len(self._states), self.width() - 2 * INSET
        if not count or width < 1:
            return
        # Where frames share a pixel, a single find must still show.
        pixels = COLOURS[np.maximum.reduceat(self._states, np.arange(width) * count // width)]
        if width > 6 * count:
            pixels[1:][np.diff(np.arange(width) * count // width) > 0] = np.array(QColor(theme.PANEL).getRgb())
        with QPainter(self) as painter:
            painter.drawImage(QRectF(INSET, 9, width, 8), as_image(pixels[None]))
            if part := self._findings.part:
                left, right = (INSET + each / count * width for each in (part.start, part.stop))
                for bar in ((left, 3, right - left, 2), (left, 3, 2, 19), (right - 2, 3, 2, 19)):
                    painter.fillRect(QRectF(*bar), QColor(theme.ACCENT))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.PANEL))
            painter.setBrush(QColor(theme.TEXT))
            painter.drawRoundedRect(QRectF(INSET + (self._player.index + 0.5) / count * width - 3, 2, 6, 22), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._player.go_to(int((event.position().x() - INSET) / (self.width() - 2 * INSET) * self._player.count))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class Timeline(QFrame):
    def __init__(self, player: Player, findings: Findings, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._player, self._play, self._shown = player, actions["play"], Remembered()
        self.scrubber, self.place = Scrubber(player, findings), Text(role="muted")
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._beat = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._beat.timeout.connect(player.advance)
        buttons = (tool_button(actions[name]) for name in ("previous_frame", "play", "next_frame"))
        layout = row(row(*buttons, spacing=2), self.scrubber, self.place, margins=(10, 6))
        layout.setStretchFactor(self.scrubber, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        player = self._player
        self.setVisible(player.count > 1)
        self.scrubber.refresh()
        if self._shown.changed("playing", player.playing):
            self._play.setIcon(theme.icon("pause" if player.playing else "play"))
            if player.playing and player.footage:
                self._beat.start(round(1000 * player.footage.period))
            else:
                self._beat.stop()
        self.place.setText(self._words(player.index))
        self.place.setFixedWidth(self.fontMetrics().horizontalAdvance(self._words(player.count - 1)) + 6)

    def _words(self, index: int) -> str:
        if (footage := self._player.footage) is None:
            return ""
        place = f"{index + 1:,} of {len(footage):,}"
        if not footage.is_video:
            return place
        minutes, seconds = divmod(round(footage.times[index] - footage.times[0], 2), 60)
        return f"{minutes:.0f}:{seconds:05.2f} · {place}"
