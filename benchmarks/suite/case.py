"""One feature's input at one size, as every interface gets it."""

from pathlib import Path
from types import SimpleNamespace

NOT_TIMED = "not timed"
"""In an interface's table, for a feature that it has, but not in a form that can be compared."""


class Case(SimpleNamespace):
    """Has its `size`, the `folder` of its inputs, an empty folder `out`, and the facts that its maker returned.

    Where the maker wrote `project.studio`, `project` is a copy that may be changed.
    """

    @staticmethod
    def of(fields: dict) -> "Case":
        return Case(**fields | {name: Path(fields[name]) for name in ("folder", "out", "project")})
