"""The command `studio inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json
from studio.cli.terminal import progress_bar, show
from studio.operations.inspection_text import inspection_text

commands = Typer()


@commands.command()
def inspect(
    file: Annotated[Path, Argument(metavar="FILE", help="Any file that Pose Studio reads, or a COLMAP folder.")],
    unit: Annotated[str | None, Option(help="A mesh's or point cloud's unit, to see its real size.")] = None,
    as_json: Json = False,
) -> None:
    """Tell what a file holds, or why it cannot be read."""
    with progress_bar() as progress:
        facts = studio.inspect_file(file, unit, progress=progress)
    show(facts, inspection_text(file, facts), as_json=as_json)
