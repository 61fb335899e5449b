"""Asks for a board, a box, a place in the world, a unit or a file format."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QRadioButton, QSpinBox, QWidget

from studio.calibration.board import DICTIONARIES, FEWEST_CORNERS, MOST_CORNERS, Board
from studio.calibration.result import Calibration
from studio.formats.pdf import PAPERS
from studio.formats.units import METRES_PER_UNIT
from studio.gui import wording
from studio.gui.calibrate.state.bench import Bench
from studio.gui.calibrate.state.evidence import name_of
from studio.gui.calibrate.state.figures import placement_texts, typed_placement
from studio.gui.calibrate.state.marking import Tool
from studio.gui.dialogs import files
from studio.gui.dialogs.form import FormDialog
from studio.gui.widgets import STRETCH, Text, choice_of, column, dialog_button, row
from studio.operations.camera_export import CAMERA_FORMATS
from studio.project.records import TargetRecord
from studio.runtime.errors import StudioError

USUAL_FAMILY = "5X5_100"


class _BoardForm(FormDialog):
    def __init__(self, parent: QWidget, title: str, advice: str, verb: str, board: Board, blank: str) -> None:
        super().__init__(parent, title, advice, verb)
        self.kind = choice_of(["Chessboard", "ChArUco"])
        self.family = choice_of(DICTIONARIES, board.dictionary or USUAL_FAMILY)
        self.columns, self.rows = (QSpinBox(minimum=FEWEST_CORNERS, maximum=MOST_CORNERS) for _ in range(2))
        self.marker = QLineEdit(f"{board.marker * 100:g}")
        self.square = QLineEdit(f"{board.square * 1000:g}" if board.square else "", placeholderText=blank)
        for box, value in ((self.columns, board.columns), (self.rows, board.rows)):
            box.setValue(value)
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.form.addRow("Kind", self.kind)
        self.form.addRow("Inner corners", row(self.columns, Text("×"), self.rows, STRETCH))
        self.form.addRow("Square, mm", self.square)
        self.form.addRow("Markers", self.family)
        self.form.addRow("Marker, % of square", self.marker)
        self.kind.setCurrentIndex(bool(board.dictionary))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()

    @property
    def board(self) -> Board:
        square = wording.typed_number(self.square.text()) / 1000 if self.square.text().strip() else None
        board = Board(self.columns.value(), self.rows.value(), square)
        if self.kind.currentIndex() == 0:
            return board
        return replace(
            board, dictionary=self.family.currentText(), marker=wording.typed_number(self.marker.text()) / 100
        )

    def _show_kind(self) -> None:
        for field in (self.family, self.marker):
            self.form.setRowVisible(field, self.kind.currentIndex() == 1)


class BoardDialog(_BoardForm):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        board = next((target.board for target in bench.evidence.targets if target.board), bench.board)
        advice = "Count the corners where four squares meet. The board is found without your help."
        super().__init__(parent, "Add board", advice, "Add", board, "unknown: lengths are then in squares")
        self._bench, ticked, alike = bench, bench.solving.ticked, bench.solving.same_size
        self._scopes = {"This photo": [bench.evidence.photo]}
        if len(ticked) > 1:
            self._scopes = {f"The {len(ticked)} ticked photos": ticked} | self._scopes
        if len(alike) > max(len(ticked), 1):
            self._scopes[f"All {len(alike)} photos of this size, from one camera"] = alike
        self.scope = choice_of(self._scopes)
        self.form.addRow("In", self.scope)

    def use(self) -> None:
        self._bench.add_board(self.board, self._scopes[self.scope.currentText()])


class PrintDialog(_BoardForm):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        advice = "A PDF at true size. A ChArUco board also works when part of it is out of sight."
        super().__init__(parent, "Print board", advice, "Save PDF…", bench.board, "as large as fits")
        self._bench, self._parent, self.paper = bench, parent, choice_of(PAPERS, "A4")
        self.form.addRow("Paper", self.paper)

    def use(self) -> None:
        write = partial(self._bench.print_board, self.board, self.paper.currentText())
        files.name_one(
            self._parent, self._bench.session, "Print board", f"{self.kind.currentText().lower()}.pdf", write
        )


class BoxDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        advice = "Measure any box with sharp edges, and photograph it from close by with three faces in sight."
        super().__init__(parent, "Add plain box", advice, "Add")
        self._bench, self.sides = bench, [QLineEdit() for _ in range(3)]
        for name, field in zip(("Length (x)", "Width (y)", "Height (z)"), self.sides, strict=True):
            self.form.addRow(f"{name}, mm", field)
        self.sides[0].setFocus()

    def use(self) -> None:
        self._bench.evidence.add_box([wording.typed_number(field.text()) / 1000 for field in self.sides])
        self._bench.choose_tool(Tool.BOX)


class MeshDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        super().__init__(parent, "Add object", "Choose its mesh, then drag a box around it in the photo.", "Add")
        self._bench, self._meshes = bench, bench.session.meshes
        self.mesh = choice_of(mesh.name for mesh in self._meshes)
        self.mesh.setCurrentIndex(self._meshes.index(bench.session.mesh) if bench.session.mesh else 0)
        self.file_button = dialog_button("From a file…", self.reject)
        self.form.addRow("Mesh", row(self.mesh, self.file_button))

    def use(self) -> None:
        self._bench.evidence.add_mesh(self._meshes[self.mesh.currentIndex()].id)
        self._bench.choose_tool(Tool.BOX)


class PlaceDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench, target: TargetRecord) -> None:
        advice = (
            f"Where is the origin of “{name_of(target, bench.session.document)}” in your own frame? "
            "Its axes are red (x), green (y) and blue (z) in the photo. "
            "It is turned about the world's x, then y, then z."
        )
        super().__init__(parent, "Place in the world", advice, "Place")
        self._bench, self._target = bench, target
        self.fields = [QLineEdit(text) for text in placement_texts(target.world_from_object)]
        self.form.addRow("Position x, y, z, m", row(*self.fields[:3]))
        self.form.addRow("Turn about x, y, z, °", row(*self.fields[3:]))
        if target.world_from_object:
            self.form.addRow("", dialog_button("Take it out of the world frame", self._forget))
        self.fields[0].setFocus()
        self.fields[0].selectAll()

    def use(self) -> None:
        if self._target.board and self._target.board.square is None:
            raise StudioError("A place in metres needs the size of the board's squares. Press B to give it.")
        self._bench.place(self._target, typed_placement([field.text() for field in self.fields]))

    def _forget(self) -> None:
        self._bench.place(self._target, None)
        self.accept()


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench, path: Path) -> None:
        advice = f"{path.name} needs the columns x, y, z, u and v, and may have one named check. u and v are pixels."
        super().__init__(parent, "Import points", advice, "Import")
        self._bench, self._path, self.unit = bench, path, choice_of(METRES_PER_UNIT, "m")
        self.form.addRow("Unit of x, y and z", self.unit)

    def use(self) -> None:
        self._bench.points.import_file(self._path, self.unit.currentText())


class ShareDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        advice = "They must come from the same camera, at the same zoom and focus. Their poses must be found again."
        super().__init__(parent, "Use this camera for other photos", advice, "Use camera")
        self._bench, others = bench, bench.others
        scopes = {
            "Those with no pose or calibration": [photo for photo in others if not bench.is_settled(photo)],
            "The ticked ones": [photo for photo in others if photo.id in bench.solving.ticks],
            "All": others,
        }
        self._scopes = {f"{name} ({len(photos)})": photos for name, photos in scopes.items() if photos}
        self.scope = choice_of(self._scopes)
        self.form.addRow("Photos of this size", self.scope)

    def use(self) -> None:
        self._bench.share(self._scopes[self.scope.currentText()])


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, bench: Bench, calibration: Calibration) -> None:
        placed = any(photo.world for photo in calibration.photos)
        advice = f"K, the distortion and the camera's pose in {'your world' if placed else 'the object’s'} frame."
        super().__init__(parent, "Export camera", advice, "Export…")
        self._bench, self._parent, self._calibration = bench, parent, calibration
        self.formats = {key: QRadioButton(kind.description) for key, kind in CAMERA_FORMATS.items()}
        next(iter(self.formats.values())).setChecked(True)
        self.form.addRow(column(*self.formats.values(), spacing=0))

    def use(self) -> None:
        key = next(key for key, choice in self.formats.items() if choice.isChecked())
        session, write = self._bench.session, partial(self._bench.export, self._calibration, key)
        name = "transforms" if key == "transforms" else f"{session.stem}-{'camera' if key == 'json' else key}"
        files.name_one(self._parent, session, "Export camera", name + CAMERA_FORMATS[key].suffix, write)
