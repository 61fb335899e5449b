"""Asks for a photo's camera: from a file, from EXIF, from another photo, or typed in."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QMenu, QPushButton, QWidget

from studio.formats.suffixes import ALL_CAMERA_SUFFIXES
from studio.geometry.camera import Camera
from studio.gui.dialogs.files import choose_files
from studio.gui.state.cameras import TYPED, camera_fields, file_camera, known_cameras, typed_camera
from studio.gui.state.workspace import Workspace
from studio.gui.widgets import STRETCH, Problem, Text, answer_buttons, column, dialog_button, row, without_mnemonics
from studio.project.records import PhotoRecord


class CameraDialog(QDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, photo: PhotoRecord, calibrate: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Camera")
        self._workspace, self._photo = workspace, photo
        self._offered: tuple[Camera, str] | None = None
        centred = camera_fields(Camera.centred(1, photo.width, photo.height))
        hints = centred | {"fx": "fx (required)", "fy": "fy (same as fx)", "distortion": "k1 k2 p1 p2 k3 (none)"}
        self.fields = {name: QLineEdit(placeholderText=hint) for name, hint in hints.items()}
        for field in self.fields.values():
            field.textEdited.connect(self._typed)
        self.fisheye = QCheckBox("Fisheye lens, with OpenCV's k1 to k4")
        self.fisheye.clicked.connect(self._typed)
        self.calibrate_button = dialog_button("Calibrate…", self.reject)
        self.calibrate_button.setToolTip("Measure the camera in the Calibrate workspace (Ctrl+2)")
        self.calibrate_button.clicked.connect(lambda: calibrate())
        self.source, self.problem = Text("–", wrap=True), Problem()
        form = QFormLayout()
        form.addRow("Focal length, px", row(self.fields["fx"], self.fields["fy"]))
        form.addRow("Centre, px", row(self.fields["cx"], self.fields["cy"]))
        form.addRow("Distortion", self.fields["distortion"])
        form.addRow("", self.fisheye)
        form.addRow("Source", self.source)
        others = len(workspace.labelling.photos_that_could_share())
        self._share = QCheckBox(f"Also use it for the other photos of this size that have no pose ({others})", self)
        self._share.setChecked(True)
        self._share.setVisible(others > 0)
        buttons, self.use_button = answer_buttons(self, "Use camera", self._use)
        title = Text(f"Which camera took {photo.path.name}?", "strong", wrap=True)
        advice = Text(f"Load a calibration file, or type its values for {photo.width}×{photo.height} pixels.", "muted")
        parts = (
            column(title, advice, spacing=4),
            row(*self._offers(), self.calibrate_button, STRETCH),
            form,
            self._share,
            self.problem,
            buttons,
        )
        self.setLayout(column(*parts, spacing=14, margins=(22, 18)))
        self.setMinimumWidth(470)
        self.fields["fx"].setFocus()
        if current := workspace.session.camera:
            self._offer(current.camera, current.source)

    def load(self, paths: list[Path]) -> None:
        with self.problem.catching():
            self._offer(*file_camera(paths[0], self._photo))

    def _offers(self) -> list[QPushButton]:
        from_file = dialog_button(
            "Load file…", lambda: choose_files(self, "Camera file", ALL_CAMERA_SUFFIXES, self.load)
        )
        known, menu = QPushButton("From EXIF or this project", autoDefault=False), QMenu(self)
        for camera, source in known_cameras(self._workspace.session.document, self._photo):
            action = menu.addAction(without_mnemonics(f"{camera.fx:.1f} px · {source}"))
            action.triggered.connect(lambda _=False, camera=camera, source=source: self._offer(camera, source))
        known.setMenu(menu)
        known.setEnabled(not menu.isEmpty())
        return [from_file, known]

    def _offer(self, camera: Camera, source: str) -> None:
        self._offered = camera, source
        for name, text in camera_fields(camera).items():
            self.fields[name].setText(text)
        self.fisheye.setChecked(camera.fisheye)
        self.source.setText(source)
        self.problem.hide()

    def _typed(self) -> None:
        self._offered = None
        self.source.setText(TYPED)
        self.problem.hide()

    def _use(self) -> None:
        with self.problem.catching():
            texts = {name: field.text() for name, field in self.fields.items()}
            camera, source = self._offered or (typed_camera(texts, self._photo, self.fisheye.isChecked()), TYPED)
            self._workspace.session.select_photo(self._photo)
            self._workspace.labelling.set_camera(camera, source, self._share.isChecked())
            self.accept()
