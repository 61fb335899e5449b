"""The commands that scan an object and track it."""

import math
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

import studio
from studio.cli.maps import SIZE_HELP, map_text
from studio.cli.options import Json, Weights, length, numbers
from studio.cli.terminal import progress_bar, say, show, some
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable

if TYPE_CHECKING:
    from studio.operations.footage import FootageLike
    from studio.operations.tracking import TrackReport

commands = Typer()
Source = Annotated[
    list[str],
    Argument(metavar="VIDEO|FOLDER|webcam", help="A video, photos or a folder of them, or webcam, webcam:1 and so on."),
]
Seconds = Annotated[float | None, Option(metavar="S", help="How long a webcam films. Without it, until Ctrl-C.")]
Part = Annotated[
    str | None, Option("--frames", metavar="FIRST-LAST", help="Only these frames, counted from 0: 0-450, or 450-.")
]
Lens = Annotated[
    Path | None, Option("--camera", metavar="FILE", help="The footage's camera file. Photos with EXIF need none.")
]
FROM_EXIF = "The focal length is from EXIF, so lengths may be a few per cent off. A calibrated --camera is more exact."


@commands.command()
def scan(
    source: Source,
    camera: Lens = None,
    box: Annotated[str | None, Option(metavar="X,Y,W,H", help="Around the object in the first frame.")] = None,
    out: Annotated[Path | None, Option(metavar="MAP", help="The map to write, such as mug.map.")] = None,
    pick: Annotated[int | None, Option(metavar="N", min=1, help="The candidate to scan, in place of --box.")] = None,
    candidates: Annotated[
        Path | None, Option(metavar="PNG", help="Save the first frame with its candidates numbered.")
    ] = None,
    size: Annotated[str | None, Option(metavar="LENGTH", help=SIZE_HELP)] = None,
    frames: Part = None,
    seconds: Seconds = None,
    weights: Weights = None,
    as_json: Json = False,
) -> None:
    """Map an object that has no mesh, from footage of it. With no --box or --pick, list the candidates."""
    from studio.operations.maps import map_json
    from studio.operations.scanning import scan_advice

    if sum(each is not None for each in (box, pick, candidates)) > 1:
        raise StudioError("Give one of --box, --pick and --candidates.")
    part = _part(frames)
    if box is None and pick is None:
        with _footage(source, seconds) as footage:
            _list_candidates(footage, camera, part, candidates, weights, as_json)
        if out is not None:
            raise StudioError(f"{out} was not written. Say which object to scan, with --pick N or --box X,Y,W,H.")
        return
    if out is None:
        raise StudioError("A scan needs --out MAP.")
    start = numbers(box, "--box", "X,Y,W,H") if box is not None else (pick or 1) - 1
    metres = None if size is None else length(size, "--size")
    with _footage(source, seconds) as footage, progress_bar() as progress:
        made = studio.scan_object(
            footage, camera=camera, box=start, frames=part, size=metres, out=out, weights=weights, progress=progress
        )
    advice = scan_advice(made, made.frames) + [FROM_EXIF] * (camera is None)
    lines = [
        f"Placed {len(made.map.keyframes)} of {some(made.taken, 'keyframe')}, from views up to "
        f"{math.degrees(made.turn):.0f}° apart.",
        *advice,
        f"Wrote {map_text(out, made.map)}",
        f"Track it with: studio track VIDEO --camera FILE --maps {quote(str(out))}",
    ]
    facts = {"out": str(out), "keyframes_taken": made.taken, "turn": made.turn, "warnings": advice}
    show(map_json(made.map) | facts, "\n".join(lines), as_json=as_json)


