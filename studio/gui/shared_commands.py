"""The commands that all workspaces have."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from studio.formats.kinds import KNOWN_SUFFIXES
from studio.formats.suffixes import MESH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES
from studio.gui.command import Command, Menu
from studio.gui.dialogs import files
from studio.gui.dialogs.about import show_keys
from studio.gui.dialogs.detector import DetectorDialog
from studio.gui.dialogs.links import LinksDialog
from studio.gui.dialogs.reports import check_computer, show_log
from studio.gui.dialogs.table import show_text
from studio.gui.page import PAGES
from studio.operations.inspecting import inspect_file
from studio.operations.inspection_text import inspection_text
from studio.project.project import PROJECT_SUFFIX

if TYPE_CHECKING:
    from studio.gui.window import Window

PROJECT_ENTRIES: Menu = ["new", "open", "open_sample", "save_as", "inspect_file", None]
"""How every File menu starts."""
WORKSPACE_ENTRIES: Menu = [*PAGES, None]
"""How every View menu starts."""


def shared_commands(window: "Window") -> list[Command]:
    workspace, session = window.workspace, window.workspace.session
    add, guarded = workspace.importing.add_files, session.reporting()

    def inspect(path: Path) -> None:
        def done(facts: dict[str, object]) -> None:
            show_text(window, "Inspect file", inspection_text(path, facts))

        workspace.tasks.start(partial(inspect_file, path), done)

    def switch(name: str, number: int) -> Command:
        show, tip = partial(window.show_page, name), f"Go to the {name} workspace"
        return Command(name, name, "tab", f"Ctrl+{number}", tip, show, checked=lambda: window.page_name == name)

    # The table reads best with two lines to a command.
    # fmt: off
    return [
        *(switch(name, number) for number, name in enumerate(PAGES, 1)),
        Command("new", "New project", "file-outline", "Ctrl+N", "Start an empty project", workspace.new_project),
        Command("open", "Open project…", "folder-open-outline", "Ctrl+O", "Open a project file",
                lambda: files.choose_one(window, session, "Open project", [PROJECT_SUFFIX], workspace.open_project)),
        Command("open_sample", "Open sample", "star-outline", "Ctrl+Shift+O", "Show this workspace's job on a sample",
                lambda: window.page.open_sample()),
        Command("save_as", "Save as…", "content-save-outline", "Ctrl+S Ctrl+Shift+S",
                "Name the project. Edits are always saved at once.",
                lambda: files.name_one(window, session, "Save as", session.title + PROJECT_SUFFIX, workspace.save_as)),
        Command("add_mesh", "Add mesh…", "shape-plus-outline", "Ctrl+M", "Add the meshes of the objects to find",
                lambda: files.choose_files(window, "Add mesh", MESH_SUFFIXES, guarded(add), True)),
        Command("add_photos", "Add photos…", "image-plus", "Ctrl+I", "Add photos to the project",
                lambda: files.choose_files(window, "Add photos", PHOTO_SUFFIXES, guarded(add), True)),
        Command("add_folder", "Add folder of photos…", "folder-plus-outline", "Ctrl+Shift+I",
                "Add every photo in a folder",
                lambda: files.choose_folder(window, "Add folder of photos", guarded(add))),
        Command("add_video", "Add video…", "movie-plus-outline", "Ctrl+Shift+V", "Add a video's frames as photos",
                lambda: files.choose_files(window, "Add video", VIDEO_SUFFIXES, guarded(add), True)),
        Command("inspect_file", "Inspect file…", "file-search-outline", "Ctrl+Alt+Shift+I",
                "Tell what a file holds, or why it cannot be read",
                lambda: files.choose_one(window, session, "Inspect file", KNOWN_SUFFIXES, inspect)),
        Command("quit", "Quit", "exit-to-app", "Ctrl+Q", "Close the window", window.close),
        Command("undo", "Undo", "undo", "Ctrl+Z", "Take back the last edit",
                lambda: session.step_history(False), lambda: session.project.undoable),
        Command("redo", "Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", "Make the undone edit again",
                lambda: session.step_history(True), lambda: session.project.redoable),
        Command("cancel", "Cancel", "close-circle-outline", "Esc", "Stop the running job or the gesture",
                window.cancel),
        Command("remove_photo", "Remove photo", "image-remove", "Ctrl+Del",
                "Take this photo and its labels out of the project",
                session.remove_photo, lambda: session.photo),
        Command("remove_mesh", "Remove object", "cube-off-outline", "Ctrl+Shift+Del",
                "Take this object, its labels and its landmarks out of the project",
                session.remove_mesh, lambda: session.mesh),
        Command("train_detector", "Train detector…", "school-outline", "Ctrl+Shift+T",
                "Train a network that finds this project's objects with no box",
                lambda: window.ask(DetectorDialog(window, workspace)),
                lambda: session.mesh and not workspace.tasks.running),
        Command("choose_weights", "Use weights from a folder…", "folder-cog-outline", "Ctrl+Alt+W",
                "Use SAM 2.1 weights that are already on this computer",
                lambda: files.choose_folder(window, "Folder with the SAM 2.1 weights",
                                            guarded(lambda paths: workspace.use_weights(paths[0])))),
        Command("download_weights", "Use downloaded weights", "cloud-download-outline", "Ctrl+Alt+D",
                "Go back to the weights from the model hub",
                lambda: workspace.use_weights(None), lambda: session.settings.weights),
        Command("previous_photo", "Previous photo", "chevron-left", "A", "Go to the photo before",
                lambda: session.step_photo(-1), lambda: session.neighbour(-1)),
        Command("next_photo", "Next photo", "chevron-right", "D", "Go to the photo after",
                lambda: session.step_photo(1), lambda: session.neighbour(1)),
        Command("keys", "Keys and version", "keyboard-outline", "F1", "List every key",
                lambda: show_keys(window, window.page.menus.actions.values())),
        Command("doctor", "Check this computer…", "stethoscope", "Ctrl+Shift+F1",
                "Test OpenGL, devices, models and extras",
                lambda: check_computer(window, workspace), lambda: not workspace.tasks.running),
        Command("error_log", "Show the error log", "text-box-search-outline", "Ctrl+F2",
                "Show the unexpected errors, to copy for a bug report",
                lambda: show_log(window, session), lambda: session.log),
        Command("details", "Show all notes", "text-long", "F2", "Show all that goes with the message",
                lambda: show_text(window, "Notes", session.notice.details if session.notice else ""),
                lambda: session.notice and session.notice.details),
        Command("copy_details", "Copy error details", "bug-outline", "Ctrl+Shift+C", "Copy them for a bug report",
                lambda: QApplication.clipboard().setText(session.notice.details if session.notice else ""),
                lambda: session.notice and session.notice.details),
        Command("dismiss", "Dismiss message", "close", "Shift+Esc", "Hide the message",
                lambda: session.tell(None), lambda: session.notice),
        Command("stop_task", "Stop the task", "stop-circle-outline", "Ctrl+.", "Stop the long task under way",
                workspace.tasks.stop, lambda: workspace.tasks.running),
        Command("mend_files", "Missing and changed files…", "link-variant", "Ctrl+Alt+F",
                "Relink photos and meshes that have moved or changed",
                lambda: window.ask(LinksDialog(window, workspace.links)),
                lambda: session.photo or session.mesh),
    ]
    # fmt: on
