"""The commands that carry labels to other photos."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, length
from studio.cli.terminal import progress_bar, say, show
from studio.pose.result import TRUSTED
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.operations.propagate import Proposals

commands = Typer()
ProjectFile = Annotated[Path, Argument(metavar="PROJECT", help="A .studio file that is not open in the window.")]


@commands.command()
def propagate(
    project: ProjectFile,
    markers: Annotated[
        str | None, Option(metavar="DICTIONARY", help="Locate the cameras by these markers, which lie in the scene.")
    ] = None,
    side: Annotated[
        str | None, Option(metavar="LENGTH", help="Of the markers' black square, in metres or as in 50mm.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Propose the accepted objects of a static scene in all its photos."""
    metres = None if side is None else length(side, "--side")
    _propose(
        project,
        "propagate",
        lambda progress: studio.propagate(project, markers=markers, side=metres, progress=progress),
        as_json,
    )


@commands.command()
def follow(
    project: ProjectFile,
    photo: Annotated[str, Option(metavar="NAME", help="The file name of the frame to start from.")],
    mesh: Annotated[str, Option("--object", metavar="NAME", help="The object, which has a pose in that frame.")],
    as_json: Json = False,
) -> None:
    """Follow a moving object through the frames of a video."""
    from studio.operations.propagate import find_label

    label = find_label(project, photo, mesh)
    _propose(project, "follow", lambda progress: studio.follow(project, label.id, progress=progress), as_json)


def _propose(path: Path, title: str, run: Callable[[Progress], "Proposals"], as_json: bool) -> None:
    # Opened first, so that a project that is in use is refused before the work and not after it.
    with studio.open_project(path) as project:
        with progress_bar() as progress:
            proposals = run(progress)
        stored = studio.store_proposals(project, proposals.labels, title)
        kept = [label for label in proposals.labels if label.id in project.document.labels]
    doubtful = sum((label.confidence or 0) < TRUSTED for label in kept)
    for note in proposals.notes:
        say(note)
    result = {"proposed": stored, "doubtful": doubtful, "notes": proposals.notes}
    show(result, f"Proposed {stored} poses in {path}, {doubtful} of them doubtful", as_json=as_json)
