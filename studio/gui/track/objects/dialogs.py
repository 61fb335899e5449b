"""Asks for a map's real size, for its origin and axes, and for a recording."""

import time
from functools import partial

import numpy as np
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from studio.gui import wording
from studio.gui.dialogs.form import FormDialog
from studio.gui.track.objects import jobs
from studio.gui.track.objects.state import Objects
from studio.operations.footage import LONGEST_RECORDING
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.scanning import frame

COLOURS = "red", "green", "blue"


class _Choice(QComboBox):
    def __init__(self, changes: dict[str, jobs.Change | None]) -> None:
        super().__init__()
        self._changes = changes
        self.addItems(list(changes))

    @property
    def change(self) -> jobs.Change | None:
        return self._changes[self.currentText()]


class SizeDialog(FormDialog):
    def __init__(self, parent: QWidget, objects: Objects) -> None:
        advice = "Measure one long distance on the real object."
        if len(picked := objects.picked) < 2:
            advice += " The box holds only what was mapped, so two points are more exact: cancel, and P picks them."
        super().__init__(parent, "Real size", advice, "Set size")
        self._objects, self.known, self.length = objects, QComboBox(), QLineEdit()
        self._sizers = {
            f"The box's side along {axis} ({colour})": partial(frame.sized_by_side, axis=axis)
            for axis, colour in zip(frame.AXES, COLOURS, strict=True)
        }
        if len(picked) >= 2:
            self._sizers = {
                "From A to B": partial(frame.sized_by_points, first=picked[0], second=picked[1])
            } | self._sizers
        self.known.addItems(list(self._sizers))
        if len(picked) < 2 and objects.selected:
            self.known.setCurrentIndex(int(np.argmax(objects.selected.extent)))
        self.form.addRow("Distance", self.known)
        self.form.addRow("Length, mm", self.length)
        self.length.setFocus()

    def use(self) -> None:
        metres = wording.typed_number(self.length.text().strip().removesuffix("mm")) / 1000
        if metres <= 0:
            raise StudioError("Give a length above zero, in millimetres.")
        self._objects.change(partial(self._sizers[self.known.currentText()], metres=metres))


class FrameDialog(FormDialog):
    def __init__(self, parent: QWidget, objects: Objects) -> None:
        advice = (
            "Poses are of this frame, and the model stands along z. To use points of the map, pick them first with P."
        )
        super().__init__(parent, "Origin and axes", advice, "Set")
        self._objects, picked = objects, objects.picked
        origins: dict[str, jobs.Change | None] = (
            {"At A": partial(frame.with_origin, origin=picked[0])} if picked else {}
        )
        origins |= {
            "As it is": None,
            "In the middle of the box": partial(frame.with_origin, origin="centre"),
            "In the middle of its bottom": partial(frame.with_origin, origin="bottom"),
        }
        axes: dict[str, jobs.Change | None] = {}
        if len(picked) == 3:
            axes["x from A to B, y towards C"] = partial(
                frame.with_axes, origin=np.zeros(3), along_x=picked[1] - picked[0], towards_y=picked[2] - picked[0]
            )
        axes |= {"As they are": None, "Along the object's faces": frame.squared}
        for axis, colour in zip(frame.AXES, COLOURS, strict=True):
            axes[f"A quarter turn about {axis} ({colour})"] = partial(frame.turned, axis=axis)
        self.origin, self.axes = _Choice(origins), _Choice(axes)
        self.form.addRow("Origin", self.origin)
        self.form.addRow("Axes", self.axes)

    def use(self) -> None:
        changes = [change for change in (self.axes.change, self.origin.change) if change]
        # A is given in the old axes, and the box is that of the new ones.
        if self.origin.currentText() == "At A":
            changes.reverse()
        if changes:
            self._objects.change(partial(jobs.in_turn, changes))


class RecordDialog(FormDialog):
    def __init__(self, parent: QWidget, objects: Objects) -> None:
        advice = "Filming starts at once. Turn the object slowly, all the way round. The video is kept, and then opens."
        super().__init__(parent, "Record from a webcam", advice, "Record")
        self._reel, self.device = objects.reel, QSpinBox(maximum=99)
        self.seconds = QSpinBox(minimum=1, maximum=LONGEST_RECORDING, value=20)
        self.form.addRow("Webcam", self.device)
        self.form.addRow("Seconds", self.seconds)

    def use(self) -> None:
        reel, out = self._reel, data_folder() / "recordings" / f"Webcam {time.strftime('%Y-%m-%d %H.%M.%S')}.mp4"
        camera = reel.lens.source if reel.lens and not reel.is_sample else None
        reel.prepare(partial(jobs.record, self.device.value(), self.seconds.value(), camera, out), reel.show)
