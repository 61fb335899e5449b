"""The command that describes an object map, and sets its size, axes and origin."""

import re
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, length
from studio.cli.terminal import show, some
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable

if TYPE_CHECKING:
    from studio.geometry.arrays import Floats
    from studio.scanning.maps import ObjectMap

commands = Typer()
SIZE_HELP = "The object's longest side, in metres or as in 85mm. It also squares the axes."


@commands.command("map")
def edit_map(
    file: Annotated[Path, Argument(metavar="MAP", help="A map from 'studio scan'.")],
    size: Annotated[str | None, Option(metavar="LENGTH", help=SIZE_HELP)] = None,
    known: Annotated[
        str | None,
        Option("--length", metavar="LENGTH", help="The real length --between two points or --along an axis."),
    ] = None,
    between: Annotated[tuple[str, str] | None, Option(metavar="POINT POINT", help="The ends of --length.")] = None,
    along: Annotated[str | None, Option(metavar="x|y|z", help="The side of the box that --length is.")] = None,
    square: Annotated[bool, Option("--square", help="Align the axes with the flat faces or the tightest box.")] = False,
    axes: Annotated[
        tuple[str, str, str] | None, Option(metavar="POINT POINT POINT", help="The origin, one on +x, one towards +y.")
    ] = None,
    turn: Annotated[
        list[str] | None, Option(metavar="x|y|z", help="Turn the object by 90° about an axis. May be repeated.")
    ] = None,
    origin: Annotated[str | None, Option(metavar="centre|bottom|POINT", help="Where the origin goes.")] = None,
    out: Annotated[Path | None, Option(metavar="MAP", help="Where the changed map goes.")] = None,
    in_place: Annotated[bool, Option("--in-place", help="Change the map's own file.")] = False,
    keyframes: Annotated[
        Path | None, Option(metavar="DIR", help="Save the keyframes, with their points, to read pixels from.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Describe an object map, or set its real size, axes and origin.

    A POINT is a pixel of a keyframe, as in 3:120,88 for keyframe 3. A bare corner is better given in two keyframes, as
    in 3:120,88+7:201,90. The axes are set first, then the turns, the size and the origin.
    """
    from studio.operations.maps import map_json, save_keyframes

    if (between is not None) + (along is not None) != (known is not None) or (size and known):
        raise StudioError("Give one known length: --size, --length with --between, or --length with --along.")
    if square and axes:
        raise StudioError("Give --square or --axes, not both.")
    changes = square or any(each is not None for each in (size, known, axes, turn, origin))
    if changes and (out is not None) == in_place:
        raise StudioError(f"Give either --out MAP for the changed map, or --in-place to change {file}.")
    if target := file if in_place and changes else out:
        check_writable(target, None if in_place else file)
    mapped = studio.load_map(file)
    if axes:
        mapped = studio.with_axes(mapped, *(_point(mapped, each) for each in axes))
    elif square or size is not None:
        mapped = studio.squared(mapped)
    for axis in turn or ():
        mapped = studio.turned(mapped, axis)
    if size is not None:
        mapped = studio.sized_by_side(mapped, length(size, "--size"))
    elif known is not None and between:
        mapped = studio.sized_by_points(mapped, *(_point(mapped, each) for each in between), length(known, "--length"))
    elif known is not None:
        mapped = studio.sized_by_side(mapped, length(known, "--length"), along)
    if origin is not None:
        mapped = studio.with_origin(mapped, _point(mapped, origin) if ":" in origin else origin)
    lines = (
        [f"Wrote {some(len(save_keyframes(keyframes, mapped, file)), 'keyframe')} to {keyframes}"] if keyframes else []
    )
    if target:
        studio.save_map(target, mapped)
    lines.append("Wrote " * bool(target) + map_text(target or file, mapped))
    show(map_json(mapped), "\n".join(lines), as_json=as_json)


def map_text(path: Path, mapped: "ObjectMap") -> str:
    low, high = mapped.bounds * (1000 if mapped.scaled else 1)
    digits, unit = (1, "mm") if mapped.scaled else (3, "units")
    sides, corner = ([f"{value:.{digits}f}" for value in each] for each in (high - low, low))
    text = (
        f"{path}: {some(len(mapped.points), 'point')} in {some(len(mapped.keyframes), 'keyframe')}. It spans "
        f"{' × '.join(sides)} {unit} along x, y and z, from ({', '.join(corner)})."
    )
    return text + (not mapped.scaled) * (
        f"\nIt is unscaled, so its poses are not in metres. Give its longest side: studio map {quote(str(path))} "
        "--size LENGTH --in-place"
    )


def _point(mapped: "ObjectMap", text: str) -> "Floats":
    found = [re.fullmatch(r"(\d{1,6}):(\d{1,6}\.?\d*),(\d{1,6}\.?\d*)", part) for part in text.split("+")]
    clicks = [(int(each[1]), (float(each[2]), float(each[3]))) for each in found if each]
    if len(clicks) < len(found):
        raise StudioError(f"A point is KEYFRAME:X,Y, as in 3:120,88, not '{text}'. --keyframes DIR saves the pictures.")
    return studio.point_between(mapped, clicks) if len(clicks) > 1 else studio.point_at(mapped, *clicks[0])
