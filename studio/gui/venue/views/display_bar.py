"""The strip over both views: which measure they show, and of which voxels."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from studio.gui.venue.display import MEASURES, MODES
from studio.gui.venue.state.desk import Desk
from studio.gui.venue.views.fields import HeightSlider
from studio.gui.views.bars import workspace_switch
from studio.gui.views.fields import Typed
from studio.gui.widgets import STRETCH, Text, choice_of, row
from studio.gui.wording import number, typed_number


class DisplayBar(QFrame):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, show = desk, desk.covering.show
        self.measure = choice_of(MEASURES.values())
        self.measure.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.measure.setToolTip(f"What the colours show (1 to {len(MEASURES)})")
        self.measure.activated.connect(lambda index: show(metric=list(MEASURES)[index]))
        tip = "The height above the floor, in metres ([ and ]). With none, each zone is shown at its own."
        self.slider = HeightSlider(tip, lambda metres: show(height=metres))
        self.level = Typed(desk.session, tip, lambda text: show(height=typed_number(text) if text else None))
        self.voxel = Typed(
            desk.session,
            "The side of a voxel, in metres (Ctrl+K)",
            lambda text: desk.set_voxel_size(typed_number(text)),
        )
        for field in (self.level, self.voxel):
            field.setFixedWidth(48)
        modes = workspace_switch(actions[mode] for mode in MODES)
        height = Text("Height", "muted"), self.slider, self.level, Text("m", "muted")
        size = Text("Voxel", "muted"), self.voxel, Text("m", "muted")
        self.setLayout(row(self.measure, modes, *height, STRETCH, *size, spacing=7, margins=(10, 4)))

    def refresh(self) -> None:
        covering, stored = self._desk.covering, self._desk.scheme.stored
        self.measure.setCurrentIndex(list(MEASURES).index(covering.display.metric))
        self.slider.show_height(covering.height, 0, covering.tallest)
        self.level.show_text(number(covering.height, 2))
        self.voxel.show_text(f"{stored.venue.voxel_size:g}" if stored else "")
