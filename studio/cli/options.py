"""Options that several commands share, and the checks of their values."""

import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from studio.formats.units import LENGTH, METRES_PER_UNIT, typed_metres
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix, check_writable

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
ProjectFile = Annotated[Path, Argument(metavar="PROJECT", help="A .studio file.")]
Unit = Annotated[str | None, Option(help="The mesh's unit: mm, cm, m, in or ft. Needed if its file has none.")]
Without = Annotated[
    list[str] | None,
    Option(metavar="PART", help="A part of the mesh to leave out, as 'studio inspect' names it. May be repeated."),
]
Texts = list[str] | None
Paths = list[Path] | None
Focal = Annotated[float | None, Option(metavar="PIXELS", help="The focal length, in place of --camera.")]
ObjectBox = Annotated[str | None, Option(metavar="X,Y,W,H", help="A box around the object, in pixels.")]
OnObject = Annotated[Texts, Option(metavar="X,Y", help="A point on the object. May be repeated.")]
OffObject = Annotated[Texts, Option(metavar="X,Y", help="A point off the object. May be repeated.")]
Paper = Annotated[str, Option(metavar="NAME", help="Such as A4, A3 or Letter.")]
DatasetFolder = Annotated[Path, Argument(metavar="DATASET", help="A BOP dataset, with models/ and test/.")]
Networks = Annotated[
    Path | None,
    Option(metavar="DIR", help="A folder from 'studio train'. By default, networks trained in the window are used."),
]
Weights = Annotated[
    Path | None, Option(metavar="DIR", help="A folder with SAM 2.1's files, in place of a download from the model hub.")
]
Refine = Annotated[bool, Option(help="With --no-refine, give the first pose: the CNN's, or the best template's.")]
Segmenter = Annotated[
    bool, Option(help="With --no-segmenter, keep the detector's own masks: quicker, less exact, and with no download.")
]


def camera_or_focal(camera: Path | None, focal: float | None) -> Path | float | None:
    if camera is not None and focal is not None:
        raise StudioError("Give --camera or --focal, not both.")
    return camera or focal


def numbers(text: str, option: str, form: str, unit: str = "pixels") -> tuple[float, ...]:
    """The numbers of an option's value, which has the `form` "X,Y" or the like."""
    try:
        values = tuple(float(part) for part in text.split(","))
    except ValueError:
        values = ()
    if len(values) != form.count(",") + 1 or not all(map(math.isfinite, values)):
        raise StudioError(f"{option} takes {form} in {unit}, not '{text}'.")
    return values


def length(text: str, option: str) -> float:
    """In metres, from a number that is in metres or that has a unit."""
    if not re.fullmatch(LENGTH, typed := text.strip().lower()):
        raise StudioError(f"{option} takes a length in metres or with a unit, as in 0.05 or 50mm, not '{text}'.")
    return typed_metres(typed)


def lengths(text: str, option: str) -> tuple[float, ...]:
    """X,Y,Z in metres, from numbers that are in metres or that each have a unit."""
    pattern = rf"(?<=[\d.]) *({'|'.join(METRES_PER_UNIT)})\b"
    units = re.findall(pattern, text) or ["m"] * 3
    if len(units) != 3:
        raise StudioError(f"{option} takes a unit after each of its three numbers or after none, not '{text}'.")
    values = numbers(re.sub(pattern, "", text), option, "X,Y,Z", "metres, or as in 120mm,80mm,45mm")
    return tuple(value * METRES_PER_UNIT[unit] for value, unit in zip(values, units, strict=True))


def check_outputs(outputs: Iterable[tuple[Path | None, Collection[str]]], inputs: Iterable[Path | None]) -> None:
    """Each output comes with the endings that its name may have."""
    taken = list(inputs)
    for path, suffixes in outputs:
        if path is not None:
            check_suffix(path, suffixes)
            check_writable(path, *taken)
            taken.append(path)
