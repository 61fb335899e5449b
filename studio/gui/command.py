"""Something that the user can ask for, and its place in a menu or a toolbar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from studio.gui.state.drawing import Drawing, Tool
from studio.gui.state.layers import Switches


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


Menu = list[Command | str | None]
"""A string names a command that all workspaces share. None is a separator."""
Toolbar = Sequence[Sequence[str]]
"""Groups of commands' names. One that is written name:Caption has that caption beside its icon."""


def layer_command(
    layers: Switches, enabled: Callable[[], object], name: str, text: str, icon: str, keys: str, tip: str
) -> Command:
    return Command(name, text, icon, keys, tip, partial(layers.toggle, name), enabled, partial(getattr, layers, name))


def tool_command(
    drawing: Drawing, enabled: Callable[[], object], tool: Tool, text: str, icon: str, keys: str, tip: str
) -> Command:
    choose = partial(drawing.choose, tool)
    return Command(tool.value, text, icon, keys, tip, choose, enabled, lambda: drawing.tool is tool)
