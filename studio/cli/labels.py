"""The commands that label a project, and keep it whole."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import Focal, Json, ProjectFile, Unit, Weights, Without, camera_or_focal, numbers
from studio.cli.terminal import confidence_text, progress_bar, say, show, some, verdict_text
from studio.pose.result import TRUSTED

commands = Typer()


@commands.command()
def add(
    project: ProjectFile,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Meshes, photos, folders of photos and videos.")],
    unit: Unit = None,
    without: Without = None,
    camera: Annotated[Path | None, Option(metavar="FILE", help="These photos' camera. By default, their EXIF.")] = None,
    focal: Focal = None,
    every: Annotated[int, Option(min=1, metavar="N", help="Take every Nth frame of a video.")] = 1,
    as_json: Json = False,
) -> None:
    """Add files to a project, making it if need be."""
    given_camera = camera_or_focal(camera, focal)
    # An empty name puts all parts back.
    parts = [name for name in without if name] if without else None
    with progress_bar() as progress:
        report = studio.add_files(
            project, files, unit=unit, without=parts, camera=given_camera, every=every, progress=progress
        )
    if report.unsettled:
        say(f"{some(report.unsettled, 'label')} had another camera or mesh: label again, or use 'studio undo'.")
    if report.without_camera:
        say(
            f"Photos with no camera: {report.without_camera}. 'studio label' will calibrate each from its object. "
            "If you know the camera, add them again with --camera or --focal."
        )
    text = f"Added {some(report.meshes, 'object')} and {some(report.photos, 'photo')} to {project}"
    show(asdict(report), text, as_json=as_json)


@commands.command()
def label(
    project: ProjectFile,
    photo: Annotated[str, Option(metavar="NAME", help="The photo's name, or the end of its path.")],
    name: Annotated[str, Option("--object", metavar="NAME", help="The object's name.")],
    box: Annotated[str, Option(metavar="X,Y,W,H", help="A box around the object, in pixels.")],
    accept: Annotated[bool, Option("--accept", help="Accept the pose, unless it is doubtful.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an accepted label of this instance.")] = False,
    weights: Weights = None,
    as_json: Json = False,
) -> None:
    """Find an object's pose in one of a project's photos, and store it."""
    values = numbers(box, "--box", "X,Y,W,H")
    with progress_bar() as progress:
        found = studio.label_object(
            project, photo, name, values, accept=accept, overwrite=overwrite, weights=weights, progress=progress
        )
    accept = accept and found.confidence >= TRUSTED
    text = (
        f"{'Accepted' if accept else 'Proposed'} {name} in {photo}, with confidence {confidence_text(found.confidence)}"
    )
    show(found.to_json() | {"accepted": accept}, text + verdict_text(found.calibration), as_json=as_json)


@commands.command()
def status(
    project: ProjectFile,
    limit: Annotated[int, Option(min=0, metavar="N", help="How many proposed labels to list.")] = 10,
    as_json: Json = False,
) -> None:
    """Count a project's photos and labels, check its files, and list what to review first."""
    with progress_bar() as progress:
        found = studio.project_status(project, limit=limit, progress=progress)
    lines = [f"Objects: {', '.join(found.objects) or 'none'}"]
    for title, counts in (("Photos", found.photos), ("Labels", found.labels)):
        lines.append(f"{title}: {', '.join(f'{count} {state}' for state, count in counts.items())}")
    if found.without_camera:
        lines.append(f"Photos with no camera: {found.without_camera}")
    for camera in found.cameras:
        interval = " (95%: {:.0f} to {:.0f})".format(*camera.focal_interval_px) * camera.well_determined
        lines.append(f"Camera of {some(camera.photos, 'photo')}: {camera.focal_px:.0f} px{interval}, {camera.source}")
    if venue := found.venue:
        lines.append(f"Venue: {venue.name} ({venue.kind}), with {some(len(venue.zones), 'zone')}")
        lines += [f"Layout {name}: {some(count, 'camera')}" for name, count in venue.layouts.items()]
        if venue.landmarks:
            lines.append(f"Landmarks: {len(venue.landmarks)} ({', '.join(venue.landmarks)})")
    if found.missing:
        lines.append(f"Missing: {some(len(found.missing), 'file')}, such as {found.missing[0]}. See 'studio relink'.")
    changed = *found.changed_meshes, *found.changed_maps
    lines += [f"Changed: {path}. See 'studio relink --adopt-changed'." for path in changed]
    lines += ["To review, worst first:"] if found.queue else []
    for each in found.queue:
        score = "no pose" if not each.posed else "no score" if each.confidence is None else f"{each.confidence:.2f}"
        lines.append(f"  {score:8}  {each.object} in {each.photo}")
    show(asdict(found), "\n".join(lines), as_json=as_json)


@commands.command()
def accept(
    project: ProjectFile,
    photo: Annotated[str | None, Option(metavar="NAME", help="By default, every open photo.")] = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, metavar="C", help="Leave poses below this proposed.")
    ] = TRUSTED,
    complete: Annotated[bool, Option("--complete", help="Complete the photos that have no proposal left.")] = False,
    as_json: Json = False,
) -> None:
    """Accept proposed poses."""
    report = studio.accept_proposals(project, photo=photo, min_confidence=min_confidence, complete=complete)
    text = f"Accepted {some(report.accepted, 'label')} and completed {some(report.completed, 'photo')}"
    show(asdict(report), f"{text}; {report.waiting} still proposed", as_json=as_json)


