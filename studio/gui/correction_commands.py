"""The commands that correct a pose by hand."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.gui.command import Command, Menu, tool_command
from studio.gui.dialogs.pose import PoseDialog
from studio.gui.state.drawing import Tool
from studio.gui.state.workspace import Workspace

FINE, COARSE = 0.2, 10
NUDGES = (
    ("Left", "Move left", "arrow-left", (-1, 0, 0)),
    ("Right", "Move right", "arrow-right", (1, 0, 0)),
    ("Up", "Move up", "arrow-up", (0, -1, 0)),
    ("Down", "Move down", "arrow-down", (0, 1, 0)),
    ("PgUp", "Move farther", "arrow-collapse", (0, 0, 1)),
    ("PgDown", "Move nearer", "arrow-expand", (0, 0, -1)),
)
TURNS = (
    ("Alt+Left", "Turn left", "arrow-u-left-top", (0, 1, 0)),
    ("Alt+Right", "Turn right", "arrow-u-right-top", (0, -1, 0)),
    ("Alt+Up", "Tilt up", "arrow-u-up-right", (-1, 0, 0)),
    ("Alt+Down", "Tilt down", "arrow-u-down-right", (1, 0, 0)),
    ("Alt+PgUp", "Roll anticlockwise", "rotate-left", (0, 0, -1)),
    ("Alt+PgDown", "Roll clockwise", "rotate-right", (0, 0, 1)),
)
FLIPS = {"x": "X", "y": "Y", "z": "U"}


def correction_menu(workspace: Workspace) -> Menu:
    session, drawing = workspace.session, workspace.drawing

    def ready() -> object:
        return session.camera and workspace.loading.shape

    def posed() -> object:
        return ready() and drawing.moving.pose and not drawing.moving.held

    tool = partial(tool_command, drawing, ready)

    def toggle_snap() -> None:
        session.settings.snap = not session.settings.snap
        session.settings.save()

    # fmt: off
    return [
        tool(Tool.MOVE, "Move and turn", "cursor-move", "G", "Drag the object or its rings, or click to place it"),
        tool(Tool.PAIR, "Point pairs", "vector-line", "K", "Click a point on the mesh, then its place in the photo"),
        Command("snap", "Snap after corrections", "magnet", "M", "Snap the pose to the image after each correction",
                toggle_snap, checked=lambda: session.settings.snap),
        Command("type_pose", "Type pose…", "form-textbox", "T", "Type the pose in millimetres and degrees",
                lambda: PoseDialog(QApplication.activeWindow(), workspace).open(), ready),
        Command("clear_pairs", "Remove point pairs", "vector-polyline-remove", "Shift+K",
                "Remove all of this label's point pairs", drawing.pairing.clear, lambda: drawing.pairing.pairs),
        None,
        *(_nudge(workspace, posed, *nudge) for nudge in (*NUDGES, *TURNS)),
        None,
        *(_flip(workspace, posed, axis, degrees) for degrees in (90, 180) for axis in FLIPS),
    ]
    # fmt: on


def _nudge(
    workspace: Workspace, enabled: Callable[[], object], key: str, text: str, icon: str, direction: tuple[int, ...]
) -> Command:
    def run() -> None:
        held, modifier = QApplication.keyboardModifiers(), Qt.KeyboardModifier
        size = FINE if held & modifier.ShiftModifier else COARSE if held & modifier.ControlModifier else 1
        if shape := workspace.loading.shape:
            workspace.drawing.moving.nudge(shape, np.multiply(direction, size), turn=key.startswith("Alt"))

    keys, tip = f"{key} Shift+{key} Ctrl+{key}", f"{text}: less with Shift, more with Ctrl"
    return Command(text.lower().replace(" ", "_"), text, icon, keys, tip, run, enabled)


def _flip(workspace: Workspace, enabled: Callable[[], object], axis: str, degrees: int) -> Command:
    def run() -> None:
        if shape := workspace.loading.shape:
            workspace.drawing.moving.flip(shape, "xyz".index(axis), degrees)

    text, tip = f"Flip {degrees}° about {axis}", f"Turn the object by {degrees}° about its own {axis} axis"
    keys = FLIPS[axis] if degrees == 90 else f"Shift+{FLIPS[axis]}"
    return Command(f"flip_{axis}_{degrees}", text, f"axis-{axis}-rotate-counterclockwise", keys, tip, run, enabled)
