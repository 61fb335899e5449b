"""The whole state of the Calibrate workspace, wired together."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from studio.calibration.board import Board
from studio.calibration.result import Calibration, TargetFit
from studio.formats.photo import PhotoHeader
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import Pose
from studio.gui import wording
from studio.gui.calibrate import jobs
from studio.gui.calibrate.state.evidence import Evidence, is_solid, lack_of, name_of
from studio.gui.calibrate.state.marking import Marking, Tool
from studio.gui.calibrate.state.points import Points
from studio.gui.calibrate.state.solving import Solving
from studio.gui.shapes import Shape
from studio.gui.state.layers import Switches
from studio.gui.state.session import Notice
from studio.gui.state.wanted import Wanted
from studio.gui.state.workspace import Workspace
from studio.operations import projects
from studio.project.project import Edit
from studio.project.records import PhotoRecord, TargetRecord
from studio.runtime.assets import data_folder


@dataclass
class Layers(Switches):
    residuals: bool = True
    outline: bool = True
    grid: bool = True
    error_map: bool = False
    undistorted: bool = False


class Bench:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.session = workspace, workspace.session
        self.layers = Layers()
        self.evidence = Evidence(self.session)
        self.points = Points(self.session, self.evidence)
        self.marking = Marking(self.session, self.evidence, self.points)
        self.solving = Solving(self.session, workspace.worker)
        self.board = Board(9, 6)
        """The one that was last added or printed."""
        self._undistorted = Wanted[tuple[Pixels, Camera]](self.session, workspace.worker)
        self._subject: object = None

    @property
    def undistorted(self) -> tuple[Pixels, Camera] | None:
        """The picture on show in place of the photo, and its pinhole camera."""
        return self._undistorted.value

    @property
    def fit(self) -> TargetFit | None:
        """Of the selected object, or else of the photo's first."""
        result, target = self.solving.result, self.evidence.target
        if result is None or not result.photo.targets:
            return None
        return result.targets.get(target.id if target else "", result.photo.targets[0])

    @property
    def others(self) -> list[PhotoRecord]:
        """The photos of the selected one's size that do not have the result's camera."""
        result = self.solving.result
        return [photo for photo in self.solving.same_size if result and photo.camera_id != result.record.id]

    @property
    def hint(self) -> str:
        """What to do next."""
        session, target, result, tool = self.session, self.evidence.target, self.solving.result, self.marking.tool
        if not session.photo:
            return "Add a photo of a board, a box or a known object. Files can be dropped anywhere."
        if tool is Tool.EDGE:
            return (
                "Click two or more points along an edge that is straight in the world. Enter or a right click ends it."
            )
        if tool is Tool.POINTS:
            pick = ", or pick it in the 3D view" if target and is_solid(target) else ""
            if self.points.pixel:
                return f"Type this point's x, y and z below and press Enter{pick}."
            if self.points.picked:
                return "Now click that point in the photo."
            return "Click a point whose position you know. Drag a marker to move it; a right click removes it."
        if not self.evidence.targets:
            box = f"Drag a box around {session.mesh.name}, or add" if session.mesh else "Add"
            return f"{box} what you know in this photo: a board (B), a mesh (M), a plain box (X) or points (K)."
        if target and lack_of(target):
            name = name_of(target, session.document)
            return f"Drag a box around {name}." if is_solid(target) else "Press K to add points: at least four."
        if self.solving.running:
            return "Calibrating. Esc cancels."
        if not result or not result.current:
            return f"Press F5 to calibrate from {wording.counted(len(self.solving.chosen), 'photo')}."
        if not result.calibration.well_determined:
            return (
                "The focal length is not determined. Add evidence, or tick more photos from this camera, and press F5."
            )
        return "Ctrl+E exports the camera. P places the object in your world frame; U shows the photo undistorted."

    def shape_of(self, target: TargetRecord | None) -> Shape | None:
        if target and target.sides:
            return _box_shape(target.sides)
        return self.workspace.loading.shape_of(target.mesh_id) if target and target.mesh_id else None

    def update(self) -> None:
        """Cancels the jobs that are no longer wanted, and starts those that are."""
        self.solving.update()
        photo, result, selected = self.session.photo, self.solving.result, self.evidence.selected
        if self._subject != (subject := (photo and photo.id, selected and selected.id)):
            self._subject = subject
            self.marking.abandon()
        self.workspace.loading.also_want([target.mesh_id for target in self.evidence.targets if target.mesh_id])
        self.marking.locked = bool(result and self.layers.undistorted)
        if photo and result and self.layers.undistorted:
            self._undistorted.want(jobs.undistort, photo.path, result.calibration.camera)
        else:
            self._undistorted.want(None)

    def choose_tool(self, tool: Tool) -> None:
        self.layers.undistorted, self.layers.visible = False, True
        self.marking.choose(tool)

    def add_mesh_file(self, path: Path) -> None:
        """The mesh becomes evidence in the selected photo once it has been read."""
        photo_id = self.evidence.photo.id

        def added() -> None:
            if (photo := self.session.photo) and photo.id == photo_id and (mesh := self.session.mesh):
                self.evidence.add_mesh(mesh.id)
                self.choose_tool(Tool.BOX)

        self.workspace.importing.add_mesh(path, added)

    def add_board(self, board: Board, photos: list[PhotoRecord]) -> None:
        self.board = board
        self.evidence.add_board(board, [photo.id for photo in photos])
        if len(photos) > 1:
            self.solving.ticks = frozenset(photo.id for photo in photos)
        self.choose_tool(Tool.BOX)

    def place(self, target: TargetRecord, world_from_object: Pose | None) -> None:
        """A result that was up to date is made again, so that the camera appears in that frame at once."""
        result = self.solving.result
        self.evidence.save("place in the world", replace(target, world_from_object=world_from_object))
        if result and result.current:
            self.solving.start()

    def is_settled(self, photo: PhotoRecord) -> bool:
        """Whether it has poses or a calibration of its own to lose."""
        record = self.session.document.camera_of(photo)
        posed = any(row.viewpoint for row in self.session.document.labels.rows_of(photo.id))
        return posed or bool(record and record.calibration and record.calibration.well_determined)

    def share(self, photos: list[PhotoRecord]) -> None:
        if result := self.solving.result:
            changed = projects.with_camera(self.session.document, [photo.id for photo in photos], result.record)
            self.session.project.apply(Edit("set camera", put=changed))
            self.session.tell(Notice(f"The camera is given to {wording.counted(len(photos), 'photo')}.", good=True))

    def export(self, calibration: Calibration, file_format: str, out: Path) -> None:
        told = Notice(f"The camera is written to {out}.", good=True)
        self.workspace.run(partial(jobs.export, calibration, out, file_format), lambda _: self.session.tell(told))

    def print_board(self, board: Board, paper: str, out: Path) -> None:
        def printed(sized: Board) -> None:
            self.board = sized
            self.session.tell(Notice(f"The board is in {out}. Print it at 100%, and mount it flat.", good=True))

        self.workspace.run(partial(jobs.print_board, board, out, paper), printed)

    def open_sample(self) -> None:
        def made(headers: dict[Path, PhotoHeader]) -> None:
            self.solving.update()
            photos = projects.add_photos(self.session.project, list(headers), headers=list(headers.values()))
            self.evidence.add_board(jobs.SAMPLE_BOARD, [photo.id for photo in photos])
            self.solving.toggle_all()
            self.solving.start()

        self.workspace.new_project("Calibration sample")
        self.workspace.run(partial(jobs.make_sample, data_folder() / "sample"), made)


@lru_cache(maxsize=16)
def _box_shape(sides: tuple[float, float, float]) -> Shape:
    return Shape.of(cuboid(sides))
