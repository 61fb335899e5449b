"""The commands that calibrate a camera."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Json, OffObject, OnObject, Paper, Paths, Texts, Unit, Weights, Without
from studio.cli.terminal import progress_bar, say, show
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.calibration.prior import FocalPrior

commands = Typer()
BOARDS = "chessboard:9x6:0.02 or charuco:9x6:20mm:5X5_100: the inner corners and, if known, a square's side."


@commands.command()
def calibrate(
    photos: Annotated[Paths, Argument(metavar="PHOTO", help="One camera's photos or folders; or a project.")] = None,
    board: Annotated[Texts, Option(metavar="SPEC", help=f"A board, as in {BOARDS}")] = None,
    mesh: Annotated[Paths, Option(metavar="FILE", help="An object's mesh. May be repeated.")] = None,
    unit: Unit = None,
    without: Without = None,
    sides: Annotated[Texts, Option(metavar="X,Y,Z", help="A plain box, in metres or as in 120mm,80mm,45mm.")] = None,
    box: Annotated[Texts, Option(metavar="X,Y,W,H", help="Pixels around each object, photo by photo.")] = None,
    point: OnObject = None,
    exclude: OffObject = None,
    mask: Annotated[Paths, Option(metavar="FILE", help="Each object's mask, in place of its --box.")] = None,
    pairs: Annotated[Path | None, Option(metavar="CSV", help="Points in the first photo: x,y,z,u,v,check.")] = None,
    pairs_unit: Annotated[
        str | None, Option(metavar="UNIT", help="The unit of --pairs. By default m, or --unit if no mesh takes it.")
    ] = None,
    line: Annotated[
        Texts, Option(metavar="X,Y,X,Y", help="A straight edge in the first photo. May be repeated.")
    ] = None,
    lines: Annotated[Path | None, Option(metavar="CSV", help="Straight edges in the first photo: line,u,v.")] = None,
    position: Annotated[str | None, Option(metavar="X,Y,Z", help="The first object's origin in your world.")] = None,
    angles: Annotated[str | None, Option(metavar="X,Y,Z", help="Its turns about the world's axes, in degrees.")] = None,
    world: Annotated[Path | None, Option(metavar="JSON", help="Its 4×4 world_from_object, in place of both.")] = None,
    shots: Annotated[Path | None, Option(metavar="JSON", help="Any mix of photos and objects, in a file.")] = None,
    photo: Annotated[Texts, Option(metavar="NAME", help="Of a project, use only this photo. May be repeated.")] = None,
    lens: Annotated[str, Option(metavar="MODEL", help="standard, fisheye or auto.")] = "auto",
    lens_mm: Annotated[float | None, Option(metavar="MM", help="The datasheet's focal length, as a prior.")] = None,
    pixel_pitch: Annotated[float | None, Option(metavar="µM", help="A pixel's size, in micrometres.")] = None,
    focal: Annotated[float | None, Option(metavar="PIXELS", help="A rough focal length, as a prior.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Export the camera, if it is well determined.")] = None,
    format: Annotated[
        str | None, Option(metavar="NAME", help="json, opencv, ros, colmap, transforms or gltf. By default, by name.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Export even so, marked NOT CALIBRATED.")] = False,
    project: Annotated[Path | None, Option(metavar="FILE", help="Store the photos and camera in a project.")] = None,
    overlay: Annotated[Path | None, Option(metavar="PNG", help="Save residuals, axes and the ground grid.")] = None,
    undistorted: Annotated[Path | None, Option(metavar="PNG", help="Save the photo without distortion.")] = None,
    plot: Annotated[Path | None, Option(metavar="PNG", help="Save the cost curve and the map of errors.")] = None,
    weights: Weights = None,
    as_json: Json = False,
) -> None:
    """Find a camera's focal length, lens and pose, with 95% intervals.

    If the photos do not determine the focal length, that is the result: the command says what to do, and exits with 0.
    """
    from studio.cli.calibration_text import described
    from studio.cli.evidence import Evidence
    from studio.cli.outputs import Outputs
    from studio.formats.folders import photos_among
    from studio.operations.shots import checked_entries, files_of, marked_photos, shot_from, store_shots
    from studio.project.project import PROJECT_SUFFIX

    evidence = Evidence(
        board or (), mesh or (), sides or (), unit, box or (), mask or (), point or (), exclude or (),
        pairs, pairs_unit, line or (), lines, position, angles, world, without,
    )  # fmt: skip
    prior, pitch = _prior(focal, lens_mm, pixel_pitch)
    source = next((path for path in photos or () if path.suffix == PROJECT_SUFFIX), None)
    if shots and (photos or evidence):
        raise StudioError("With --shots, the photos and all that they show go in that file.")
    if source and (evidence or project or photos != [source]):
        raise StudioError(f"{source} is calibrated from what is marked in it. To add to it, give photos and --project.")
    if photo and not source:
        raise StudioError("--photo chooses among a project's photos. Name photo files without it.")
    if not (photos or shots):
        raise StudioError("Give photos, a project or --shots. See 'studio calibrate --help'.")

    with ExitStack() as held:
        # Opened first, so that a project that is in use is refused before the work and not after it.
        stored = source or (project if project and project.exists() else None)
        opened = held.enter_context(studio.open_project(stored)) if stored else None
        if source and opened:
            entries, document = [], opened.document
            paths = [document.photos[key].path for key in marked_photos(document, photo or ())]
        else:
            entries = checked_entries(shots) if shots else evidence.entries(photos_among(photos or ()))
            paths = [entry.photo for entry in entries]
        inputs = [shots, world, stored, *(path for entry in entries for path in files_of(entry))]
        if opened:
            inputs += [each.path for each in (*opened.document.photos.values(), *opened.document.meshes.values())]
        shapes = (each for entry in entries for each in entry.objects if each.mesh and (overlay or undistorted or plot))
        inputs += [
            path for each in shapes for path in studio.load_mesh(each.mesh, each.unit, without=each.without).files
        ]
        outputs = Outputs(paths, out, format, force, None if stored else project, overlay, undistorted, plot)
        outputs.check(inputs)
        given = [shot_from(entry) for entry in entries]

        with progress_bar() as progress:
            settings = {"lens": lens, "prior": prior, "pixel_pitch": pitch, "weights": weights, "progress": progress}
            if source:
                found = studio.calibrate_project(opened, photo or (), **settings)
            else:
                found = studio.calibrate_shots(given, **settings)
                if opened:
                    store_shots(opened, given, found, lens)
            written, refusals = outputs.write(found, given, lens, progress)
    for refusal in refusals:
        say(refusal)
    files = [str(path) for path in (*written, stored) if path]
    result = studio.calibration_json(found)
    result |= {"warnings": result["warnings"] + refusals, "written": files}
    show(result, described(found) + f"\n\nWrote {', '.join(files)}" * bool(files), as_json=as_json)


@commands.command("board")
def print_board(
    spec: Annotated[str, Argument(metavar="SPEC", help=f"As in {BOARDS} With no side, it fills the page.")],
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")],
    paper: Paper = "A4",
    as_json: Json = False,
) -> None:
    """Write a calibration board to print."""
    board = studio.print_board(spec, out, paper=paper)
    text = f"Wrote {out}. Print it at 100%, and calibrate with --board {board}"
    show({"out": str(out), "board": str(board), "square": board.square}, text, as_json=as_json)


def _prior(
    focal: float | None, lens_mm: float | None, micrometres: float | None
) -> "tuple[FocalPrior | None, float | None]":
    """With the pixel pitch in metres."""
    from studio.calibration.prior import DATASHEET_DOUBT, FocalPrior

    for option, value, low, high in (
        ("--focal", focal, 10, 1e6),
        ("--lens-mm", lens_mm, 0.1, 5000),
        ("--pixel-pitch", micrometres, 0.1, 1000),
    ):
        if value is not None and not low <= value <= high:
            unit = {"--focal": "pixels", "--lens-mm": "millimetres"}.get(option, "micrometres")
            raise StudioError(f"{option} takes {low:g} to {high:.0f} {unit}, not {value:g}.")
    pitch = micrometres and micrometres / 1e6
    if lens_mm is None:
        return (FocalPrior(focal, DATASHEET_DOUBT, "--focal") if focal else None), pitch
    if focal or not pitch:
        raise StudioError("Give --lens-mm with --pixel-pitch, or --focal in place of it.")
    return FocalPrior.from_datasheet(lens_mm / 1000, pitch), pitch