class _ManyMaps(TyperCommand):
    """Reads `--maps a b` as `--maps a --maps b`, since Typer gives an option a fixed number of values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread, listing = list[str](), False
        for word in args:
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--maps"
            elif listing and spread[-1] != "--maps":
                spread.append("--maps")
            spread.append(word)
        return super().parse_args(ctx, spread)


@commands.command(cls=_ManyMaps)
def track(
    source: Source,
    maps: Annotated[list[Path], Option(metavar="MAP...", help="Maps from 'studio scan', or folders of them.")],
    camera: Lens = None,
    out: Annotated[
        list[Path] | None,
        Option(metavar="CSV|TXT", help="Save the trajectory: .csv, or .txt in TUM's format. May be repeated."),
    ] = None,
    overlay: Annotated[Path | None, Option(metavar="MP4", help="Save a video with the objects drawn on it.")] = None,
    frames: Part = None,
    seconds: Seconds = None,
    as_json: Json = False,
) -> None:
    """Recognise scanned objects in footage, and give their poses in every frame."""
    with _footage(source, seconds) as footage, progress_bar() as progress:
        report = studio.track_objects(
            footage,
            maps,
            camera=camera,
            frames=_part(frames),
            trajectories=out or (),
            overlay=overlay,
            progress=progress,
        )
    if not any(frame.objects for frame in report.frames):
        say("Nothing was recognised. An object must be sharp, not too small, and seen from a side that was scanned.")
    elif camera is None:
        say(FROM_EXIF)
    show(report.to_json(), "\n".join(_track_lines(report)), as_json=as_json)


def _part(text: str | None) -> range | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9})-(\d{0,9})", text.strip())
    if not (part := found and range(int(found[1]), int(found[2] or 10**9) + 1)):
        raise StudioError(f"--frames takes the first and the last frame, as 0-450, or 450- for the rest, not '{text}'.")
    return part


@contextmanager
def _footage(source: list[str], seconds: float | None) -> Iterator["FootageLike"]:
    """For a webcam, the first Ctrl-C ends the filming and not the command."""
    if (webcam := studio.Webcam.named(source[0]) if len(source) == 1 else None) is None:
        if seconds is not None:
            raise StudioError("--seconds is for a webcam. For a video or a folder, give --frames.")
        yield source
        return
    if seconds is not None and not 0 < seconds < math.inf:
        raise StudioError(f"--seconds must be above zero, not {seconds:g}.")

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        webcam.stop.set()

    usual = signal.signal(signal.SIGINT, stop)
    say("Ctrl-C ends the filming.")
    try:
        yield replace(webcam, seconds=seconds)
    finally:
        signal.signal(signal.SIGINT, usual)


def _list_candidates(
    source: "FootageLike",
    camera: Path | None,
    part: range | None,
    picture: Path | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    from studio.formats.photo import write_picture
    from studio.operations.footage import files_of, first_frame, open_footage
    from studio.operations.track_overlay import candidates_overlay

    footage = open_footage(source, camera, part, exif=False)
    if picture:
        check_writable(picture, *files_of(footage, camera))
    pixels = first_frame(footage, camera).pixels
    with progress_bar() as progress:
        boxes = studio.propose_objects(pixels, weights=weights, progress=progress)
    lines = [f"{index + 1}: --box {','.join(f'{value:g}' for value in box)}" for index, box in enumerate(boxes)]
    lines.append("Scan one with --pick N, or give a --box." if boxes else "No object stands out. Give a --box.")
    if picture:
        write_picture(picture, candidates_overlay(pixels, boxes))
    lines.append(f"Wrote {picture}" if picture else "--candidates first.png draws them on the first frame.")
    show({"candidates": boxes}, "\n".join(lines), as_json=as_json)


def _track_lines(report: "TrackReport") -> Iterator[str]:
    total = len(report.frames)
    yield f"{some(total, 'frame')}, tracked at {report.fps:.0f} a second"
    for name, scaled in report.scaled.items():
        count = sum(each.name == name for frame in report.frames for each in frame.objects)
        unscaled = "" if scaled or not count else ", unscaled: not in metres until 'studio map' gives it a size"
        yield f"  {name} in {some(count, 'frame')} ({count / total:.0%}){unscaled}"
    written = ", ".join(map(str, report.written))
    yield f"Wrote {written}" if written else "--out path.csv, --out path.txt (TUM) or --json gives the poses."
