"""Layouts side by side."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QBoxLayout, QDialog, QGridLayout

from studio.coverage import colours
from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.summary import percent, requirement_words
from studio.coverage.venue import Venue
from studio.gui import theme
from studio.gui.dialogs.table import Table, close_button
from studio.gui.venue.dialogs.errand import Errand
from studio.gui.venue.dialogs.sheet import Sheet
from studio.gui.widgets import STRETCH, Line, Text, column, plain_tip, row
from studio.operations.coverage import Compared, compare_layouts

if TYPE_CHECKING:
    from studio.gui.window import Window

KEY = {"Met": colours.MET, "Not met": colours.BLIND, "Unverified": colours.UNVERIFIED}
AIM_LENGTH = 16


class CompareDialog(QDialog):
    """The maps pan and zoom together."""

    def __init__(self, window: "Window", venue: Venue, goals: Goals, layouts: Sequence[Layout]) -> None:
        super().__init__(window)
        self.setWindowTitle("Compare layouts")
        self.value: list[Compared] = []
        self._goals, self._size, self._layouts = goals, venue.voxel_size, layouts
        self.maps = [Sheet(partial(self._paint, index)) for index in range(len(layouts))]
        self._titles = [Line(layout.name, "strong") for layout in layouts]
        grid, across = QGridLayout(), len(layouts) if len(layouts) < 4 else int(np.ceil(np.sqrt(len(layouts))))
        for index, (title, sheet) in enumerate(zip(self._titles, self.maps, strict=True)):
            grid.addLayout(column(title, sheet, spacing=4), *divmod(index, across))
            grid.setColumnStretch(index % across, 1)
            sheet.view.sigRangeChangedManually.connect(partial(self._follow, sheet))
        self.table = Table(["", *(layout.name for layout in layouts), "Requirement"])
        self.table.setFixedHeight(190)
        self.definition, self.errand = Text(role="muted", wrap=True), Errand(window, self)
        key = row(*(_swatch(*entry) for entry in KEY.items()), Text("Grey floor is not counted.", "muted"), STRETCH)
        layout = column(grid, key, self.table, self.definition, row(self.errand, close_button(self)), margins=(22, 18))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(1060, 680)
        self.errand.start(partial(compare_layouts, venue, list(layouts), goals=goals), self._show)

    def _show(self, compared: list[Compared]) -> None:
        self.value, summaries = compared, [each.summary for each in compared]
        for each, title, sheet in zip(compared, self._titles, self.maps, strict=True):
            plan = each.floor_map
            shades = np.array([colours.OCCUPIED, colours.BLIND, colours.UNVERIFIED, colours.MET], np.uint8)
            pixels = shades[np.sum([plan.zone >= 0, plan.met_if_clear, plan.met], axis=0)]
            bounds = each.origin[:2] + np.outer([0, self._size], plan.met.shape)
            sheet.show_picture(pixels.transpose(1, 0, 2)[::-1], bounds)
            title.setText(f"{percent(each.summary.share)}   {each.layout.name}")
        rows = [["Cameras", *(str(len(each.layout.cameras)) for each in compared), ""]]
        for zones in zip(*(summary.zones for summary in summaries), strict=True):
            name = f"{zones[0].name}, {zones[0].area:,.0f} m²"
            rows.append(
                [
                    name,
                    *(percent(zone.share) for zone in zones),
                    requirement_words(zones[0].requirement) + f", at {zones[0].height:g} m",
                ]
            )
        if len(rows) != 2:
            rows.append(["All zones", *(percent(summary.share) for summary in summaries), ""])
        largest = (f"{max((spot.area for spot in each.blind_spots), default=0):,.1f} m²" for each in summaries)
        self.table.show_rows([*rows, ["Largest blind spot", *largest, ""]])
        for index, cells in enumerate(rows):
            if (item := self.table.topLevelItem(index)) and cells[-1]:
                item.setToolTip(len(cells) - 1, plain_tip(cells[-1]))
        self.definition.setText(summaries[0].definition)

    def _follow(self, leader: Sheet, *_: object) -> None:
        for sheet in self.maps:
            if sheet is not leader:
                sheet.view.setRange(leader.view.viewRect(), padding=0)

    def _paint(self, index: int, painter: QPainter) -> None:
        if not self.value:
            return
        sheet = self.maps[index]
        for zone in self._goals.zones:
            sheet.stroke(painter, [*zone.outline, zone.outline[0]], theme.TEXT, 1)
        for placed in self._layouts[index].cameras:
            place, aim = placed.venue_from_camera.translation[:2], placed.venue_from_camera.rotation[:2, 2]
            sheet.stroke(painter, [place, place + aim * AIM_LENGTH * sheet.view.viewPixelSize()[0]], "white", 2)
            painter.setPen(QColor(theme.CANVAS))
            painter.setBrush(QColor("white"))
            painter.drawEllipse(sheet.position_of(place), 4.5, 4.5)


def _swatch(text: str, colour: colours.Colour) -> QBoxLayout:
    patch = Text()
    patch.setFixedSize(13, 13)
    patch.setStyleSheet(f"background: {QColor(*colour).name()}; border-radius: 3px;")
    return row(patch, Text(text), spacing=5, margins=(3, 0))
