"""The commands that plan cameras in a venue."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli import venue_options as options
from studio.cli.options import Json, Paths, Texts, check_outputs, numbers
from studio.cli.terminal import progress_bar, show
from studio.formats.suffixes import COVERAGE_SUFFIXES
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.coverage.layout import Layout, PlacedCamera
    from studio.geometry.camera import Camera

commands = Typer()


@commands.command()
def survey(
    venue: Annotated[Path, Argument(metavar="FILE", help="A mesh, a point cloud or a floor plan.")],
    unit: Annotated[str | None, Option(help="By default the file's own, or the likeliest.")] = None,
    up: Annotated[str | None, Option(metavar="AXIS", help="By default, the likeliest.")] = None,
    page: Annotated[int, Option(min=1, metavar="N", help="Of a PDF.")] = 1,
    as_json: Json = False,
) -> None:
    """Say what a venue's file holds: its size, its likely unit and up axis, and its floors."""
    from studio.cli.coverage_text import surveyed

    with progress_bar() as progress:
        found = studio.inspect_venue(venue, page - 1, unit=unit, up=up, progress=progress)
    show(*surveyed(found), as_json=as_json)


@commands.command()
def coverage(
    venue: options.VenueFile,
    cameras: Annotated[Paths, Option(metavar="JSON", help="A camera list. Repeat it to compare layouts.")] = None,
    layout: Annotated[Texts, Option(metavar="NAME", help="A project's layout. May be repeated.")] = None,
    unit: options.VenueUnit = None,
    up: options.Up = None,
    voxel: options.VoxelSize = None,
    settings: options.SettingsFile = None,
    height: options.Height = None,
    density: options.Density = None,
    min_cameras: options.Views = None,
    min_angle: options.Angle = None,
    max_error: options.Error = None,
    at: Annotated[Texts, Option(metavar="X,Y,Z", help="Describe the voxel that holds this point.")] = None,
    address: Annotated[Texts, Option(metavar="I,J,K", help="Describe the voxel with this address.")] = None,
    view: Annotated[Texts, Option(metavar="CAMERA=PNG", help="Save what the camera with this name sees.")] = None,
    out: Annotated[Paths, Option(metavar="FILE", help="Export as .npz, .csv, .glb or .gltf. May be repeated.")] = None,
    report: Annotated[Path | None, Option(metavar="PDF", help="Write the report.")] = None,
    project: options.IntoProject = None,
    as_json: Json = False,
) -> None:
    """Find how much of a venue's floor its cameras cover, and where the blind spots are.

    Of several layouts, the first is the one that is exported, queried and reported, with the others beside it.
    """
    from studio.cli.coverage_text import coverage_json, described
    from studio.formats.photo import SAVE_OPTIONS
    from studio.operations.sites import check_room

    queries = [{"point": numbers(text, "--at", "X,Y,Z", "metres")} for text in at or ()]
    queries += [{"address": numbers(text, "--address", "I,J,K", "voxels")} for text in address or ()]
    with ExitStack() as held:
        opened, progress = options.held_project(project, held), held.enter_context(progress_bar())
        pictures = [(Path(text.partition("=")[2]), SAVE_OPTIONS) for text in view or () if "=" in text]
        outputs = [*((path, COVERAGE_SUFFIXES) for path in out or ()), (report, [".pdf"]), *pictures]
        check_outputs(outputs, [*options.files_in(venue, project), settings, *(cameras or ())])
        needs = density, min_cameras, min_angle, max_error
        site = options.site_from(venue, unit, up, voxel, settings, height, needs, progress)
        listed = [studio.load_layout(path, site) for path in cameras or ()]
        layouts = _named_apart([*listed, *map(site.layout, layout or ())]) or [site.layout(None)]
        viewers = [_viewer(text, layouts[0]) for text in view or ()]
        check_room(opened, site)

        found = studio.cover_venue(site, layouts[0], progress=progress)
        others = studio.compare_layouts(site, layouts[1:], progress=progress) if layouts[1:] else []
        summaries = {layouts[0].name: studio.summarise(found)} | {each.layout.name: each.summary for each in others}
        voxels = [studio.query_voxel(found, **query) for query in queries]
        for path in out or ():
            studio.export_coverage(found, path, progress)
        for placed, (path, _) in zip(viewers, pictures, strict=True):
            studio.camera_view(site, placed, out=path, progress=progress)
        if report:
            studio.coverage_report(site, layouts[0], report, others=layouts[1:], progress=progress)
        if project:
            studio.store_site(opened or project, site, layouts)
    written = [str(path) for path in (*(path for path, _ in outputs), project) if path]
    result = coverage_json(site, found, summaries) | {"voxels": list(map(asdict, voxels)), "written": written}
    show(result, described(site, found, summaries, voxels, written), as_json=as_json)


