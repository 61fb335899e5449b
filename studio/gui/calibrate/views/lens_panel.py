"""What is known of the lens before it is calibrated."""

from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.formats.photo import read_photo_header
from studio.gui.calibrate.state.bench import Bench
from studio.gui.remembered import Remembered
from studio.gui.widgets import STRETCH, Field, Line, choice_of, column, header, row
from studio.runtime.errors import StudioError

LENSES = {"auto": "Decide from the photos", "standard": "Standard", "fisheye": "Fisheye"}


class LensPanel(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._shown, solving = bench, Remembered(), bench.solving
        self._exif: float | None = None
        self.lens = choice_of(LENSES.values())
        self.lens.setToolTip("OpenCV's standard or fisheye model (L)")
        self.lens.activated.connect(lambda index: solving.choose(lens=list(LENSES)[index]))
        self.focal, self.pitch = Field(placeholderText="Lens, mm"), Field(placeholderText="Pixel, µm")
        self.focal.setToolTip("The lens's focal length from its datasheet, in millimetres (Shift+L)")
        self.pitch.setToolTip("The size of one of the photo's pixels on the sensor, in micrometres")
        self.focal.textEdited.connect(lambda text: solving.choose(focal_mm=text))
        self.pitch.textEdited.connect(lambda text: solving.choose(pitch_um=text))
        self.focal.returnPressed.connect(self.pitch.setFocus)
        self.pitch.returnPressed.connect(self.pitch.clearFocus)
        self.lens.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.prior = Line(role="muted")
        fields = column(self.lens, row(self.focal, self.pitch, spacing=6), self.prior, spacing=6, margins=(10, 0))
        layout = column(header("Lens and prior", STRETCH), fields, STRETCH, spacing=0)
        self.setLayout(layout)
        self.setFixedHeight(layout.sizeHint().height() + 10)

    def refresh(self) -> None:
        choices, photo = self._bench.solving.choices, self._bench.session.photo
        self.lens.setCurrentIndex(list(LENSES).index(choices.lens))
        for field, text in ((self.focal, choices.focal_mm), (self.pitch, choices.pitch_um)):
            if field.text() != text:
                field.setText(text)
        if self._shown.changed("exif", photo and photo.path):
            self._exif = None
            with suppress(StudioError):
                self._exif = read_photo_header(photo.path).focal_px if photo else None
        try:
            prior = choices.datasheet()[0]
            known = (
                f"{prior.focal_px:.0f} px, datasheet" if prior else f"{self._exif:.0f} px, EXIF" if self._exif else ""
            )
            self.prior.setText(f"Prior: {known}" if known else "No prior. A datasheet is optional.")
        except StudioError:
            self.prior.setText("Give both numbers, or neither.")
