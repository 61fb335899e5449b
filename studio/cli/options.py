"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from studio.runtime.errors import StudioError

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Unit = Annotated[str | None, Option(help="The mesh's unit: mm, cm, m, in or ft. Needed if its file has none.")]
Networks = Annotated[
    Path | None,
    Option(metavar="DIR", help="A folder from 'studio train'. By default, networks trained in the window are used."),
]
Weights = Annotated[
    Path | None, Option(metavar="DIR", help="A folder with SAM 2.1's files, in place of a download from the model hub.")
]
Refine = Annotated[bool, Option(help="With --no-refine, give the first pose: the CNN's, or the best template's.")]


def camera_or_focal(camera: Path | None, focal: float | None) -> Path | float | None:
    if camera is not None and focal is not None:
        raise StudioError("Give --camera or --focal, not both.")
    return camera or focal


def numbers(text: str, option: str, form: str) -> tuple[float, ...]:
    """The numbers of an option's value, which has the `form` "X,Y" or the like."""
    try:
        values = tuple(float(part) for part in text.split(","))
    except ValueError:
        values = ()
    if len(values) != form.count(",") + 1:
        raise StudioError(f"{option} takes {form} in pixels, not '{text}'.")
    return values