@commands.command()
def suggest(
    venue: options.VenueFile,
    out: Annotated[Path | None, Option(metavar="JSON", help="Write the camera list.")] = None,
    count: Annotated[int | None, Option(min=1, metavar="N", help="The best N new ones, not the fewest.")] = None,
    target: Annotated[float, Option(metavar="SHARE", help="How much of each zone must meet its requirement.")] = 0.95,
    lens: Annotated[
        Texts,
        Option(
            "--lens",
            metavar="LENS",
            help="narrow, medium, standard, wide, 'very wide' or fisheye; or pixels and degrees, as in 2560x1440:104, "
            "2560x1440:104x56 or 3000x3000:180:fisheye. Repeat it to give a choice. By default, standard.",
        ),
    ] = None,
    reach: Annotated[float | None, Option("--range", metavar="METRES", help="How far a new camera sees.")] = None,
    keep: Annotated[Path | None, Option(metavar="JSON", help="A list of cameras that all stay.")] = None,
    layout: Annotated[str | None, Option(metavar="NAME", help="A project's layout, whose fixed cameras stay.")] = None,
    name: Annotated[str, Option("--name", metavar="NAME", help="Of the new layout in --project.")] = "Suggested",
    unit: options.VenueUnit = None,
    up: options.Up = None,
    voxel: options.VoxelSize = None,
    settings: options.SettingsFile = None,
    height: options.Height = None,
    density: options.Density = None,
    min_cameras: options.Views = None,
    min_angle: options.Angle = None,
    max_error: options.Error = None,
    project: options.IntoProject = None,
    as_json: Json = False,
) -> None:
    """Suggest where cameras should go: on walls and ceilings, or on the mounts that the settings allow."""
    from studio.cli.coverage_text import camera_json, camera_table, coverage_json, described
    from studio.operations.sites import check_room
    from studio.operations.venues import layout_named

    lenses = [_lens(text) for text in lens or ()]
    with ExitStack() as held:
        opened, progress = options.held_project(project, held), held.enter_context(progress_bar())
        check_outputs([(out, [".json"])], [*options.files_in(venue, project), settings, keep])
        if opened and layout_named(opened.document, name):
            raise StudioError(f"{project} has a layout called '{name}' already. Give another --name.")
        needs = density, min_cameras, min_angle, max_error
        site = options.site_from(venue, unit, up, voxel, settings, height, needs, progress)
        kept = studio.load_layout(keep, site).cameras if keep else ()
        kept += tuple(each for each in (site.layout(layout).cameras if layout else ()) if each.fixed)
        check_room(opened, site)
        made = studio.suggest_cameras(
            site, lenses, count=count, target=target, keep=kept, range=reach, progress=progress
        )
        suggested = studio.Layout(name, tuple(made.cameras))
        found = studio.cover_venue(site, suggested, progress=progress)
        if out:
            studio.save_cameras(out, suggested)
        if project:
            studio.store_site(opened or project, site, [suggested])
    site, summaries = replace(site, notes=(*site.notes, *made.notes)), {name: studio.summarise(found)}
    written = [str(path) for path in (out, project) if path]
    result = coverage_json(site, found, summaries) | {"cameras": list(map(camera_json, made.cameras))}
    text = described(site, found, summaries, (), written, camera_table(made.cameras))
    show(result | {"written": written}, text, as_json=as_json)


def _named_apart(layouts: Sequence["Layout"]) -> list["Layout"]:
    from studio.operations.venues import unused_name

    named: list[Layout] = []
    for layout in layouts:
        named.append(replace(layout, name=unused_name(layout.name, [each.name for each in named])))
    return named


def _viewer(text: str, layout: "Layout") -> "PlacedCamera":
    name, equals, _ = text.partition("=")
    if not equals:
        raise StudioError(f"--view takes a camera's name and a picture's, as in 'Door=door.png', not '{text}'.")
    for placed in layout.cameras:
        if placed.name == name:
            return placed
    raise StudioError(
        f"{layout.name} has no camera '{name}'. It has: {', '.join(each.name for each in layout.cameras)}."
    )


def _lens(text: str) -> "Camera":

    if ":" not in text:
        return studio.preset_lens(text)
    try:
        size, fields = text.lower().removesuffix(":fisheye").split(":")
        width, height = map(int, size.split("x"))
        across, down = (math.radians(float(each)) if each else None for each in fields.partition("x")[::2])
    except ValueError:
        raise StudioError(f"--lens takes a preset, or pixels and degrees as in 2560x1440:104, not '{text}'.") from None
    return studio.datasheet_camera(width, height, across or 0, down, fisheye=text.lower().endswith(":fisheye"))
