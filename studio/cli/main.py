"""The `studio` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
from typer.main import get_group

from studio.cli import (
    calibrate,
    find,
    labels,
    landmarks,
    map_mesh,
    maps,
    markers,
    place,
    pose,
    positioning,
    propagate,
    scanning,
    serve,
    venues,
)
from studio.cli.terminal import say
from studio.runtime.errors import StudioError

app = Typer(
    help="Find where a camera stands relative to a known object. 'studio [PROJECT]' opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command("open")
def open_window(
    project: Annotated[Path | None, Argument(metavar="[PROJECT]", help="A .studio file.")] = None,
    sample: Annotated[bool, Option("--sample", help="Open the sample scene and find its pose.")] = False,
) -> None:
    """Open the window. The word 'open' may be left out."""
    if project is not None and not project.is_file():
        raise StudioError(f"There is no project file {project}.")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & {
        key for key, value in os.environ.items() if value
    }:
        raise StudioError(
            "The window needs a display, and there is none. The other commands work without: see 'studio --help'."
        )
    from studio.gui.app import run

    raise SystemExit(run(project, sample))


for group in (
    pose,
    find,
    calibrate,
    labels,
    propagate,
    venues,
    place,
    landmarks,
    positioning,
    scanning,
    serve,
    markers,
    map_mesh,
    maps,
):
    app.add_typer(group.commands)


def main() -> None:
    arguments = sys.argv[1:]
    try:
        if not arguments or arguments[0] not in {*get_group(app).commands, "--help"}:
            if arguments and not arguments[0].startswith("-") and not Path(arguments[0]).exists():
                raise StudioError(f"{arguments[0]} is neither a project file nor a command. See 'studio --help'.")
            arguments.insert(0, "open")
        app(arguments, prog_name="studio")
    except StudioError as error:
        say(f"Error: {error}")
        raise SystemExit(1) from None
