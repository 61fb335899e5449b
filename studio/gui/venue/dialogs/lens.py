"""The fields that choose a lens."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFormLayout

from studio.coverage.lenses import PRESETS, datasheet_camera
from studio.geometry.camera import Camera
from studio.gui.state.cameras import usable_cameras
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, DEGREE, Choice, Number, phrase
from studio.operations.coverage import USUAL_LENS
from studio.project.document import Document

DATASHEET = "From a datasheet"


def calibrated_lenses(document: Document) -> list[tuple[str, tuple[Camera, str]]]:
    """A title for each of the project's cameras, with its source."""
    return [
        (f"{each.camera.width} × {each.camera.height}, {each.source}", (each.camera, each.source))
        for each in usable_cameras(document)
    ]


class LensFields:
    """A preset, one of the project's cameras, or datasheet values. Typing a value chooses the last."""

    def __init__(self, form: QFormLayout, document: Document, current: tuple[Camera, str] | None = None) -> None:
        presets = [(name, (camera, name)) for name, camera in PRESETS.items()]
        known = [*presets, *calibrated_lenses(document)]
        same = next((value for _, value in known if current and value[0] == current[0]), None)
        own = [("As it is", current)] if current and not same else []
        self.choice = Choice([*own, *known, (DATASHEET, None)])
        self.choice.choose(same or current or (PRESETS[USUAL_LENS], USUAL_LENS))
        self.width, self.height = (Number(f"The {side}", None, 16, 100_000) for side in ("width", "height"))
        self.across = Number("The field of view", None, ABOVE_ZERO, scale=DEGREE)
        self.down = Number("The field of view", None, ABOVE_ZERO, scale=DEGREE, blank="optional")
        self.fisheye = QCheckBox("Fisheye")
        form.addRow("Lens", self.choice)
        form.addRow("Resolution", phrase(self.width, "×", self.height, "pixels"))
        form.addRow("Field of view", phrase(self.across, "×", self.down, "degrees"))
        form.addRow("", self.fisheye)
        fields = self.width, self.height, self.across, self.down
        for changed in (*(field.textEdited for field in fields), self.fisheye.clicked):
            changed.connect(lambda: self.choice.choose(None))
        self.choice.currentIndexChanged.connect(self._fill)
        self._fill()

    @property
    def value(self) -> tuple[Camera, str]:
        """With a phrase for where it came from."""
        if self.choice.value:
            return self.choice.value
        size, fisheye = (self.width.whole, self.height.whole), self.fisheye.isChecked()
        return datasheet_camera(*size, self.across.value, self.down.optional, fisheye), "datasheet values"

    def _fill(self) -> None:
        """The second angle stays blank, so that it follows when another value is typed."""
        if self.choice.value:
            camera = self.choice.value[0]
            across, down, _ = camera.field_of_view
            self.width.put(camera.width)
            self.height.put(camera.height)
            self.across.put(round(np.degrees(across), 1) * DEGREE)
            self.down.put(None)
            self.down.setPlaceholderText(f"{np.degrees(down):.0f}")
            self.fisheye.setChecked(camera.fisheye)
        else:
            self.down.setPlaceholderText("optional")
