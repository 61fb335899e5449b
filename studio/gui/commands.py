"""Everything that the user can ask for, menu by menu."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QApplication, QWidget

from studio.formats.suffixes import MESH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.gui.dialogs import files
from studio.gui.dialogs.table import show_text
from studio.gui.state.catalogue import Filter
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.project.project import PROJECT_SUFFIX
from studio.project.records import PhotoStatus


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    icon: str
    keys: str
    """One or more, between spaces."""
    tip: str
    run: Callable[[], object]
    enabled: Callable[[], object] = field(default=lambda: True)
    checked: Callable[[], bool] | None = None


Menu = list[Command | None]
"""None is a separator."""


class Views(Protocol):
    """What commands need of the window besides its state."""

    def ask_for_camera(self) -> None: ...
    def zoom_to_photo(self) -> None: ...
    def zoom_to_object(self) -> None: ...
    def reset_3d_view(self) -> None: ...
    def show_keys(self) -> None: ...
    def filter_by_name(self) -> None: ...
    def cancel(self) -> None: ...


class Commands:
    def __init__(self, workspace: Workspace, parent: QWidget, views: Views) -> None:
        self._workspace, self._session, self._parent, self._views = workspace, workspace.session, parent, views

    def menus(self) -> dict[str, Menu]:
        return {
            "&File": self._file(),
            "&Edit": self._edit(),
            "&Mask": self._mask(),
            "&Pose": self._pose(),
            "&Correct": [],
            "&Review": self._review(),
            "&Dataset": [],
            "&View": self._view(),
            "&Help": self._help(),
        }

    # The tables read best with two lines to a command.
    # fmt: off
    def _file(self) -> Menu:
        workspace, session, add = self._workspace, self._session, self._workspace.importing.add_files
        return [
            Command("new", "New project", "file-outline", "Ctrl+N", "Start an empty project", workspace.new_project),
            Command("open", "Open project…", "folder-open-outline", "Ctrl+O", "Open a project file",
                    lambda: self._choose("Open project", [PROJECT_SUFFIX], workspace.open_project)),
            Command("open_sample", "Open sample", "star-outline", "Ctrl+Shift+O", "Find the pose in a sample scene",
                    workspace.open_sample),
            Command("save_as", "Save as…", "content-save-outline", "Ctrl+S Ctrl+Shift+S",
                    "Name the project. Edits are always saved at once.",
                    lambda: self._target("Save as", f"{self._stem()}{PROJECT_SUFFIX}", workspace.save_as)),
            None,
            Command("add_mesh", "Add mesh…", "shape-plus-outline", "Ctrl+M", "Add the meshes of the objects to find",
                    lambda: files.choose_files(self._parent, "Add mesh", MESH_SUFFIXES, self._guarded(add), True)),
            Command("add_photos", "Add photos…", "image-plus", "Ctrl+I", "Add photos to the project",
                    lambda: files.choose_files(self._parent, "Add photos", PHOTO_SUFFIXES, self._guarded(add), True)),
            Command("add_folder", "Add folder of photos…", "folder-plus-outline", "Ctrl+Shift+I",
                    "Add every photo in a folder",
                    lambda: files.choose_folder(self._parent, "Add folder of photos", self._guarded(add))),
            Command("add_video", "Add video…", "movie-plus-outline", "Ctrl+Shift+V", "Add a video's frames as photos",
                    lambda: files.choose_files(self._parent, "Add video", VIDEO_SUFFIXES, self._guarded(add), True)),
            Command("set_camera", "Set camera…", "camera-outline", "Ctrl+K", "Load or type this photo's camera",
                    self._views.ask_for_camera, lambda: session.photo),
            None,
            Command("quit", "Quit", "exit-to-app", "Ctrl+Q", "Close the window", self._parent.close),
        ]

    def _edit(self) -> Menu:
        session, labelling = self._session, self._workspace.labelling
        return [
            Command("undo", "Undo", "undo", "Ctrl+Z", "Take back the last edit",
                    lambda: session.step_history(False), lambda: session.project.undoable),
            Command("redo", "Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", "Make the undone edit again",
                    lambda: session.step_history(True), lambda: session.project.redoable),
            Command("cancel", "Cancel", "close-circle-outline", "Esc", "Stop the running job or the gesture",
                    self._views.cancel),
            None,
            Command("add_copy", "Label another copy", "plus-box-multiple-outline", "C",
                    "Label one more copy of this object in this photo", labelling.add_copy, lambda: session.label),
            Command("remove_label", "Remove label", "delete-outline", "Del Backspace",
                    "Remove the selected mask and pose", labelling.remove, lambda: session.label),
            Command("remove_photo", "Remove photo", "image-remove", "Ctrl+Del",
                    "Take this photo and its labels out of the project",
                    session.remove_photo, lambda: session.photo),
            Command("remove_mesh", "Remove object", "cube-off-outline", "Ctrl+Shift+Del",
                    "Take this object and its labels out of the project",
                    session.remove_mesh, lambda: session.mesh),
        ]

    def _mask(self) -> Menu:
        workspace, session, drawing = self._workspace, self._session, self._workspace.drawing
        return [
            self._tool(Tool.SELECT, "Box and clicks", "selection-drag", "V",
                       "Drag a box; left click includes, right click excludes"),
            self._tool(Tool.BRUSH, "Brush", "brush", "B", "Paint the mask"),
            self._tool(Tool.ERASER, "Eraser", "eraser", "E", "Rub out part of the mask"),
            self._tool(Tool.POLYGON, "Polygon", "vector-polygon", "P", "Add or cut out an area by its corners"),
            None,
            Command("close_polygon", "Close polygon", "check", "Return Enter", "Add the polygon to the mask",
                    lambda: drawing.close_polygon(include=True), lambda: drawing.tool is Tool.POLYGON),
            Command("larger_brush", "Larger brush", "plus-circle-outline", "]", "Enlarge the brush and the eraser",
                    lambda: drawing.resize_brush(1.25)),
            Command("smaller_brush", "Smaller brush", "minus-circle-outline", "[", "Shrink the brush and the eraser",
                    lambda: drawing.resize_brush(0.8)),
            None,
            Command("load_mask", "Load mask…", "import", "Ctrl+L", "Take the mask from a picture file",
                    lambda: self._choose("Load mask", PHOTO_SUFFIXES, workspace.labelling.load_mask), self._ready),
            Command("save_mask", "Save mask…", "export", "Ctrl+Shift+L", "Write the mask as a PNG file",
                    lambda: self._target("Save mask", f"{self._stem()}-mask.png", workspace.save_mask), self._masked),
            None,
            Command("choose_weights", "Use weights from a folder…", "folder-cog-outline", "Ctrl+Alt+W",
                    "Use SAM 2.1 weights that are already on this computer",
                    lambda: files.choose_folder(self._parent, "Folder with the SAM 2.1 weights",
                                                self._guarded(lambda paths: workspace.use_weights(paths[0])))),
            Command("download_weights", "Use downloaded weights", "cloud-download-outline", "Ctrl+Alt+D",
                    "Go back to the weights from the model hub",
                    lambda: workspace.use_weights(None), lambda: session.settings.weights),
        ]

    def _pose(self) -> Menu:
        workspace, session = self._workspace, self._session
        labelling, training = workspace.labelling, workspace.training
        return [
            Command("estimate", "Estimate pose", "crosshairs-gps", "F5", "Find the pose from the mask",
                    labelling.estimate, lambda: session.label),
            Command("refine", "Refine pose", "auto-fix", "R", "Polish the chosen pose", labelling.refine,
                    lambda: workspace.pose),
            Command("next_alternative", "Next alternative", "chevron-down", "N", "Try the next runner-up",
                    lambda: labelling.step_candidate(1), lambda: session.label and session.label.alternatives),
            Command("previous_alternative", "Previous alternative", "chevron-up", "Shift+N", "Try the one before",
                    lambda: labelling.step_candidate(-1), lambda: session.label and session.label.alternatives),
            None,
            Command("copy_pose", "Copy pose", "content-copy", "Ctrl+C", "Copy the pose as JSON",
                    lambda: QApplication.clipboard().setText(workspace.pose_json()), self._posed),
            Command("export_pose", "Export pose…", "code-json", "Ctrl+E", "Write the pose as a JSON file",
                    lambda: self._target("Export pose", f"{self._stem()}-pose.json", workspace.export_pose),
                    self._posed),
            None,
            Command("train", "Train in the background", "play-pause", "Ctrl+T", "Stop or resume training",
                    lambda: training.enable(not training.enabled), checked=lambda: training.enabled),
        ]

    def _review(self) -> Menu:
        session, reviewing = self._session, self._workspace.reviewing
        return [
            Command("accept", "Accept", "check", "Space", "Accept this pose and go to the photo's next proposed one",
                    reviewing.accept, lambda: self._posed() if session.label else session.labels),
            Command("withdraw", "Withdraw acceptance", "undo-variant", "Shift+Space", "Make this pose proposed again",
                    reviewing.withdraw, lambda: session.label and session.label.accepted),
            None,
            self._status("complete", "Complete", "check-all", "Q",
                         "Accept all of this photo's poses, mark it as fully labelled and go on"),
            self._status("skipped", "Skip", "debug-step-over", "I", "Leave this photo out of the dataset and go on"),
            self._status("open", "Reopen", "lock-open-variant-outline", "O", "Mark this photo as unfinished"),
            None,
            Command("next_worst", "Next worst", "sort-ascending", "J", "Go to the least certain proposal not yet seen",
                    reviewing.next_worst, lambda: session.document.labels),
            Command("review_panel", "Queue and viewpoints", "clipboard-check-outline", "Shift+J",
                    "Show the review panel in place of the plots",
                    lambda: reviewing.show_panel(not reviewing.panel_shown), checked=lambda: reviewing.panel_shown),
            None,
            Command("filter", "Filter by name", "filter-outline", "Ctrl+F", "List the photos whose names hold a text",
                    self._views.filter_by_name, lambda: len(session.photos) > 1),
            Command("clear_filter", "List all photos", "filter-off-outline", "Ctrl+Shift+F", "Clear the filters",
                    reviewing.show_all, lambda: session.catalogue.filter != Filter()),
        ]

    def _view(self) -> Menu:
        workspace, session, views = self._workspace, self._session, self._views
        return [
            Command("previous_photo", "Previous photo", "chevron-left", "A", "Go to the photo before",
                    lambda: session.step_photo(-1), lambda: session.neighbour(-1)),
            Command("next_photo", "Next photo", "chevron-right", "D", "Go to the photo after",
                    lambda: session.step_photo(1), lambda: session.neighbour(1)),
            Command("previous_object", "Previous object", "arrow-up", "W", "Select the object above",
                    lambda: session.step_object(-1), lambda: session.mesh),
            Command("next_object", "Next object", "arrow-down", "S", "Select the object below",
                    lambda: session.step_object(1), lambda: session.mesh),
            None,
            self._overlay("visible", "Overlay", "eye-outline", "Tab", "Show or hide all that is drawn on the photo"),
            self._overlay("mask", "Mask", "texture-box", "1", "Show the mask"),
            self._overlay("outline", "Outline", "hexagon-outline", "2", "Show the mesh's outline"),
            self._overlay("difference", "Difference", "compare", "3", "Show where the render and the photo differ"),
            self._overlay("render", "Render", "cube", "4", "Blend the rendered mesh over the photo"),
            Command("fainter", "Fainter render", "circle-opacity", ",", "Lower the render's opacity",
                    lambda: workspace.set_opacity(workspace.overlays.opacity - 0.1)),
            Command("stronger", "Stronger render", "circle", ".", "Raise the render's opacity",
                    lambda: workspace.set_opacity(workspace.overlays.opacity + 0.1)),
            None,
            Command("zoom_all", "Whole photo", "fit-to-screen-outline", "F", "Show the whole photo",
                    views.zoom_to_photo, lambda: session.photo),
            Command("zoom_object", "Zoom to object", "magnify-scan", "Z", "Fill the view with the selected object",
                    views.zoom_to_object, lambda: self._masked() or workspace.pose),
            Command("reset_3d", "Reset 3D view", "axis-arrow", "Home", "Show the object and the camera",
                    views.reset_3d_view),
            Command("larger_voxels", "Larger voxels", "grid-large", "= +", "Double the voxel size",
                    lambda: workspace.set_voxel_size(workspace.grid.size * 2)),
            Command("smaller_voxels", "Smaller voxels", "grid", "-", "Halve the voxel size",
                    lambda: workspace.set_voxel_size(workspace.grid.size / 2)),
        ]

    def _help(self) -> Menu:
        session = self._session
        return [
            Command("keys", "Keys and version", "keyboard-outline", "F1", "List every key", self._views.show_keys),
            Command("details", "Show all notes", "text-long", "F2", "Show all that goes with the message",
                    lambda: show_text(self._parent, "Notes", session.notice.details if session.notice else ""),
                    lambda: session.notice and session.notice.details),
            Command("copy_details", "Copy error details", "bug-outline", "Ctrl+Shift+C", "Copy them for a bug report",
                    lambda: QApplication.clipboard().setText(session.notice.details if session.notice else ""),
                    lambda: session.notice and session.notice.details),
            Command("dismiss", "Dismiss message", "close", "Shift+Esc", "Hide the message",
                    lambda: session.tell(None), lambda: session.notice),
        ]
    # fmt: on

    def _tool(self, tool: Tool, text: str, icon: str, keys: str, tip: str) -> Command:
        drawing = self._workspace.drawing
        choose = partial(drawing.choose, tool)
        return Command(tool.value, text, icon, keys, tip, choose, self._ready, lambda: drawing.tool is tool)

    def _overlay(self, name: str, text: str, icon: str, keys: str, tip: str) -> Command:
        overlays = self._workspace.overlays
        toggle, checked = partial(overlays.toggle, name), partial(getattr, overlays, name)
        return Command(name, text, icon, keys, tip, toggle, lambda: self._session.photo, checked)

    def _status(self, status: PhotoStatus, text: str, icon: str, keys: str, tip: str) -> Command:
        session, run = self._session, partial(self._workspace.reviewing.set_status, status)
        unfinished = status == "open"
        return Command(
            f"mark_{status}", f"{text} photo", icon, keys, tip, run,
            lambda: session.photo and not (unfinished and session.photo.status == status),
        )  # fmt: skip

    def _ready(self) -> object:
        return self._session.photo and self._session.mesh

    def _masked(self) -> object:
        return self._session.label and self._session.label.mask

    def _posed(self) -> object:
        return self._session.label and self._session.label.camera_from_object

    def _stem(self) -> str:
        return (self._session.photo or self._session.project).path.stem

    def _choose(self, title: str, suffixes: Iterable[str], use: Callable[[Path], None]) -> None:
        files.choose_files(self._parent, title, suffixes, self._guarded(lambda paths: use(paths[0])))

    def _target(self, title: str, name: str, use: Callable[[Path], None]) -> None:
        files.choose_target(
            self._parent, title, self._session.folder / name, self._guarded(lambda paths: use(paths[0]))
        )

    def _guarded(self, use: Callable[[list[Path]], None]) -> Callable[[list[Path]], None]:
        return self._session.reporting()(use)
