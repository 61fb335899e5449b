"""What the user can ask for while planning a venue, menu by menu."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from studio.coverage.layout import Layout
from studio.gui.command import Command, Menu
from studio.gui.shared_commands import PROJECT_ENTRIES, WORKSPACE_ENTRIES
from studio.gui.venue.display import MEASURES, Mode
from studio.gui.venue.state.tools import LANDMARK, MARKER, SCANNED, SIGN, TOOLS, Tool

if TYPE_CHECKING:
    from studio.gui.venue.page import VenuePage

TOOLBAR = (
    ("open", "save_as"),
    ("open_venue:Open venue",),
    ("undo", "redo"),
    ("select", "camera:Camera", "wall:Wall", "obstacle:Obstacle", "zone:Zone", "erase", "floor", "mount", "crop"),
    ("landmark:Landmark", "serve:Serve"),
    ("suggest:Suggest", "compare:Compare"),
    ("report:Report", "export_csv"),
)


class VenueCommands:
    def __init__(self, page: "VenuePage") -> None:
        self._page, self._desk, self._ask = page, page.desk, page.asking
        self._scheme, self._covering = page.desk.scheme, page.desk.covering

    def menus(self) -> dict[str, Menu]:
        return {
            "&File": self._file(),
            "&Edit": self._edit(),
            "Ve&nue": self._venue(),
            "&Cameras": self._cameras(),
            "&Phones": self._phones(),
            "C&overage": self._coverage(),
            "&View": self._view(),
        }

    # The tables read best with two lines to a command.
    # fmt: off
    def _file(self) -> Menu:
        ask, desk, scheme = self._ask, self._desk, self._scheme
        return [
            *PROJECT_ENTRIES,
            Command("open_venue", "Open venue…", "floor-plan", "Ctrl+I", "Open a scan, a mesh or a floor plan",
                    ask.choose_venue),
            Command("blank_venue", "Draw on blank paper…", "pencil-ruler", "Ctrl+B", "Draw a venue that has no file",
                    lambda: ask.open_venue(None)),
            Command("find_venue", "Find the venue's file…", "link-variant", "Ctrl+Alt+F",
                    "Say where the venue's file has moved to", ask.find_venue,
                    lambda: scheme.record and scheme.record.venue.path),
            None,
            Command("import_cameras", "Import cameras…", "table-arrow-left", "Ctrl+L",
                    "Read a JSON or CSV list of cameras as a new layout", ask.import_cameras, self._open),
            Command("export_cameras", "Export cameras…", "table-arrow-right", "Ctrl+Shift+L",
                    "Write this layout's cameras as JSON",
                    lambda: ask.name_file("Export cameras", "-cameras.json", desk.export_cameras),
                    lambda: scheme.cameras),
            None,
            Command("report", "Write report…", "file-chart-outline", "Ctrl+P", "Write a PDF to hand over",
                    lambda: ask.name_file("Write report", "-report.pdf", desk.write_report), self._covered),
            self._export("csv", "CSV", "file-delimited-outline", "Ctrl+E", "a row to a voxel"),
            self._export("npz", "NPZ", "language-python", "Ctrl+Shift+E", "for NumPy"),
            self._export("glb", "glTF", "cube-send", "Ctrl+Alt+E", "for a 3D viewer"),
            None,
            "quit",
        ]

    def _edit(self) -> Menu:
        scheme, sketching = self._scheme, self._desk.sketching
        return [
            "undo", "redo", "cancel", "stop_task", None,
            Command("edit", "Edit the selected…", "pencil-outline", "Ctrl+Return Ctrl+Enter",
                    "Change its name, lens, heights, requirement or signs", self._ask.edit, lambda: scheme.selected),
            Command("duplicate", "Duplicate", "content-duplicate", "Ctrl+D", "Add a copy of the selected, to drag away",
                    lambda: scheme.add(scheme.selected) if scheme.selected else None, lambda: scheme.selected),
            Command("delete", "Delete", "delete-outline", "Del Backspace", "Remove the selected, or the last corner",
                    sketching.remove, lambda: scheme.selected or sketching.corners),
            None,
            Command("previous_item", "Select previous", "arrow-up", "Up", "Select the item above",
                    lambda: scheme.step(-1), lambda: scheme.items),
            Command("next_item", "Select next", "arrow-down", "Down", "Select the item below",
                    lambda: scheme.step(1), lambda: scheme.items),
        ]

    def _venue(self) -> Menu:
        scheme, sketching = self._scheme, self._desk.sketching
        return [
            *map(self._tool, TOOLS),
            Command("finish", "End the outline", "check", "Return Enter", "Keep the outline that is being clicked",
                    sketching.finish, lambda: len(sketching.corners) >= sketching.tool.fewest),
            Command("uncrop", "Remove the crop", "crop-free", "Shift+X", "Use the whole venue again",
                    lambda: scheme.change_venue("remove the crop", crop=None),
                    lambda: scheme.record and scheme.record.venue.crop),
            None,
            Command("settings", "Venue settings…", "cog-outline", "Ctrl+,",
                    "Change the unit, the up axis, the floor or the scale", self._ask.settings, self._open),
            Command("voxel_size", "Type a voxel size", "cube-scan", "Ctrl+K", "Choose the side of a voxel",
                    lambda: self._page.bar.voxel.begin(), self._open),
        ]

    def _cameras(self) -> Menu:
        ask, scheme = self._ask, self._scheme
        return [
            Command("new_camera", "Add from a datasheet…", "plus", "Shift+C",
                    "Add a camera from a preset, a datasheet or a calibration", ask.new_camera, self._open),
            Command("by_photo", "Place by a photo…", "image-marker-outline", "P",
                    "Find a camera's place from a photo that it took", ask.camera_by_photo, self._built),
            Command("fix", "Fixed", "lock-outline", "K", "Keep the selected camera when cameras are suggested",
                    self._desk.toggle_fixed, lambda: scheme.camera,
                    lambda: bool(scheme.camera and scheme.camera.fixed)),
            Command("suggest", "Suggest cameras…", "auto-fix", "Ctrl+G",
                    "Find the best cameras, or the fewest that meet the requirements", ask.suggest, self._built),
            None,
            Command("new_layout", "New layout", "plus", "Ctrl+T", "Start a layout with no cameras",
                    lambda: scheme.add_layout(Layout("")), self._open),
            Command("duplicate_layout", "Duplicate layout", "content-duplicate", "Ctrl+Shift+D",
                    "Try changes on a copy of this layout",
                    lambda: scheme.add_layout(scheme.layout.layout) if scheme.layout else None, lambda: scheme.layout),
            Command("rename_layout", "Rename layout…", "pencil-outline", "Ctrl+R", "Give this layout another name",
                    ask.rename_layout, self._open),
            Command("delete_layout", "Delete layout", "delete-outline", "Ctrl+Del", "Remove it with its cameras",
                    scheme.remove_layout, lambda: scheme.layout),
            Command("next_layout", "Next layout", "chevron-right", "PgDown", "Show the next layout",
                    scheme.next_layout, lambda: len(scheme.layouts) > 1),
            Command("compare", "Compare layouts…", "compare-horizontal", "Ctrl+M", "Show two or more side by side",
                    ask.compare, lambda: len(scheme.layouts) > 1 and self._built()),
        ]

    def _phones(self) -> Menu:
        ask, scheme, serving = self._ask, self._scheme, self._desk.workspace.serving
        return [
            replace(self._tool(LANDMARK), run=ask.landmark, enabled=self._built),
            Command("landmark_file", "Landmark from a file…", "plus", "Shift+A",
                    "Add a mesh to the project, and click to stand it in the venue", ask.landmark_file, self._built),
            replace(self._tool(MARKER), run=ask.marker, enabled=self._built),
            replace(self._tool(SCANNED), run=ask.scanned, enabled=self._built),
            replace(self._tool(SIGN), enabled=lambda: scheme.landmark),
            "train_detector",
            None,
            Command("locate", "Locate a photo…", "map-marker-question-outline", "O",
                    "Show where a photo of a landmark was taken", ask.locate,
                    lambda: self._open() and scheme.landmarks and not self._desk.workspace.tasks.running),
            Command("serve", "Serve to phones…", "qrcode", "Ctrl+U", "Let visitors' phones find their place",
                    ask.serve, lambda: serving.job or (self._open() and scheme.landmarks), lambda: bool(serving.job)),
        ]

    def _coverage(self) -> Menu:
        covering = self._covering
        return [
            Command("goals", "Requirements…", "target", "R", "Say what the cameras must achieve, and at which height",
                    self._ask.goals, self._open),
            Command("again", "Work it out again", "refresh", "F5", "Go on after a job was stopped or has failed",
                    covering.resume, self._open),
            None,
            *(self._metric(name, number) for number, name in enumerate(MEASURES, 1)),
            None,
            Command("next_spot", "Next blind spot", "chevron-right", "N", "Show the next smaller blind spot",
                    covering.next_spot, lambda: covering.spots),
            Command("go_to", "Go to a voxel", "crosshairs-gps", "G", "Type a voxel's address",
                    lambda: self._page.probe.address.begin(), lambda: covering.picture.value),
        ]

    def _view(self) -> Menu:
        page, covering = self._page, self._covering
        return [
            *WORKSPACE_ENTRIES,
            self._mode("layer", "layers-outline", "Shift+L", "Show the voxels at one height above the floor"),
            self._mode("slice", "arrow-collapse-vertical", "Shift+S", "Show one level slice, whatever lies under it"),
            self._mode("volume", "cube", "Shift+V", "Show all voxels under the cut, in 3D"),
            Command("lower", "Lower", "arrow-down", "[", "Show the voxels one further down",
                    lambda: covering.climb(-1), self._built),
            Command("higher", "Higher", "arrow-up", "]", "Show the voxels one further up",
                    lambda: covering.climb(1), self._built),
            Command("ceiling", "Cut the ceiling away", "home-roof", "T", "Open the venue from above, or show it whole",
                    lambda: covering.show(cut=covering.tallest + 1 if covering.cut < covering.tallest else None),
                    self._built, lambda: self._built() and covering.cut < covering.tallest),
            Command("look", "Look through the camera", "eye-outline", "L", "Show what the selected camera sees",
                    lambda: setattr(covering, "looking", not covering.looking),
                    lambda: self._scheme.camera and self._built(), lambda: covering.looking),
            None,
            Command("only_plan", "Enlarge the plan", "arrow-expand-horizontal", "F9", "Give the plan all the room",
                    lambda: page.enlarge("plan"), self._open, lambda: page.enlarged == "plan"),
            Command("only_3d", "Enlarge the 3D view", "arrow-expand-horizontal", "F10", "Give the 3D view all the room",
                    lambda: page.enlarge("3D"), self._open, lambda: page.enlarged == "3D"),
            Command("zoom_all", "Whole plan", "fit-to-screen-outline", "0", "Show the whole venue in the plan",
                    lambda: page.plan.show_all(), self._open),
            Command("reset_3d", "Reset 3D view", "axis-arrow", "Home", "Show the whole venue in 3D",
                    lambda: page.scene.show_all(), self._open),
        ]
    # fmt: on

    def _open(self) -> bool:
        return self._scheme.record is not None and not self._covering.missing

    def _built(self) -> bool:
        return self._covering.model.value is not None

    def _covered(self) -> bool:
        return self._built() and bool(self._scheme.cameras or self._scheme.landmarks)

    def _tool(self, tool: Tool) -> Command:
        sketching = self._desk.sketching
        choose, tip = partial(sketching.choose, tool), tool.hint.removesuffix(".")
        return Command(
            tool.name, tool.text, tool.icon, tool.key, tip, choose, self._open, lambda: sketching.tool is tool
        )

    def _export(self, suffix: str, name: str, icon: str, keys: str, use: str) -> Command:
        ask = partial(self._ask.name_file, f"Export {name}", f"-coverage.{suffix}", self._desk.export_coverage)
        tip = f"Export the coverage as {name}, {use}"
        return Command(f"export_{suffix}", f"Export {name}…", icon, keys, tip, ask, self._built)

    def _metric(self, name: str, number: int) -> Command:
        covering, title = self._covering, MEASURES[name]
        show, tip = partial(covering.show, metric=name), f"Colour the voxels by: {title.lower()}"
        key, icon = str(number), f"numeric-{number}-box-outline"
        return Command(f"by_{name}", title, icon, key, tip, show, self._open, lambda: covering.display.metric == name)

    def _mode(self, mode: Mode, icon: str, keys: str, tip: str) -> Command:
        covering, show = self._covering, partial(self._covering.show, mode=mode)
        return Command(mode, mode.title(), icon, keys, tip, show, self._open, lambda: covering.display.mode == mode)
