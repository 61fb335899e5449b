"""What the user can ask for about objects."""

from functools import partial
from typing import TYPE_CHECKING

from studio.formats.suffixes import MESH_SUFFIXES
from studio.gui.command import Command, Menu
from studio.gui.dialogs import files
from studio.gui.state.session import Notice
from studio.gui.track.objects import jobs, writing
from studio.gui.track.objects.dialogs import FrameDialog, RecordDialog, SizeDialog
from studio.scanning.files import SUFFIX

if TYPE_CHECKING:
    from studio.gui.track.objects.desk import ObjectDesk

TOOLBAR = (
    ("choose_object:Scan", "track_objects:Track"),
    ("export_csv:Export CSV", "export_tum:TUM", "export_video:Overlay video"),
    ("make_mesh:Make mesh",),
)


def object_menus(desk: "ObjectDesk") -> dict[str, Menu]:
    return {"&Scan": _scanning(desk), "&Maps": _maps(desk), "&Track": _tracking(desk)}


# The tables read best with two lines to a command.
# fmt: off
def _scanning(desk: "ObjectDesk") -> Menu:
    objects, scanner, player = desk.objects, desk.objects.scanner, desk.reel.player

    def free() -> bool:
        return player.footage is not None and not scanner.running

    return [
        Command("record", "Record from a webcam…", "webcam", "Ctrl+R", "Film with a webcam, and open the video",
                lambda: desk.shell.ask(RecordDialog(desk.shell, objects))),
        None,
        Command("part_start", "Start the scan here", "ray-start", "I", "Leave the frames before this out of the scan",
                lambda: scanner.limit(player.index, scanner.frames.stop), free),
        Command("part_end", "End the scan here", "ray-end", "O", "Leave the frames after this out of the scan",
                lambda: scanner.limit(scanner.frames.start, player.index + 1), free),
        Command("whole_part", "Scan all frames", "ray-start-end", "X", "Leave no frames out of the scan",
                lambda: scanner.limit(0, player.count), lambda: free() and scanner.part),
        None,
        Command("choose_object", "Choose the object", "selection-search", "N",
                "Start a scan: click the object in the first frame, or drag a box", objects.choose_object, free),
        Command("scan_object", "Scan the chosen object", "cube-scan", "Return Enter",
                "Follow what is in the box through the footage, and map it",
                scanner.start, lambda: free() and scanner.box),
    ]


def _maps(desk: "ObjectDesk") -> Menu:
    window, objects, shelf, session = desk.shell, desk.objects, desk.objects.shelf, desk.reel.session

    def ready() -> bool:
        return shelf.card is not None and shelf.settled

    def make_mesh() -> None:
        if shelf.card and not shelf.card.scaled:
            session.tell(Notice(f"A mesh needs the real size of {shelf.selected}.", "set_size"))
        else:
            files.name_one(window, session, "Make mesh", f"{shelf.selected}.glb", writing.mesh(objects))

    def annotate() -> None:
        if objects.mesh_file:
            window.workspace.importing.add_mesh(objects.mesh_file, lambda: window.show_page("Annotate"))

    return [
        Command("add_maps", "Add maps…", "plus", "Ctrl+M", "Copy maps from files into the library",
                lambda: files.choose_files(window, "Add maps", [SUFFIX], desk.page.open_files, True)),
        Command("save_map", "Save a copy of the map…", "content-save-outline", "Ctrl+Shift+M",
                "Write the selected map to a file of your choice",
                lambda: files.name_one(window, session, "Save map", f"{shelf.selected}{SUFFIX}",
                                       writing.selected_map(objects)), ready),
        Command("rename_map", "Rename", "rename-box", "R", "Type a new name for the selected map",
                lambda: desk.inspector.name.begin(), ready),
        Command("remove_map", "Remove from the list", "minus", "Del", "Take the map off the list. Its file is kept",
                lambda: shelf.remove(shelf.selected or ""), lambda: shelf.selected and shelf.settled),
        None,
        Command("previous_map", "Previous map", "arrow-up", "W", "Select the map above",
                lambda: shelf.step(-1), lambda: shelf.selected),
        Command("next_map", "Next map", "arrow-down", "S", "Select the map below",
                lambda: shelf.step(1), lambda: shelf.selected),
        Command("tick_map", "Look for this map", "checkbox-marked-outline", "T", "Tick or untick the map for tracking",
                lambda: shelf.toggle(shelf.selected or ""), lambda: shelf.card, lambda: shelf.selected in shelf.ticked),
        None,
        Command("pick_points", "Pick points", "cursor-default-click-outline", "P",
                "Click up to three points of the map, for its size, origin and axes",
                objects.toggle_picking, lambda: shelf.card, lambda: objects.picking),
        Command("set_size", "Set the real size…", "ruler", "L", "Type the length between two points, or of a side",
                lambda: window.ask(SizeDialog(window, objects)), ready),
        Command("set_frame", "Set origin and axes…", "axis-arrow", "Shift+L", "Place the frame that poses are of",
                lambda: window.ask(FrameDialog(window, objects)), ready),
        None,
        Command("make_mesh", "Make mesh…", "shape-outline", "G", "Write a coarse coloured mesh of the object",
                make_mesh, ready),
        Command("annotate_mesh", "Add the mesh to the project", "shape-plus-outline", "Shift+G",
                "Add the mesh that was just made, and go to Annotate", annotate, lambda: objects.mesh_file),
    ]


def _tracking(desk: "ObjectDesk") -> Menu:
    window, objects, session, player = desk.shell, desk.objects, desk.reel.session, desk.reel.player
    return [
        Command("track_objects", "Track", "target", "F5", "Look for the ticked maps in every frame",
                objects.track, lambda: player.footage and objects.shelf.settled and not objects.scanner.running),
        None,
        Command("choose_model", "Choose the model", "diamond-stone", "M", "Choose what stands on a tracked object",
                lambda: desk.inspector.model.showPopup(), lambda: objects.selected),
        Command("model_file", "Load a model…", "folder-open-outline", "Shift+M", "Stand a mesh of yours on the object",
                lambda: files.choose_one(window, session, "Model", MESH_SUFFIXES, objects.models.load)),
        None,
        Command("export_csv", "Export CSV…", "export", "Ctrl+E", "Write every object's pose in every frame",
                lambda: desk.export("Export CSV", "poses.csv", writing.tracked(objects, jobs.export_trajectory)),
                lambda: objects.run.results),
        Command("export_tum", "Export TUM trajectory…", "map-marker-path", "Ctrl+Shift+E",
                "Write the camera's path around the selected object",
                lambda: desk.export("Export TUM trajectory", f"{objects.shelf.selected}.txt",
                                    writing.tracked(objects, jobs.export_trajectory, only_selected=True)),
                lambda: objects.run.results),
        Command("export_video", "Export overlay video…", "movie-play-outline", "Ctrl+Shift+B",
                "Write the footage with each object's box, name and model",
                lambda: desk.export("Export overlay video", "objects.mp4",
                                    writing.tracked(objects, partial(jobs.export_video, model=objects.models.model))),
                lambda: objects.run.results),
    ]
# fmt: on
