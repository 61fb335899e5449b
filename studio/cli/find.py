"""The command that finds objects with no prompt."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Focal, Json, Networks, Segmenter, Unit, Weights, Without, camera_or_focal
from studio.cli.terminal import confidence_text, progress_bar, say, show, some
from studio.formats.mesh_source import MeshSource
from studio.runtime.errors import StudioError
from studio.runtime.progress import Share

commands = Typer()


@commands.command()
def find(
    files: Annotated[list[Path], Argument(metavar="PHOTO...|PROJECT", help="Photos, or one project to pre-label.")],
    mesh: Annotated[list[Path] | None, Option(metavar="FILE", help="An object to find. May be repeated.")] = None,
    unit: Unit = None,
    without: Without = None,
    camera: Annotated[
        Path | None, Option(metavar="FILE", help="A camera file. By default, each photo is calibrated from an object.")
    ] = None,
    focal: Focal = None,
    photo: Annotated[
        list[str] | None, Option(metavar="NAME", help="Of a project's open photos, only this one. May be repeated.")
    ] = None,
    networks: Networks = None,
    weights: Weights = None,
    segmenter: Segmenter = True,
    as_json: Json = False,
) -> None:
    """Find every copy of the objects that have a detector, with no boxes.

    In a project the poses become proposals. Accepted and hand-made labels stay, and Ctrl-C keeps the finished photos.
    """
    from studio.project.project import PROJECT_SUFFIX

    if any(path.suffix == PROJECT_SUFFIX for path in files):
        if len(files) > 1 or mesh or unit or without or camera or focal:
            raise StudioError("A project has its own photos, meshes and cameras. Give it alone, or see 'studio add'.")
        with progress_bar() as progress:
            report = studio.prelabel(
                files[0], photo or (), networks=networks, weights=weights, segmenter=segmenter, progress=progress
            )
        for name in report.untrained:
            say(f"{name} has no detector, and was not looked for.")
        for failure in report.failures:
            say(f"Not searched: {failure}")
        text = f"Found {some(report.found, 'object')} in {some(report.photos, 'photo')}, and proposed {report.proposed}"
        show(asdict(report), text, as_json=as_json)
        return
    if not mesh or photo:
        raise StudioError("Give photos with --mesh for each object to find, or give a project.")
    given, results, lines = camera_or_focal(camera, focal), {}, []
    with progress_bar() as progress:
        for index, path in enumerate(files):
            found = studio.find_objects(
                path,
                [MeshSource.of(each, without) for each in mesh],
                unit=unit,
                camera=given,
                networks=networks,
                weights=weights,
                segmenter=segmenter,
                progress=Share(progress, path.name, index, len(files)),
            )
            results[str(path)] = found.to_json()
            lines.append(f"{path}: {some(len(found.objects), 'object')}")
            for each in found.objects:
                box = ",".join(f"{value:.0f}" for value in studio.Box.around(each.mask))
                distance = sum(each.camera_from_object.translation**2) ** 0.5
                confidence = confidence_text(each.confidence)
                lines.append(f"  {mesh[each.index].stem} in {box}, {distance:.3f} m away, confidence {confidence}")
    show({"meshes": list(map(str, mesh)), "photos": results}, "\n".join(lines), as_json=as_json)
