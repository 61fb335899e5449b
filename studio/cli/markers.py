"""The commands that read and print markers."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, Paper, length
from studio.cli.terminal import progress_bar, say, show, some
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.operations.marker_series import MarkerReport

commands = Typer()
Family = Annotated[
    str,
    Option(
        metavar="NAME|FILE", help="The markers' family, such as 5X5_100 or APRILTAG_36H11, or OpenCV's file of one."
    ),
]
SIDE_HELP = "The side of the black square, in metres or as in 50mm."


@commands.command()
def markers(
    files: Annotated[list[Path], Argument(metavar="PHOTO...|VIDEO", help="Photos, folders of photos, or one video.")],
    dictionary: Family,
    camera: Annotated[Path | None, Option(metavar="FILE", help="A camera file. With --side, it gives poses.")] = None,
    side: Annotated[str | None, Option(metavar="LENGTH", help=SIDE_HELP)] = None,
    refine: Annotated[bool, Option(help="With --no-refine, keep the networks' answer: quicker and less exact.")] = True,
    overlay: Annotated[
        Path | None, Option(metavar="PNG|MP4|DIR", help="Save the photos with the markers drawn on them.")
    ] = None,
    flattened: Annotated[Path | None, Option(metavar="DIR", help="Save each marker upright and flat.")] = None,
    out: Annotated[Path | None, Option(metavar="CSV", help="Save a table of the markers.")] = None,
    as_json: Json = False,
) -> None:
    """Read ArUco and AprilTag markers, on flat, bent or crumpled paper."""
    if (camera is None) != (side is None):
        missing = "--camera FILE" if camera is None else "--side, the width of the black square (as in --side 50mm)"
        raise StudioError(f"Poses also need {missing}. With neither --camera nor --side, you get ids and outlines.")
    with progress_bar() as progress:
        report = studio.find_markers_in(
            files,
            dictionary,
            camera=camera,
            side=None if side is None else length(side, "--side"),
            refine=refine,
            overlay=overlay,
            flattened=flattened,
            out=out,
            progress=progress,
        )
    if not any(report.photos.values()):
        say(
            f"No marker of {dictionary} was found. Check --dictionary: a marker of 7×7 cells with its black border is "
            "a 5X5 one, and AprilTags have families of their own. A marker also needs white paper around it, and "
            "must not be mirrored."
        )
    lines = [*(_video_lines(report) if report.video else _photo_lines(report))]
    lines += [f"Wrote {', '.join(map(str, report.written))}"] * bool(report.written)
    show(report.to_json(), "\n".join(lines), as_json=as_json)


@commands.command("marker-sheet")
def marker_sheet(
    dictionary: Family,
    ids: Annotated[str, Option(metavar="LIST", help="The markers to print, as in 0-5,9.")],
    side: Annotated[str, Option(metavar="LENGTH", help=SIDE_HELP)],
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")],
    paper: Paper = "A4",
    as_json: Json = False,
) -> None:
    """Write markers to print, at true size."""
    metres, runs = length(side, "--side"), _runs(ids)
    studio.print_markers(dictionary, (each for run in runs for each in run), metres, out, paper=paper)
    printed = [each for run in runs for each in run]
    text = (
        f"Wrote {some(len(printed), 'marker')} to {out}. Print it at 100%, and read them with "
        f"--dictionary {dictionary} --side {1000 * metres:g}mm"
    )
    show({"out": str(out), "ids": printed, "side": metres}, text, as_json=as_json)


def _runs(text: str) -> list[range]:
    found = [re.fullmatch(r" *(\d{1,9}) *(?:[-–] *(\d{1,9}) *)?", part) for part in text.split(",")]
    runs = [range(int(each[1]), int(each[2] or each[1]) + 1) if each else range(0) for each in found]
    if not all(runs):
        raise StudioError(f"--ids takes numbers and rising ranges, as in 0-5,9, not '{text}'.")
    return runs


def _photo_lines(report: "MarkerReport") -> Iterator[str]:
    for name, found in report.photos.items():
        yield f"{name}: {some(len(found), 'marker')}"
        yield from map(_described, found)
    if any(marker.get("ambiguous") for found in report.photos.values() for marker in found):
        yield "An ambiguous marker may be tilted the other way; --json has both poses. A closer photo settles it."


def _described(marker: dict[str, Any]) -> str:
    x, y = (sum(values) / len(values) for values in zip(*marker["outline"], strict=True))
    parts = [f"  id {marker['id']} at {x:.0f},{y:.0f}", f"confidence {marker['confidence']:.2f}"]
    if pose := marker.get("camera_from_marker"):
        position, normal = ([row[column] for row in pose[:3]] for column in (3, 2))
        distance, sigma = math.hypot(*position), marker["position_sigma"]
        facing = -sum(first * second for first, second in zip(position, normal, strict=True)) / distance
        parts.append(f"{distance:.3f} m away" + ("" if sigma is None else f" (± {1000 * sigma:.1f} mm)"))
        parts.append(f"tilted {math.degrees(math.acos(max(min(facing, 1), -1))):.0f}°")
        parts += filter(None, [marker["shape"], "ambiguous" * marker["ambiguous"]])
    return ", ".join(parts)


def _video_lines(report: "MarkerReport") -> Iterator[str]:
    frames = list(report.photos.values())
    seen = Counter(each for found in frames for each in {marker["id"] for marker in found})
    speed = "" if report.fps is None else f", searched at {report.fps:.1f} a second"
    yield f"{report.video}: {some(len(frames), 'frame')}{speed}"
    for marker_id, count in sorted(seen.items()):
        yield f"  id {marker_id} in {some(count, 'frame')} ({count / len(frames):.0%})"
    if seen and not any(path.suffix.lower() == ".csv" for path in report.written):
        yield "--out CSV or --json gives the markers of each frame."
