"""What the user can ask for about markers."""

import json
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from studio.formats.suffixes import DICTIONARY_SUFFIXES
from studio.gui.command import Command, Menu
from studio.gui.dialogs import files
from studio.gui.track.markers import jobs, writing
from studio.gui.track.markers.printing import PrintDialog
from studio.gui.track.state.reel import Write
from studio.operations.markers import marker_json

if TYPE_CHECKING:
    from studio.gui.track.markers.desk import MarkerDesk

TOOLBAR = (
    ("read_markers:Read",),
    ("export_csv:Export CSV", "export_picture:Overlay picture", "export_video:Overlay video"),
    ("print_markers:Print markers",),
)


def marker_menu(desk: "MarkerDesk") -> Menu:
    window, markers, session, player = desk.shell, desk.markers, desk.reel.session, desk.reel.player

    def export(title: str, suffix: str, write: Write) -> None:
        desk.export(title, f"markers{suffix}", write)

    def copy() -> None:
        if markers.selected:
            QApplication.clipboard().setText(json.dumps(marker_json(markers.selected), indent=2))

    # The table reads best with two lines to a command.
    # fmt: off
    return [
        Command("choose_dictionary", "Choose dictionary", "book-outline", "M",
                "Choose the family of the markers. One of 7×7 cells with its black border is a 5X5",
                lambda: desk.sought.dictionary.showPopup()),
        Command("dictionary_file", "Load dictionary file…", "book-plus-outline", "Ctrl+M",
                "Load a dictionary of your own, as OpenCV writes it",
                lambda: files.choose_one(window, session, "Dictionary file", DICTIONARY_SUFFIXES,
                                         markers.choose_dictionary)),
        Command("type_side", "Type the side", "ruler-square", "L", "Give the side of the black square in millimetres",
                lambda: desk.sought.side.begin()),
        Command("read_markers", "Read markers", "qrcode-scan", "F5", "Read the frames that are left, or all again",
                markers.read_on, lambda: player.footage),
        None,
        Command("previous_marker", "Previous marker", "arrow-up", "W", "Select the marker above",
                lambda: markers.step(-1), lambda: markers.selected),
        Command("next_marker", "Next marker", "arrow-down", "S", "Select the marker below",
                lambda: markers.step(1), lambda: markers.selected),
        Command("copy_marker", "Copy marker", "content-copy", "Ctrl+C", "Copy the selected marker as JSON",
                copy, lambda: markers.selected),
        None,
        Command("export_csv", "Export CSV…", "export", "Ctrl+E", "Write a table of every frame's markers",
                lambda: export("Export CSV", ".csv", writing.all_frames(markers, jobs.export_results)),
                lambda: player.footage),
        Command("export_json", "Export JSON…", "code-json", "Ctrl+Shift+E",
                "Write every frame's markers with their outlines",
                lambda: export("Export JSON", ".json", writing.all_frames(markers, jobs.export_results)),
                lambda: player.footage),
        Command("export_picture", "Export overlay picture…", "image-move", "Ctrl+B",
                "Write the frame on show with its markers drawn on it",
                lambda: export("Export overlay picture", ".png", writing.frame_on_show(markers)),
                lambda: markers.reading and player.picture),
        Command("export_video", "Export overlay video…", "movie-play-outline", "Ctrl+Shift+B",
                "Write the footage as a video with the markers drawn on it",
                lambda: export("Export overlay video", ".mp4", writing.all_frames(markers, jobs.export_video)),
                lambda: player.count > 1),
        None,
        Command("print_markers", "Print markers…", "printer-outline", "Ctrl+P", "Write markers as a PDF at true size",
                lambda: window.ask(PrintDialog(window, markers))),
    ]
    # fmt: on
