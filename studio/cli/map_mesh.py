"""The command `studio mesh`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json
from studio.cli.terminal import show

commands = Typer()


@commands.command()
def mesh(
    mapped: Annotated[Path, Argument(metavar="MAP", help="From 'studio scan', with its real size.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .glb or .ply file.")],
    as_json: Json = False,
) -> None:
    """Make a coarse coloured mesh of a scanned object."""
    made = studio.map_mesh(mapped, out)
    size = " × ".join(f"{side * 1000:.1f}" for side in made.extent)
    show(
        {"mesh": str(out), "triangles": made.triangles, "bounds": made.bounds.tolist()},
        f"Wrote {out}: {made.triangles} triangles, {size} mm",
        as_json=as_json,
    )
