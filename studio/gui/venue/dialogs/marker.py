"""Asks which printed marker is to be a landmark, and how it is mounted."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, Choice, Number, phrase
from studio.gui.venue.state.standing import Standing, check_markers
from studio.markers.dictionaries import STANDARD
from studio.operations.landmarks import checked_marker
from studio.operations.standing import SURFACES, mounted
from studio.positioning.printed import PrintedMarker

ADVICE = (
    "A printed marker locates phones with no training. After Place, click beside a wall: the marker goes flat "
    "on it, facing the room. Two of them, half a metre or more apart, work better than one."
)
FIRST, EYE_LEVEL = PrintedMarker("5X5_100", 0, 0.15), 1.5


class MarkerFields:
    def __init__(self, dialog: FormDialog, marker: PrintedMarker) -> None:
        self.dictionary = Choice((name, name) for name in STANDARD)
        self.dictionary.setMinimumContentsLength(18)
        self.dictionary.choose(marker.dictionary)
        self.id, self.side = Number("The id", marker.id, 0), Number("The side", marker.side, ABOVE_ZERO, scale=1e-3)
        dialog.form.addRow("Dictionary", phrase(self.dictionary))
        dialog.form.addRow("Id", phrase(self.id))
        dialog.form.addRow("Side", phrase(self.side, "mm, of the black square"))

    @property
    def value(self) -> PrintedMarker:
        return checked_marker(PrintedMarker(self.dictionary.value, self.id.whole, self.side.value))


class MarkerDialog(FormDialog):
    """Its value is at x = y = 0, with its height above the floor as z."""

    def __init__(self, parent: QWidget, others: Sequence[Standing]) -> None:
        super().__init__(parent, "Marker as a landmark", ADVICE, "Place")
        self.value: Standing | None = None
        self._others, markers = others, [each.marker for each in others if each.marker]
        next_id = max((each.id + 1 for each in markers), default=0)
        like = markers[-1] if markers else FIRST
        self.marker = MarkerFields(self, PrintedMarker(like.dictionary, next_id, like.side))
        self.on = Choice((f"The {name}", name) for name in SURFACES)
        self.level = Number("The height", EYE_LEVEL, 0)
        self.on.activated.connect(lambda: self.level.put({"wall": EYE_LEVEL, "floor": 0}.get(self.on.value)))
        self.form.addRow("On", phrase(self.on))
        self.form.addRow("Height", phrase(self.level, "m above the floor, of its middle"))

    def use(self) -> None:
        marker = self.marker.value
        item = Standing(marker.name, None, mounted((0, 0, self.level.value), self.on.value), marker=marker)
        check_markers([*self._others, item])
        self.value = item
