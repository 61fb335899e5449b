"""The command that places a camera in a venue by one of its photos."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Focal, Json, ObjectBox, Unit, Weights, Without, camera_or_focal, check_outputs, numbers
from studio.cli.terminal import progress_bar, show, verdict_text
from studio.formats.mesh_source import MeshSource
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.coverage.layout import Layout
    from studio.project.project import Project

commands = Typer()


@commands.command()
def place(
    photo: Annotated[Path, Argument(metavar="PHOTO", help="A picture from the camera.")],
    pairs: Annotated[Path | None, Option(metavar="CSV", help="Points of the venue, in metres: x,y,z,u,v.")] = None,
    mesh: Annotated[Path | None, Option(metavar="FILE", help="An object that stands in the venue.")] = None,
    unit: Unit = None,
    without: Without = None,
    box: ObjectBox = None,
    mask: Annotated[Path | None, Option(metavar="FILE", help="The object's mask, in place of --box.")] = None,
    position: Annotated[str | None, Option(metavar="X,Y,Z", help="The object's origin in the venue.")] = None,
    angles: Annotated[str | None, Option(metavar="X,Y,Z", help="Its turns about the venue's axes, in degrees.")] = None,
    camera: Annotated[Path | None, Option(metavar="FILE", help="The lens. By default, it is calibrated too.")] = None,
    focal: Focal = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="By default, the photo's.")] = None,
    out: Annotated[Path | None, Option(metavar="JSON", help="Add it to this camera list, new or not.")] = None,
    project: Annotated[Path | None, Option(metavar="FILE", help="Add it to a layout of this project.")] = None,
    layout: Annotated[str | None, Option(metavar="NAME", help="That layout, new or not.")] = None,
    weights: Weights = None,
    as_json: Json = False,
) -> None:
    """Find where a camera stands in a venue, from point pairs or from an object in its photo."""
    import numpy as np

    from studio.cli.coverage_text import camera_json, camera_table
    from studio.formats.pairs import read_pairs
    from studio.formats.shots import placement
    from studio.geometry.pairs import pair_residuals

    if (pairs is None) == (mesh is None):
        raise StudioError("Give --pairs, or else --mesh with --box and --position.")
    if mesh and not (position and (box or mask)):
        raise StudioError("--mesh needs the object's --position in the venue, and its --box or --mask in the photo.")
    if pairs and any((unit, without, box, mask, position, angles)):
        raise StudioError(
            "--unit, --without, --box, --mask, --position and --angles belong to --mesh. --pairs are in metres."
        )
    if layout and not project:
        raise StudioError("--layout belongs to --project. Give that too.")
    name, lens = name or photo.stem, camera_or_focal(camera, focal)
    check_outputs([(out, [".json"])], [photo, pairs, mesh, mask, camera, project])
    with ExitStack() as held:
        opened = held.enter_context(studio.open_project(project)) if project else None
        listed = studio.load_layout(out).cameras if out and out.exists() else ()
        stored = _layout_in(opened, layout) if opened else None
        if name in [each.name for each in (*listed, *(stored.cameras if stored else ()))]:
            raise StudioError(f"There is a camera called '{name}' already. Give another --name.")
        fitted, checks = read_pairs(pairs) if pairs else ((), ())
        settings = {"camera": lens, "name": name, "progress": held.enter_context(progress_bar())}
        if mesh and position:
            turns = numbers(angles or "0,0,0", "--angles", "X,Y,Z", "degrees")
            standing = placement(numbers(position, "--position", "X,Y,Z", "metres"), turns)
            marks = {"box": numbers(box, "--box", "X,Y,W,H") if box else None, "mask": mask}
            source = MeshSource.of(mesh, without)
            found = studio.place_by_object(photo, source, standing, unit=unit, weights=weights, **marks, **settings)
        else:
            found = studio.place_by_pairs(photo, fitted, **settings)
        placed = found.placed
        if out:
            studio.save_cameras(out, [*listed, placed])
        if opened and stored:
            studio.store_layout(opened, replace(stored, cameras=(*stored.cameras, placed)))
    misses = np.linalg.norm(pair_residuals(checks, placed.camera, placed.venue_from_camera.inverse()), axis=1).tolist()
    figures = {key: getattr(found, key) for key in ("rms_px", "position_sigma", "confidence", "residuals")}
    written = [str(path) for path in (out, project) if path]
    lines = [camera_table([placed]) + verdict_text(found.calibration)]
    lines += [f"Confidence {found.confidence:.2f}"] if found.confidence else []
    lines += [f"Give or take {found.position_sigma:.3f} m."] if found.position_sigma else []
    lines += [f"The fit misses by {found.rms_px:.2f} px."] if found.rms_px is not None else []
    lines += [f"The check points miss by {', '.join(f'{miss:.1f}' for miss in misses)} px."] * bool(misses)
    lines += [f"Added it to {', '.join(written)}"] * bool(written)
    show(camera_json(placed) | figures | {"checks_px": misses, "written": written}, "\n".join(lines), as_json=as_json)


def _layout_in(project: "Project", name: str | None) -> "Layout":
    site = studio.open_site(project.path)
    if name in [each.name for each in site.layouts] or (site.layouts and name is None):
        return site.layout(name)
    return studio.Layout(name or "Layout")
