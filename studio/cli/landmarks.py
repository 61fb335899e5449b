"""The commands under `studio landmark`."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, Networks, ProjectFile, Unit, length, numbers
from studio.cli.terminal import progress_bar, show
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.positioning.landmarks import Sign

commands, verbs = Typer(), Typer(no_args_is_help=True)
commands.add_typer(
    verbs, name="landmark", help="Add, list and remove the objects, scans and markers that phones are located by."
)
Name = Annotated[str, Argument(metavar="NAME", help="The landmark's name.")]


@verbs.command()
def add(
    project: ProjectFile,
    mesh: Annotated[
        Path,
        Argument(metavar="MESH", help="A mesh or map file, or the name of one of the project's objects."),
    ],
    at: Annotated[
        str, Option(metavar="X,Y[,Z]", help="The middle of its bottom. With no Z, it stands on what is below.")
    ],
    turn: Annotated[float, Option(metavar="DEGREES", help="Anticlockwise, as seen from above.")] = 0,
    up: Annotated[
        str | None, Option(metavar="AXIS", help="The mesh's upward axis. By default z, and y for glTF.")
    ] = None,
    unit: Unit = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="By default, the object's.")] = None,
    as_json: Json = False,
) -> None:
    """Stand an object in the project's venue."""
    place = numbers(at, "--at", "X,Y" if at.count(",") < 2 else "X,Y,Z", "metres")
    with progress_bar() as progress:
        made = studio.stand_landmark(
            project, mesh, place, turn=math.radians(turn), up=up, unit=unit, name=name, progress=progress
        )
    _show(project, made.landmark.name, None, as_json)


@verbs.command()
def marker(
    project: ProjectFile,
    dictionary: Annotated[str, Argument(metavar="DICTIONARY", help="A standard one, such as 5X5_100.")],
    marker_id: Annotated[int, Argument(metavar="ID", help="No other landmark may have it.")],
    side: Annotated[str, Option(metavar="LENGTH", help="Of the black square, as in 0.15 or 150mm.")],
    at: Annotated[str, Option(metavar="X,Y,Z", help="The middle of its pattern.")],
    on: Annotated[str, Option(metavar="SURFACE", help="wall, floor or ceiling.")] = "wall",
    turn: Annotated[
        float, Option(metavar="DEGREES", help="Anticlockwise from above. On a wall it faces -y at 0, and +x at 90.")
    ] = 0,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="By default, 'Marker' and its id.")] = None,
    as_json: Json = False,
) -> None:
    """Make a printed marker a landmark. It needs no training."""
    printed, place = (
        studio.PrintedMarker(dictionary, marker_id, length(side, "--side")),
        numbers(at, "--at", "X,Y,Z", "metres"),
    )
    made = studio.mount_marker(project, printed, place, on=on, turn=math.radians(turn), name=name)
    _show(project, made.landmark.name, None, as_json)


@verbs.command("list")
def list_(project: ProjectFile, networks: Networks = None, as_json: Json = False) -> None:
    """List the landmarks with their signs, and whether each has a detector."""
    _show(project, None, networks, as_json)


@verbs.command()
def remove(project: ProjectFile, name: Name, as_json: Json = False) -> None:
    """Remove a landmark and its signs. Its object stays in the project."""
    studio.remove_landmark(project, name)
    show({"removed": name}, f"Removed {name}", as_json=as_json)


@verbs.command()
def sign(
    project: ProjectFile,
    name: Name,
    text: Annotated[str, Argument(metavar="TEXT", help="What it says. It replaces a sign that says the same.")],
    corner: Annotated[int, Option(min=0, max=7, metavar="N", help="Of its box: 0 is ---, 1 --+, 7 +++.")] = 7,
    towards: Annotated[
        str | None, Option(metavar="X,Y,Z", help="The place in the venue that its arrow points to.")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the sign with this text.")] = False,
    as_json: Json = False,
) -> None:
    """Add, change or remove a sign that phones show at a landmark."""
    from studio.operations.landmarking import landmark_named

    old = landmark_named(studio.read_document(project), name).landmark.signs
    signs = [each for each in old if each.text != text]
    if not remove:
        signs.append(studio.Sign(text, corner, (towards and numbers(towards, "--towards", "X,Y,Z", "metres")) or None))
    elif len(signs) == len(old):
        raise StudioError(f"{name} has no sign '{text}'. It has {', '.join(each.text for each in old) or 'none'}.")
    studio.set_signs(project, name, signs)
    _show(project, name, None, as_json)


def _show(project: Path, name: str | None, networks: Path | None, as_json: bool) -> None:
    """The landmark with this name, or all."""
    from studio.operations.detector_files import with_detector
    from studio.operations.landmarks import landmarks_of

    document, listed, lines = studio.read_document(project), [], []
    trained = with_detector(list(document.meshes.values()), networks)
    for record in landmarks_of(document):
        landmark, thing, printed = record.landmark, document.thing_of(record), record.marker
        ready = not record.mesh_id or thing in trained
        if name in (None, landmark.name):
            listed.append(
                {
                    "name": landmark.name,
                    "object": thing.name if record.mesh_id else None,
                    "map": record.scanned and str(record.scanned.path),
                    "marker": printed and asdict(printed),
                    "venue_from_object": landmark.venue_from_object.matrix.tolist(),
                    "signs": [asdict(each) for each in landmark.signs],
                    "detector": ready,
                }
            )
            lacking = "" if ready else f". No detector yet: 'studio train {project} --kind detector'"
            place = ", ".join(f"{value:z.3f}" for value in landmark.venue_from_object.translation)
            what = (
                f"id {printed.id} of {printed.dictionary}, {printed.side * 1000:g} mm wide" if printed else thing.name
            )
            what = f"the map {record.scanned.path.name}" if record.scanned else what
            lines += [
                f"{landmark.name}: {what}, with its origin at {place} m{lacking}",
                *map(_line, landmark.signs),
            ]
    show({"landmarks": listed}, "\n".join(lines) or f"{project} has no landmarks", as_json=as_json)


def _line(sign: "Sign") -> str:
    arrow = ", pointing to {:g}, {:g}, {:g}".format(*sign.towards) if sign.towards else ""
    return f"  Sign '{sign.text}' at corner {sign.corner}{arrow}"
