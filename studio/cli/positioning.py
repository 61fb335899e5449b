"""The commands that locate phones, and that say where they can be located."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli import venue_options as options
from studio.cli.options import Focal, Json, Networks, ProjectFile, camera_or_focal, check_outputs
from studio.cli.terminal import progress_bar, say, show
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.positioning.reach import ZoneReach
    from studio.positioning.result import Location

commands = Typer()


@commands.command()
def locate(
    project: ProjectFile,
    photos: Annotated[list[Path], Argument(metavar="PHOTO...", help="Photos that show a landmark.")],
    camera: Annotated[
        Path | None, Option(metavar="FILE", help="A camera file. By default, the EXIF or an estimate.")
    ] = None,
    focal: Focal = None,
    networks: Networks = None,
    as_json: Json = False,
) -> None:
    """Say where in the project's venue each photo was taken, or why that cannot be told."""
    given, found = camera_or_focal(camera, focal), {}
    if missing := [photo for photo in photos if not photo.is_file()]:
        raise StudioError(f"There is no photo {missing[0]}.")
    with progress_bar() as progress:
        locator = studio.Locator(project, networks=networks, warm=False, progress=progress)
        for index, photo in enumerate(photos):
            progress.report(f"Locating {photo.name}", index / len(photos))
            found[str(photo)] = locator.locate(photo, camera=given)
    text = "\n".join(f"{name}: {_located(location)}" for name, location in found.items())
    show({"photos": {name: studio.location_json(location) for name, location in found.items()}}, text, as_json=as_json)


@commands.command()
def reach(
    project: ProjectFile,
    voxel: Annotated[float | None, Option(metavar="METRES", help="A voxel's side. By default the project's.")] = None,
    exif: Annotated[bool, Option(help="With --no-exif, the focal length is unknown, as for a live camera.")] = True,
    out: Annotated[Path | None, Option(metavar="NPZ", help="Write every voxel's figures.")] = None,
    networks: Networks = None,
    as_json: Json = False,
) -> None:
    """Find where in the project's venue a phone can be located by its landmarks, and how exactly."""
    from studio.operations.detector_files import with_detector
    from studio.operations.landmarks import landmarks_of

    document = studio.read_document(project)
    check_outputs([(out, [".npz"])], options.files_in(project))
    if not (records := landmarks_of(document)):
        raise StudioError(f"{project} has no landmarks. Add one with 'studio landmark add', or in the window.")
    with progress_bar() as progress:
        found = studio.phone_coverage(project, exif=exif, voxel=voxel, progress=progress)
        summary = found.summary()
        if out is not None:
            studio.export_phone_coverage(found, out, progress)
    trained = {mesh.id for mesh in with_detector(list(document.meshes.values()), networks)}
    untrained = [record.landmark.name for record in records if record.mesh_id and record.mesh_id not in trained]
    for note in (*summary.notes, *(f"{name} is counted, but has no detector yet." for name in untrained)):
        say(note)
    lines = [f"Floor where a phone at {summary.height:g} m can be located:"]
    lines += map(_zone_line, (*summary.zones, summary.whole) if len(summary.zones) > 1 else summary.zones)
    show(
        asdict(summary) | {"focal_doubt": found.focal_doubt, "untrained": untrained}, "\n".join(lines), as_json=as_json
    )


def _located(location: "Location") -> str:
    if (position := location.position) is None:
        return location.message
    place = ", ".join(f"{value:z.2f}" for value in position.venue_from_camera.translation)
    zone = f" in {position.zone}" if position.zone else ""
    voxel = ", ".join(map(str, position.voxel))
    return f"at {place} m ± {position.sigma:.2f} m{zone}, voxel {voxel}. Focal length from {position.focal_source}."


def _zone_line(zone: "ZoneReach") -> str:
    from studio.coverage.summary import percent

    if zone.share is None:
        return f"  {zone.name}: no floor"
    error = "" if zone.median_error is None else f", with a median error of {zone.median_error:.2f} m"
    unsure = f"; ambiguous on {percent(zone.ambiguous_share)}" if zone.ambiguous_share else ""
    return f"  {zone.name}: {percent(zone.share)} of {zone.area:.1f} m²{error}{unsure}"
