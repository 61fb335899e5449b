"""What the user can ask for in the Track workspace, menu by menu. Each use adds its own menus."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from studio.formats.suffixes import CAMERA_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.gui.command import Command, Menu
from studio.gui.dialogs import files
from studio.gui.shared_commands import PROJECT_ENTRIES, WORKSPACE_ENTRIES
from studio.gui.track.state.lens import Lens

if TYPE_CHECKING:
    from studio.gui.track.desk import Desk

TOOLBAR = (
    ("use_objects:Objects", "use_markers:Markers"),
    ("open_photos:Photos", "open_folder:Folder", "open_video:Video"),
    ("camera_file:Camera",),
)


def track_menus(desk: "Desk", own: Mapping[str, Menu]) -> dict[str, Menu]:
    return {
        "&File": [*PROJECT_ENTRIES, *_opening(desk), None, "quit"],
        "&Edit": ["undo", "redo", "cancel", "stop_task"],
        "F&ootage": _footage(desk),
        **own,
        "&View": [*WORKSPACE_ENTRIES, *_view(desk)],
    }


# The tables read best with two lines to a command.
# fmt: off
def _opening(desk: "Desk") -> Menu:
    window, reel = desk.shell, desk.reel
    return [
        Command("open_photos", "Open photos…", "image-multiple-outline", "Ctrl+I", "Look at one photo or several",
                lambda: files.choose_files(window, "Open photos", PHOTO_SUFFIXES, reel.open, True)),
        Command("open_folder", "Open folder of photos…", "folder-image", "Ctrl+Shift+I",
                "Look at every photo in a folder",
                lambda: files.choose_folder(window, "Open folder of photos", reel.open)),
        Command("open_video", "Open video…", "movie-open-outline", "Ctrl+Shift+V", "Look at every frame of a video",
                lambda: files.choose_files(window, "Open video", VIDEO_SUFFIXES, reel.open)),
        Command("close_footage", "Close footage", "close", "Ctrl+W", "Put these photos or this video away",
                lambda: reel.show(None), lambda: reel.player.footage),
    ]


def _footage(desk: "Desk") -> Menu:
    reel, player = desk.reel, desk.reel.player

    def next_find(by: int) -> int | None:
        finds = (index for index, count in desk.findings.counts().items() if count and (index - player.index) * by > 0)
        return min(finds, key=lambda index: index * by, default=None)

    return [
        Command("play", "Play or pause", "play", "Space", "Play the footage, or pause it",
                lambda: player.play(not player.playing), lambda: player.count > 1),
        Command("previous_frame", "Previous frame", "chevron-left", "A Left", "Go to the frame before",
                lambda: player.go_to(player.index - 1), lambda: player.index > 0),
        Command("next_frame", "Next frame", "chevron-right", "D Right", "Go to the frame after",
                lambda: player.go_to(player.index + 1), lambda: player.index < player.count - 1),
        Command("previous_find", "Previous find", "chevron-double-left", "Shift+A",
                "Go back to a frame in which something was found",
                lambda: player.go_to(next_find(-1) or 0), lambda: next_find(-1) is not None),
        Command("next_find", "Next find", "chevron-double-right", "Shift+D",
                "Go on to a frame in which something was found",
                lambda: player.go_to(next_find(1) or 0), lambda: next_find(1) is not None),
        None,
        Command("choose_camera", "Choose camera", "camera-outline", "K",
                "Use no camera, the photos' EXIF or a camera of the project",
                lambda: desk.camera.choice.showPopup()),
        Command("camera_file", "Load camera file…", "camera-plus-outline", "Ctrl+K",
                "Load the calibration of the camera that took the footage",
                lambda: files.choose_one(desk.shell, reel.session, "Camera file", CAMERA_SUFFIXES,
                                         lambda path: reel.choose_lens(Lens.from_file(path)))),
    ]


def _view(desk: "Desk") -> Menu:
    reel, page = desk.reel, desk.page
    return [
        Command("use_objects", "Objects", "cube-scan", "F3", "Scan objects, and track them in the footage",
                lambda: page.choose_use("Objects"), checked=lambda: page.use == "Objects"),
        Command("use_markers", "Markers", "qrcode", "F4", "Read printed markers in the footage",
                lambda: page.choose_use("Markers"), checked=lambda: page.use == "Markers"),
        None,
        Command("visible", "Overlay", "eye-outline", "Tab", "Show or hide all that is drawn on the photo",
                reel.toggle_overlay, lambda: reel.player.footage, lambda: reel.overlay),
        Command("zoom_selected", "Zoom to the selection", "magnify-scan", "Z",
                "Fill the photo and the 3D view with what is selected",
                desk.show_selected, lambda: desk.findings.selected),
        Command("zoom_all", "Whole photo", "fit-to-screen-outline", "F", "Show the whole photo, and all in 3D",
                desk.show_all, lambda: reel.player.picture),
        Command("reset_3d", "Reset 3D view", "axis-arrow", "Home", "Show the camera and all that was found",
                lambda: desk.scene_panel.frame_all()),
    ]
# fmt: on
