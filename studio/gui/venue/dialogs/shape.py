"""Asks for the numbers of what was drawn from above."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.coverage.goals import Mount
from studio.coverage.venue import Shape
from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, Corners, Name, Number, phrase, tick_box
from studio.runtime.errors import StudioError

KINDS = {
    "wall": ("Wall", "It runs along its corners, and blocks the view."),
    "obstacle": ("Obstacle", "It fills its outline, and blocks the view."),
    "erase": ("Erased area", "All within its outline and between these heights is removed."),
    "floor": ("Floor", "Area to cover that would not be found so."),
}


class ShapeDialog(FormDialog):
    def __init__(self, parent: QWidget, shape: Shape) -> None:
        title, advice = KINDS[shape.kind]
        super().__init__(parent, title, advice, "Apply")
        self.value: Shape | None = None
        self._shape = shape
        self.name, self.corners = QLineEdit(shape.name), Corners(shape.outline)
        self.bottom, self.top = Number("The bottom", shape.bottom), Number("The top", shape.top)
        self.thickness = Number("The thickness", shape.thickness, ABOVE_ZERO)
        self.form.addRow("Name", self.name)
        self.form.addRow("From z", phrase(self.bottom, "to", self.top, "m"))
        self.form.addRow("Thickness", line := phrase(self.thickness, "m"))
        self.form.setRowVisible(line, shape.kind == "wall")
        self.form.addRow("Corners x, y", self.corners)

    def use(self) -> None:
        shape, bottom, top = self._shape, self.bottom.value, self.top.value
        if top < bottom or (top == bottom and shape.kind != "floor"):
            raise StudioError("The top must be above the bottom.")
        outline, name = self.corners.outline(2 if shape.kind == "wall" else 3), self.name.text().strip()
        self.value = replace(shape, outline=outline, bottom=bottom, top=top, thickness=self.thickness.value, name=name)


class MountDialog(FormDialog):
    def __init__(self, parent: QWidget, mount: Mount) -> None:
        advice = "A pole has one corner, and a rail more. Once there is a mount, suggested cameras go only on mounts."
        super().__init__(parent, "Mount", advice, "Apply")
        self.value: Mount | None = None
        self.name, self.z, self.corners = Name(mount.name), Number("The height", mount.z), Corners(mount.outline)
        self.area = tick_box("Anywhere inside the outline", mount.closed)
        self.form.addRow("Name", self.name)
        self.form.addRow("At z", phrase(self.z, "m"))
        self.form.addRow("Corners x, y", self.corners)
        self.form.addRow("", self.area)

    def use(self) -> None:
        closed = self.area.isChecked()
        self.value = Mount(self.name.value, self.corners.outline(3 if closed else 1), self.z.value, closed)