@commands.command()
def remove(
    project: ProjectFile,
    photo: Annotated[str | None, Option(metavar="NAME", help="The photo's name, or the end of its path.")] = None,
    name: Annotated[str | None, Option("--object", metavar="NAME", help="The object's name.")] = None,
    as_json: Json = False,
) -> None:
    """Remove a photo, an object with its landmarks, or that object's labels in that photo. Files stay."""
    gone = studio.remove(project, photo=photo, name=name)
    text = f"Removed {' in '.join(filter(None, (name, photo)))}"
    text += f", and with it {some(len(gone), 'landmark')}: {', '.join(gone)}" * bool(gone)
    show({"photo": photo, "object": name, "landmarks": gone}, text, as_json=as_json)


@commands.command()
def undo(
    project: ProjectFile,
    redo: Annotated[bool, Option("--redo", help="Repeat the step that was undone.")] = False,
    as_json: Json = False,
) -> None:
    """Take back the latest change to a project."""
    title = studio.undo(project, redo=redo)
    show({"step": title}, f"{'Redid' if redo else 'Undid'} {title}", as_json=as_json)


@commands.command()
def symmetries(
    project: ProjectFile,
    name: Annotated[str | None, Option("--object", metavar="NAME", help="By default, every object.")] = None,
    detect: Annotated[bool, Option("--detect", help="Find them from shape and colour, and store them.")] = False,
    given: Annotated[
        str | None,
        Option("--set", metavar="JSON", help='Such as [{"axis": [0,0,1], "order": 2}]; the order null is continuous.'),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show, detect or set the symmetries of a project's objects."""
    from studio.formats.folds import folds_json, parse_folds

    parsed = None if given is None else parse_folds(given)
    with progress_bar() as progress:
        meshes = studio.object_symmetries(project, name, detect=detect, given=parsed, progress=progress)
    lines = []
    for mesh in meshes:
        folds = [
            f"{f'{order}-fold' if order else 'continuous'} about {tuple(round(x, 3) + 0.0 for x in axis.direction)}"
            for axis, order in (mesh.symmetries.folds() if mesh.symmetries else ())
        ]
        lines.append(f"{mesh.name}: {'; '.join(folds) or ('none' if mesh.symmetries else 'not known; try --detect')}")
    objects = [{"name": mesh.name, "symmetries": mesh.symmetries and folds_json(mesh.symmetries)} for mesh in meshes]
    show({"objects": objects}, "\n".join(lines) or f"{project} has no objects", as_json=as_json)


@commands.command()
def merge(
    project: ProjectFile,
    other: Annotated[Path, Argument(metavar="OTHER", help="Another copy of the project. It is only read.")],
    theirs: Annotated[bool, Option("--theirs", help="In a conflict, take OTHER's version.")] = False,
    as_json: Json = False,
) -> None:
    """Bring another annotator's work into PROJECT, and list the conflicts."""
    with progress_bar() as progress, studio.open_project(project) as opened:
        report = studio.merge(opened, other, progress=progress)
        for conflict in report.conflicts if theirs else ():
            studio.take_theirs(opened, conflict)
    conflicts = [conflict.description for conflict in report.conflicts]
    lines = [f"Added {report.added} and updated {report.updated}, with {some(len(conflicts), 'conflict')}", *conflicts]
    if conflicts:
        lines.append("Their versions were taken." if theirs else "Ours were kept. To take theirs, add --theirs.")
    show({"added": report.added, "updated": report.updated, "conflicts": conflicts}, "\n".join(lines), as_json=as_json)


@commands.command()
def relink(
    project: ProjectFile,
    folder: Annotated[Path | None, Argument(metavar="[FOLDER]", help="Where to look. By default, PROJECT's.")] = None,
    adopt_changed: Annotated[
        bool,
        Option("--adopt-changed", help="Use changed meshes and maps as they are; labels become proposed."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Find a project's missing photos, meshes, maps and venue file."""
    from studio.operations import files

    with progress_bar() as progress, studio.open_project(project) as opened:
        found = files.relink(opened, folder or project.parent, progress=progress)
        adopted = [mesh.name for mesh in files.adopt_changed_meshes(opened, progress)] if adopt_changed else []
        maps = [each.name for each in files.adopt_changed_maps(opened)] if adopt_changed else []
        missing = [str(files.file_of(record)) for record in files.lost_records(opened.document)]
    lines = [f"Relinked {some(found, 'file')}", *(f"Adopted the changed {name}" for name in adopted)]
    lines += [f"Adopted the changed {name}. Check how its landmark stands." for name in maps]
    lines += [f"Still missing: {some(len(missing), 'file')}, such as {missing[0]}"] if missing else []
    show({"relinked": found, "adopted": adopted + maps, "missing": missing}, "\n".join(lines), as_json=as_json)
