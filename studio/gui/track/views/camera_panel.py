"""Chooses the footage's camera, and says what it is for the frame on show."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from studio.gui.remembered import Remembered
from studio.gui.track.state.lens import EXIF, Lens, project_lenses
from studio.gui.track.state.reel import Reel
from studio.gui.track.views.layer import Findings
from studio.gui.widgets import STRETCH, Text, column, header, narrow_choice, refill, tool_button


class CameraPanel(QWidget):
    def __init__(self, reel: Reel, findings: Findings, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._reel, self._findings, self._shown = reel, findings, Remembered()
        self._lenses: list[Lens | None] = []
        self.choice, self.note = narrow_choice(actions["choose_camera"].toolTip()), Text(wrap=True)
        self.choice.activated.connect(lambda index: reel.choose_lens(self._lenses[index]))
        strip = header("Camera", STRETCH, tool_button(actions["camera_file"]))
        self.setLayout(column(strip, column(self.choice, self.note, spacing=6, margins=(12, 0)), spacing=0))

    def refresh(self) -> None:
        lens, document = self._reel.lens, self._reel.session.document
        if self._shown.changed("choices", lens, document.cameras):
            self._lenses = list(dict.fromkeys([None, EXIF, *project_lenses(document), lens]))
            refill(self.choice, (each.name if each else "None" for each in self._lenses), self._lenses.index(lens))
        camera, phrase = self._findings.camera
        if camera:
            self.note.setText(f"Focal length {camera.fx:.1f} px, from {phrase}")
        else:
            self.note.setText(phrase if lens else "For poses, choose one or drop its file.")
        self.note.set_role("caution" if lens and phrase and not camera else "muted")
