"""The commands that correct a pose by hand."""

from studio.gui.commands import Menu
from studio.gui.state.workspace import Workspace


def correction_menu(workspace: Workspace) -> Menu:
    return []
