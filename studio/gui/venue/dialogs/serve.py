"""Asks whom to serve, and then shows the address as a QR code."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialogButtonBox, QRadioButton
from shiboken6 import isValid

from studio.geometry.arrays import Mask
from studio.gui.dialogs.files import PathField
from studio.gui.dialogs.form import FormDialog
from studio.gui.state.serving import Offer
from studio.gui.venue.dialogs.fields import Number, phrase
from studio.gui.views.marks import as_image
from studio.gui.widgets import Text, column, frame
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.gui.window import Window

ADVICE = "A visitor's phone shows where it is, from a photo of a landmark. Photos are not stored."
PEM = ".pem", ".crt", ".cer", ".key"
CODE_SIDE = 260


class ServeDialog(FormDialog):
    """The button starts the server, and then stops it. Closing the dialog leaves it running."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window, "Serve to phones", ADVICE, "Start")
        self._serving, self._session = window.workspace.serving, window.workspace.session
        offer = self._serving.offer
        self.local = QRadioButton("This computer only, to try it out")
        self.network = QRadioButton("Phones on this network that have scanned the code")
        (self.network if offer.network else self.local).setChecked(True)
        self.port = Number("The port", offer.port, 0, 65535)
        self.certificate = PathField("Certificate", "Optional: the live camera needs one", PEM, offer.certificate)
        self.key = PathField("The certificate's key", "The certificate's private key", PEM, offer.key)
        self.code, self.address, self.state = Text(), Text(role="strong", wrap=True), Text(role="muted", wrap=True)
        self.address.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for text in (self.code, self.address, self.state):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.form.addRow("For", frame("", column(self.local, self.network, spacing=2)))
        self.form.addRow("Port", phrase(self.port))
        self.form.addRow("Certificate", self.certificate)
        self.form.addRow("Key", self.key)
        for text in (self.code, self.address, self.state):
            self.form.addRow(text)
        for buttons in self.findChildren(QDialogButtonBox):
            buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self.finished.connect(self._timer.stop)
        self._refresh()

    def use(self) -> None:
        if self._serving.job:
            self._serving.stop()
        else:
            offer = Offer(self.network.isChecked(), self.port.whole, self.certificate.value, self.key.value)
            self._serving.start(offer, self._failed)
        self._refresh()

    def accept(self) -> None:
        """It stays open, to show the code."""

    def _failed(self, error: Exception) -> None:
        if isValid(self) and self.isVisible() and isinstance(error, StudioError):
            self.problem.tell(error)
        else:
            self._session.report(error)

    def _refresh(self) -> None:
        job, address = self._serving.job, self._serving.address
        self.use_button.setText("Stop" if job else "Start")
        for index, shown in enumerate([not job] * 4 + [bool(address)] * 2 + [bool(job)]):
            self.form.setRowVisible(index, shown)
        if address is None:
            self.state.setText(f"{(job and job.stage) or 'Starting'}…")
            self.address.clear()
            return
        if self.address.text() != address.url:
            self.address.setText(address.url)
            self.code.setPixmap(_picture(address.qr))
        lines = ["Only this computer can open it." if address.local else "Anyone who has this code can use it."]
        lines += ["With no certificate, phones can take photos but have no live camera."] * (
            not address.local and not address.secure
        )
        lines += ["The venue has changed since. Stop and start again to serve that."] * self._serving.outdated
        self.state.setText("\n".join([*lines, "It serves until you stop it or close the project."]))


def _picture(dark: Mask) -> QPixmap:
    scale = max(CODE_SIDE // len(dark), 3)
    grey = np.where(dark, 0, 255).astype(np.uint8).repeat(scale, 0).repeat(scale, 1)
    return QPixmap.fromImage(as_image(grey))
