"""Asks for a camera's lens, place and aim."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from studio.coverage.aiming import aimed, angles
from studio.coverage.layout import PlacedCamera
from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, DEGREE, Name, Number, phrase, tick_box
from studio.gui.venue.dialogs.lens import LensFields

if TYPE_CHECKING:
    from studio.gui.window import Window

ADVICE = "Pan 0° looks along x, and 90° along y. Tilt is positive downward."
USUAL_TILT = 25 * DEGREE


class PlacedCameraDialog(FormDialog):
    """`position` is where a new camera starts."""

    def __init__(self, window: "Window", placed: PlacedCamera | None, position: Sequence[float] = (0, 0, 2.5)) -> None:
        super().__init__(window, *(("Camera", ADVICE, "Apply") if placed else ("New camera", ADVICE, "Add camera")))
        self.value: PlacedCamera | None = None
        self._placed = placed
        pose = placed.venue_from_camera if placed else aimed(position, 0, USUAL_TILT)
        self._before = [*pose.translation.tolist(), *angles(pose)]
        self.name = Name(placed.name if placed else "Camera")
        self.form.addRow("Name", self.name)
        current = (placed.camera, placed.source) if placed else None
        self.lens = LensFields(self.form, window.workspace.session.document, current)
        self.position = [Number(axis, value) for axis, value in zip("xyz", self._before, strict=False)]
        self.aim = [
            Number(name, value, -limit, limit, scale=DEGREE)
            for name, value, limit in zip(("Pan", "Tilt", "Roll"), self._before[3:], (360, 90, 360), strict=True)
        ]
        self.range = Number("The range", placed.range if placed else None, ABOVE_ZERO, blank="no limit")
        self.fixed = tick_box("Keep it when cameras are suggested", bool(placed and placed.fixed))
        self.form.addRow("Position x, y, z", phrase(*self.position, "m"))
        self.form.addRow("Pan, tilt, roll", phrase(*self.aim, "degrees"))
        self.form.addRow("Range", phrase(self.range, "m"))
        self.form.addRow("", self.fixed)

    def use(self) -> None:
        (camera, source), old = self.lens.value, self._placed
        values = [field.value for field in (*self.position, *self.aim)]
        pose = old.venue_from_camera if old and values == self._before else aimed(values[:3], *values[3:])
        source = old.source if old and old.camera == camera else source
        self.value = PlacedCamera(self.name.value, camera, pose, self.range.optional, self.fixed.isChecked(), source)
