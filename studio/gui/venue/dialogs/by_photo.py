"""Places a camera by one of its photos."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QDialog, QFormLayout

from studio.coverage.aiming import angles
from studio.coverage.layout import PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.venue import Venue
from studio.formats.photo import Photo
from studio.formats.suffixes import PHOTO_SUFFIXES
from studio.geometry.arrays import Floats
from studio.gui import theme
from studio.gui.dialogs.files import choose_files
from studio.gui.stage import in_photo
from studio.gui.venue.dialogs import jobs
from studio.gui.venue.dialogs.errand import Errand
from studio.gui.venue.dialogs.fields import Choice, Name
from studio.gui.venue.dialogs.lens import calibrated_lenses
from studio.gui.venue.dialogs.methods import ByCalibration, ByObject, ByPairs, Method
from studio.gui.venue.dialogs.picker import Picker
from studio.gui.venue.dialogs.sheet import Sheet
from studio.gui.views.marks import PAIR_COLOUR, paint_marker
from studio.gui.widgets import Text, answer_buttons, column, dialog_button, row, stacked
from studio.gui.wording import confidence, lengths, numbers, pixels
from studio.operations.placing import Placement

if TYPE_CHECKING:
    from studio.gui.window import Window

PANEL_HEIGHT = 176


class PhotoPlacementDialog(QDialog):
    """The photo is beside the venue. Each change of what is marked in them places the camera again."""

    def __init__(self, window: "Window", venue: Venue) -> None:
        super().__init__(window)
        self.setWindowTitle("Place a camera by a photo")
        self.value: PlacedCamera | None = None
        self.placement: Placement | None = None
        self._document = document = window.workspace.session.document
        self._size = 0, 0
        self._reading, self.errand = Errand(window, self), Errand(window, self, self._refresh)
        self.sheet, self.picker = Sheet(self._paint_photo, photo=True), Picker(window, self, venue, self._venue_marks)
        self.pairs, self.object = ByPairs(self._solve), ByObject(document, self._solve)
        self.calibration = ByCalibration(document, self._solve)
        methods: list[Method] = [self.pairs, self.object, self.calibration]
        self.method, self._panels = Choice((each.title, each) for each in methods), stacked(*methods)
        self._panels.setFixedHeight(PANEL_HEIGHT)
        self._paths = [photo.path for photo in sorted(document.photos.values(), key=lambda photo: photo.order)]
        self.photo, self.lens, self.name = Choice(), Choice(), Name()
        self.photo.setPlaceholderText("Choose a photo")
        self.photo.offer((path.name, path) for path in self._paths)
        self.browse = dialog_button("Other…", lambda: choose_files(self, "Photo", PHOTO_SUFFIXES, self._add_photo))
        self.outcome, self.hint = Text(wrap=True), Text(role="muted", wrap=True)
        self._buttons, self.use_button = answer_buttons(self, "Add camera", self._use)
        self._lay_out()
        self.photo.activated.connect(self._read)
        self.method.currentIndexChanged.connect(self._panels.setCurrentIndex)
        for changed in (self.method.currentIndexChanged, self.lens.activated):
            changed.connect(self._solve)
        self.sheet.clicked.connect(self._clicked)
        self.picker.picked.connect(lambda point: self.method.value.venue_clicked(point))
        self._solve()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("Place it by", self.method)
        form.addRow("Photo", photo := row(self.photo, self.browse))
        photo.setStretch(0, 1)
        form.addRow("Lens", self.lens)
        form.addRow("Name", self.name)
        form.addRow(self.outcome)
        views, controls = row(self.sheet, self.picker), row(form, self._panels, spacing=18)
        for halves in (views, controls):
            halves.setStretch(0, 1)
            halves.setStretch(1, 1)
        foot = row(self.errand, self._reading, self._buttons)
        foot.setStretch(0, 1)
        layout = column(self.hint, views, controls, foot, margins=(18, 14))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(1200, 700)

    def _add_photo(self, paths: list[Path]) -> None:
        self._paths = list(dict.fromkeys([*self._paths, paths[0]]))
        self.photo.offer((path.name, path) for path in self._paths)
        self.photo.choose(paths[0])
        self._read()

    def _read(self) -> None:
        self._size = 0, 0
        self.sheet.empty()
        for method in (self.pairs, self.object):
            method.forget()
        self._solve()
        self._reading.start(partial(jobs.photo, self.photo.value), self._show_photo)

    def _show_photo(self, photo: Photo) -> None:
        """Only a lens of the photo's size is offered."""
        height, width = photo.pixels.shape[:2]
        self._size = width, height
        self.sheet.show_picture(photo.pixels, [[-0.5, -0.5], [width - 0.5, height - 0.5]])
        known = [*calibrated_lenses(self._document), *((name, (lens, name)) for name, lens in PRESETS.items())]
        fitting = [(title, value) for title, value in known if (value[0].width, value[0].height) == self._size]
        self.lens.offer([("Find it from the photo", None), *fitting])
        record = next((each for each in self._document.photos.values() if each.path == self.photo.value), None)
        if own := record and self._document.camera_of(record):
            self.lens.choose((own.camera, own.source))
        self.name.setText(self.photo.value.stem)
        self._solve()

    def _clicked(self, x: float, y: float) -> None:
        if in_photo((x, y), *self._size):
            self.method.value.photo_clicked((x, y))

    def _solve(self) -> None:
        self.errand.stop()
        self._take(None)
        lens = self.lens.value and self.lens.value[0]
        with self.errand.problem.catching():
            if self._ready and (job := self.method.value.job(self.photo.value, lens)):
                self.errand.start(job, self._take)

    @property
    def _ready(self) -> bool:
        return self.method.value is self.calibration or self._size != (0, 0)

    def _take(self, placement: Placement | None) -> None:
        if placement and self.lens.value and placement.calibration is None:
            source = f"{placement.placed.source.rpartition('lens: ')[0]}lens: {self.lens.value[1]}"
            placement = replace(placement, placed=replace(placement.placed, source=source))
        self.placement = placement
        self.method.value.show_placement(placement)
        self.picker.show_camera(placement.placed if placement else None)
        self.outcome.setText(_described(placement) if placement else "")
        self.outcome.set_role("good" if placement else "")
        if placement and not self.name.text():
            self.name.setText("Camera")
        self._refresh()

    def _refresh(self) -> None:
        self.hint.setText(self.method.value.hint if self._ready else "Choose a photo that the camera took.")
        for widget in (self.photo, self.browse, self.lens):
            widget.setEnabled(self.method.value is not self.calibration)
        self.sheet.setVisible(self.method.value is not self.calibration)
        self.use_button.setEnabled(self.placement is not None)
        self.sheet.glass.refresh()

    def _venue_marks(self) -> list[tuple[Floats, str]]:
        return self.method.value.venue_marks()

    def _paint_photo(self, painter: QPainter) -> None:
        method: Method = self.method.value
        for line in method.photo_lines():
            self.sheet.stroke(painter, line, theme.ACCENT, 2)
        for pixel, text in method.photo_marks():
            paint_marker(painter, self.sheet.position_of(pixel), text, PAIR_COLOUR)

    def _use(self) -> None:
        if self.placement:
            self.value = replace(self.placement.placed, name=self.name.text().strip() or "Camera")
            self.accept()


def _described(placement: Placement) -> str:
    pose, sigma = placement.placed.venue_from_camera, placement.position_sigma
    pan, tilt, _ = np.degrees(angles(pose))
    place = f"At {numbers(pose.translation, 2)} m" + (f", give or take {lengths([sigma])}" if sigma else "")
    rms, sure = placement.rms_px, placement.confidence
    fit = f"confidence {confidence(sure)}" if sure else f"the fit misses by {pixels(rms or 0)}"
    return f"{place}\nPan {numbers([pan])}°, tilt {numbers([tilt])}°; {fit}"
