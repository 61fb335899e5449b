"""Something that the user can ask for, and its place in a menu or a toolbar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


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
