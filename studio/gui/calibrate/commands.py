"""What the user can ask for while calibrating, menu by menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from studio.formats.suffixes import MESH_SUFFIXES
from studio.gui.calibrate import jobs
from studio.gui.calibrate.state.marking import Tool
from studio.gui.calibrate.views import dialogs
from studio.gui.calibrate.views.lens_panel import LENSES
from studio.gui.command import Command, Menu, layer_command
from studio.gui.dialogs import files
from studio.gui.shared_commands import PROJECT_ENTRIES, WORKSPACE_ENTRIES

if TYPE_CHECKING:
    from studio.gui.calibrate.page import CalibratePage

POINT_SUFFIXES = (".csv", ".tsv")
TOOLBAR = (
    ("open", "save_as"),
    ("add_photos:Add photos",),
    ("undo", "redo"),
    ("previous_photo", "next_photo"),
    ("add_board:Board", "add_object:Mesh", "add_box:Plain box", "points:Points", "edge:Straight edge"),
    ("calibrate:Calibrate",),
    ("export_camera:Export", "print_board:Print board"),
)


class CalibrateCommands:
    def __init__(self, page: "CalibratePage") -> None:
        self._page, self._window, self._bench, self._session = page, page.shell, page.bench, page.bench.session

    def menus(self) -> dict[str, Menu]:
        edit: Menu = ["undo", "redo", "cancel", "stop_task", None, "remove_photo", "remove_mesh"]
        adding: Menu = ["add_photos", "add_folder", "add_video", "add_mesh", "mend_files", None]
        return {
            "&File": [*PROJECT_ENTRIES, *adding, "choose_weights", "download_weights", None, "quit"],
            "&Edit": edit,
            "Evi&dence": self._evidence(),
            "&Camera": self._camera(),
            "&View": self._view(),
        }

    # The tables read best with two lines to a command.
    # fmt: off
    def _evidence(self) -> Menu:
        page, window, bench, session = self._page, self._window, self._bench, self._session
        evidence = bench.evidence
        return [
            Command("add_board", "Add board…", "checkerboard", "B", "Say which chessboard or ChArUco board is in sight",
                    lambda: window.ask(dialogs.BoardDialog(window, bench)), lambda: session.photo),
            Command("add_object", "Add object with a mesh…", "cube", "M", "Use an object whose mesh you have",
                    self._add_object, lambda: session.photo),
            Command("add_box", "Add plain box…", "cube-outline", "X", "Use a box whose three sides you have measured",
                    lambda: window.ask(dialogs.BoxDialog(window, bench)), lambda: session.photo),
            Command("import_points", "Import points…", "table-arrow-left", "Ctrl+L", "Read surveyed points from a CSV",
                    lambda: files.choose_one(window, session, "Import points", POINT_SUFFIXES, page.import_points),
                    lambda: session.photo),
            None,
            self._tool(Tool.BOX, "Box and clicks", "selection-drag", "V", "Drag a box around a mesh or a plain box"),
            self._tool(Tool.POINTS, "Points", "target", "K", "Click points whose position you know"),
            self._tool(Tool.EDGE, "Straight edge", "vector-line", "E", "Click along an edge that is really straight"),
            Command("finish_edge", "End the edge", "check", "Return Enter", "Keep the edge that is being clicked",
                    bench.marking.finish_edge, lambda: bench.marking.edge),
            None,
            Command("place", "Place in the world…", "earth", "P", "Give this object's place in your own world frame",
                    self._place, lambda: evidence.target),
            Command("check_point", "Check point on or off", "checkbox-marked-circle-outline", "C",
                    "Leave the table's selected point out of the fit, to show its error",
                    self._on_point(lambda row: bench.points.set_check(row, not bench.points.rows[row].check)),
                    lambda: bench.points.rows),
            Command("remove_point", "Remove point", "table-row-remove", "Shift+Del", "Remove the selected point",
                    self._on_point(bench.points.remove), lambda: bench.points.rows),
            Command("remove_evidence", "Remove evidence", "delete-outline", "Del Backspace",
                    "Remove the selected evidence from this photo", self._remove, lambda: evidence.selected),
        ]

    def _camera(self) -> Menu:
        window, bench, session, solving = self._window, self._bench, self._session, self._bench.solving
        return [
            Command("calibrate", "Calibrate", "camera-iris", "F5", "Measure the camera from this photo or the ticked",
                    solving.start, lambda: solving.chosen),
            Command("tick", "Tick this photo", "checkbox-marked-outline", "Space", "Use it with the other ticked ones",
                    lambda: solving.toggle(bench.evidence.photo), lambda: session.photo,
                    lambda: bool(session.photo and session.photo.id in solving.ticks)),
            Command("tick_all", "Tick all or none", "checkbox-multiple-marked-outline", "Ctrl+A",
                    "Tick all photos of this size, or none", solving.toggle_all, lambda: session.photo),
            Command("lens", "Next lens model", "circle-double", "L", "Go through automatic, standard and fisheye",
                    lambda: solving.choose(lens=[*LENSES, *LENSES][[*LENSES].index(solving.choices.lens) + 1])),
            Command("datasheet", "Type datasheet values", "form-textbox", "Shift+L",
                    "Give the lens and the pixel pitch as a prior", lambda: self._page.lens.focal.setFocus()),
            None,
            Command("share", "Use for other photos…", "image-multiple-outline", "Ctrl+K",
                    "Give this camera to the other photos of this size",
                    lambda: window.ask(dialogs.ShareDialog(window, bench)), lambda: self._usable() and bench.others),
            Command("export_camera", "Export camera…", "export", "Ctrl+E",
                    "Write a calibrated camera for OpenCV, ROS, COLMAP, nerfstudio or Blender", self._export,
                    self._usable),
            Command("copy_result", "Copy result", "content-copy", "Ctrl+C", "Copy the result as JSON", self._copy,
                    lambda: solving.result),
            None,
            Command("print_board", "Print board…", "printer-outline", "Ctrl+P", "Write a board as a PDF at true size",
                    lambda: window.ask(dialogs.PrintDialog(window, bench))),
        ]

    def _view(self) -> Menu:
        page, evidence = self._page, self._bench.evidence
        layer = partial(layer_command, self._bench.layers, lambda: self._bench.solving.result)
        return [
            *WORKSPACE_ENTRIES,
            "previous_photo",
            "next_photo",
            Command("previous_evidence", "Previous evidence", "arrow-up", "W", "Select the evidence above",
                    lambda: evidence.step(-1), lambda: evidence.selected),
            Command("next_evidence", "Next evidence", "arrow-down", "S", "Select the evidence below",
                    lambda: evidence.step(1), lambda: evidence.selected),
            None,
            layer("visible", "Overlay", "eye-outline", "Tab", "Show or hide all that is drawn on the photo"),
            layer("residuals", "Residuals", "arrow-top-right", "1", "Show each point's error as an arrow"),
            layer("outline", "Outline", "hexagon-outline", "2", "Show the objects' outlines and axes"),
            layer("grid", "Ground grid", "grid", "3", "Draw a grid on the ground"),
            layer("error_map", "Expected error", "gradient-horizontal", "4", "Show how far off a point may be"),
            layer("undistorted", "Undistorted", "panorama-horizontal-outline", "U", "Straighten the photo"),
            None,
            Command("zoom_all", "Whole photo", "fit-to-screen-outline", "F", "Show the whole photo",
                    lambda: page.photo_view.show_all(), lambda: self._session.photo),
            Command("reset_3d", "Reset 3D view", "axis-arrow", "Home", "Show the objects and the camera",
                    lambda: page.scene_panel.frame_all()),
        ]
    # fmt: on

    def _tool(self, tool: Tool, text: str, icon: str, keys: str, tip: str) -> Command:
        bench, choose = self._bench, partial(self._bench.choose_tool, tool)
        return Command(
            tool.value, text, icon, keys, tip, choose, lambda: bench.session.photo, lambda: bench.marking.tool is tool
        )

    def _on_point(self, act: Callable[[int], None]) -> Callable[[], None]:
        """Acts on the table's selected row, or else on its last."""

        def run() -> None:
            current = self._page.points.current
            act(len(self._bench.points.rows) - 1 if current is None else current)

        return run

    def _remove(self) -> None:
        """In the table of points, the key removes only the selected point."""
        points = self._page.points
        if points.table.hasFocus() and points.current is not None:
            self._bench.points.remove(points.current)
        else:
            self._bench.evidence.remove()

    def _usable(self) -> bool:
        result = self._bench.solving.result
        return bool(result and result.current and result.calibration.well_determined)

    def _add_object(self) -> None:
        def from_file() -> None:
            files.choose_one(self._window, self._session, "Add mesh", MESH_SUFFIXES, self._bench.add_mesh_file)

        if self._session.meshes:
            dialog = dialogs.MeshDialog(self._window, self._bench)
            dialog.file_button.clicked.connect(from_file)
            self._window.ask(dialog)
        else:
            from_file()

    def _place(self) -> None:
        if target := self._bench.evidence.target:
            self._window.ask(dialogs.PlaceDialog(self._window, self._bench, target))

    def _export(self) -> None:
        if result := self._bench.solving.result:
            self._window.ask(dialogs.ExportDialog(self._window, self._bench, result.calibration))

    def _copy(self) -> None:
        if result := self._bench.solving.result:
            self._bench.workspace.run(
                partial(jobs.calibration_text, result.calibration), QApplication.clipboard().setText
            )
