"""What the user can ask for while annotating, menu by menu."""

from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QApplication, QWidget

from studio.formats.suffixes import PHOTO_SUFFIXES
from studio.gui.command import Command, Menu, layer_command, tool_command
from studio.gui.dialogs import files
from studio.gui.shared_commands import PROJECT_ENTRIES, WORKSPACE_ENTRIES
from studio.gui.state.catalogue import Filter
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace
from studio.project.records import PhotoStatus


class Views(Protocol):
    """What commands need of the window besides its state."""

    def ask_for_camera(self) -> None: ...
    def zoom_to_photo(self) -> None: ...
    def zoom_to_object(self) -> None: ...
    def reset_3d_view(self) -> None: ...
    def filter_by_name(self) -> None: ...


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
        }

    # The tables read best with two lines to a command.
    # fmt: off
    def _file(self) -> Menu:
        session = self._session
        return [
            *PROJECT_ENTRIES,
            "add_mesh",
            "add_photos",
            "add_folder",
            "add_video",
            Command("set_camera", "Set camera…", "camera-outline", "Ctrl+K", "Load or type this photo's camera",
                    self._views.ask_for_camera, lambda: session.photo),
            None,
            "quit",
        ]

    def _edit(self) -> Menu:
        session, labelling = self._session, self._workspace.labelling
        return [
            "undo",
            "redo",
            "cancel",
            None,
            Command("add_copy", "Label another copy", "plus-box-multiple-outline", "C",
                    "Label one more copy of this object in this photo", labelling.add_copy, lambda: session.label),
            Command("remove_label", "Remove label", "delete-outline", "Del Backspace",
                    "Remove the selected mask and pose", labelling.remove, lambda: session.label),
            "remove_photo",
            "remove_mesh",
        ]

    def _mask(self) -> Menu:
        workspace, session, drawing = self._workspace, self._session, self._workspace.drawing
        tool = partial(tool_command, drawing, self._ready)
        return [
            tool(Tool.SELECT, "Box and clicks", "selection-drag", "V",
                 "Drag a box; left click includes, right click excludes"),
            tool(Tool.BRUSH, "Brush", "brush", "B", "Paint the mask"),
            tool(Tool.ERASER, "Eraser", "eraser", "E", "Rub out part of the mask"),
            tool(Tool.POLYGON, "Polygon", "vector-polygon", "P", "Add or cut out an area by its corners"),
            None,
            Command("close_polygon", "Close polygon", "check", "Return Enter", "Add the polygon to the mask",
                    lambda: drawing.close_polygon(include=True), lambda: drawing.tool is Tool.POLYGON),
            Command("larger_brush", "Larger brush", "plus-circle-outline", "]", "Enlarge the brush and the eraser",
                    lambda: drawing.resize_brush(1.25)),
            Command("smaller_brush", "Smaller brush", "minus-circle-outline", "[", "Shrink the brush and the eraser",
                    lambda: drawing.resize_brush(0.8)),
            None,
            Command("load_mask", "Load mask…", "import", "Ctrl+L", "Take the mask from a picture file",
                    lambda: files.choose_one(self._parent, session, "Load mask",
                                           PHOTO_SUFFIXES, workspace.labelling.load_mask), self._ready),
            Command("save_mask", "Save mask…", "export", "Ctrl+Shift+L", "Write the mask as a PNG file",
                    lambda: files.name_one(self._parent, session, "Save mask",
                                           f"{session.stem}-mask.png", workspace.save_mask), self._masked),
            None,
            "choose_weights",
            "download_weights",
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
                    lambda: files.name_one(self._parent, session, "Export pose",
                                           f"{session.stem}-pose.json", workspace.export_pose),
                    self._posed),
            None,
            Command("train", "Train in the background", "play-pause", "Ctrl+T", "Stop or resume training",
                    lambda: training.enable(not training.enabled), checked=lambda: training.enabled),
        ]

    def _review(self) -> Menu:
        session, reviewing = self._session, self._workspace.reviewing
        return [
            Command("accept", "Accept", "check", "Space", "Accept this pose and go to the photo's next proposed one",
                    reviewing.accept,
                    lambda: self._posed() if session.label else any(not each.accepted for each in session.labels)),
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
        layer = partial(layer_command, workspace.overlays, lambda: session.photo)
        return [
            *WORKSPACE_ENTRIES,
            "previous_photo",
            "next_photo",
            Command("previous_object", "Previous object", "arrow-up", "W", "Select the object above",
                    lambda: session.step_object(-1), lambda: session.mesh),
            Command("next_object", "Next object", "arrow-down", "S", "Select the object below",
                    lambda: session.step_object(1), lambda: session.mesh),
            None,
            layer("visible", "Overlay", "eye-outline", "Tab", "Show or hide all that is drawn on the photo"),
            layer("mask", "Mask", "texture-box", "1", "Show the mask"),
            layer("outline", "Outline", "hexagon-outline", "2", "Show the mesh's outline"),
            layer("difference", "Difference", "compare", "3", "Show where the render and the photo differ"),
            layer("render", "Render", "cube", "4", "Blend the rendered mesh over the photo"),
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
    # fmt: on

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
