"""The command `studio doctor`."""

from typer import Exit, Typer

import studio
from studio.cli.options import Json
from studio.cli.terminal import progress_bar, show

commands = Typer()


@commands.command()
def doctor(as_json: Json = False) -> None:
    """Check OpenGL, devices, models, extras, the data folder and the display."""
    with progress_bar() as progress:
        found = studio.doctor(progress=progress)
    show(found.to_json(), f"{found.table}\n\n{found.verdict}", as_json=as_json)
    if found.failed:
        raise Exit(1)
