"""The commands of the main job."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import studio
from studio.cli.options import (
    DatasetFolder,
    Focal,
    Json,
    Networks,
    ObjectBox,
    OffObject,
    OnObject,
    Refine,
    Segmenter,
    Unit,
    Weights,
    Without,
    camera_or_focal,
    check_outputs,
    numbers,
)
from studio.cli.terminal import confidence_text, progress_bar, say, show, some, verdict_text
from studio.formats.mesh_source import MeshSource
from studio.runtime.errors import StudioError

if TYPE_CHECKING:
    from studio.operations.estimate import Estimate

commands = Typer()


@commands.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the sample, overlay.png, demo.studio and visitor.jpg go.")],
    weights: Weights = None,
    as_json: Json = False,
) -> None:
    """Make the sample scene and find its pose."""
    with progress_bar() as progress:
        made = studio.demo(out, weights=weights, progress=progress)
    result = made.to_json()
    for note in made.notes:
        say(note)
    error = f"Off the truth by {result['angle_error_degrees']:.2f}° and {1000 * result['distance_error']:.2f} mm"
    wrote = f"Wrote {made.overlay}, {made.project} and {made.visitor}"
    next_step = f"To locate that photo, run: studio serve {made.project}"
    show(result, f"{_described(made.estimate)}\n{error}\n{wrote}\n{next_step}", as_json=as_json)


@commands.command()
def estimate(
    photo: Annotated[Path, Argument(metavar="PHOTO", help="The photo.")],
    mesh: Annotated[Path, Option(metavar="FILE", help="The object's mesh.")],
    unit: Unit = None,
    without: Without = None,
    camera: Annotated[
        Path | None, Option(metavar="FILE", help="A camera file. By default, it is calibrated from the object.")
    ] = None,
    focal: Focal = None,
    box: ObjectBox = None,
    point: OnObject = None,
    exclude: OffObject = None,
    mask: Annotated[Path | None, Option(metavar="FILE", help="The object's mask, in place of the segmenter's.")] = None,
    overlay: Annotated[Path | None, Option(metavar="PNG", help="Save the photo with the mesh drawn on it.")] = None,
    save_mask: Annotated[Path | None, Option(metavar="PNG", help="Save the mask that was used.")] = None,
    networks: Networks = None,
    weights: Weights = None,
    refine: Refine = True,
    as_json: Json = False,
) -> None:
    """Find the pose of a mesh in a photo, from a box, points or a mask."""
    given_camera = camera_or_focal(camera, focal)
    source = MeshSource.of(mesh, without)
    if overlay or save_mask:
        from studio.formats.photo import SAVE_OPTIONS

        inputs = [*studio.load_mesh(source, unit).files, camera, photo, mask]
        check_outputs([(overlay, SAVE_OPTIONS), (save_mask, SAVE_OPTIONS)], inputs)
    with progress_bar() as progress:
        found = studio.estimate(
            photo,
            source,
            unit=unit,
            camera=given_camera,
            box=None if box is None else numbers(box, "--box", "X,Y,W,H"),
            include=[numbers(text, "--point", "X,Y") for text in point or ()],
            exclude=[numbers(text, "--exclude", "X,Y") for text in exclude or ()],
            mask=mask,
            networks=networks,
            weights=weights,
            refine=refine,
            progress=progress,
        )
        if overlay is not None:
            studio.overlay(photo, source, found, unit=unit, out=overlay)
        if save_mask is not None:
            studio.save_mask(save_mask, found.mask)
    size = studio.load_mesh(source, unit).extent.tolist()
    text = f"{_described(found)}\nThe object measures {' × '.join(f'{side:.3g}' for side in size)} m"
    show(found.to_json() | {"object_size": size}, text + verdict_text(found.calibration), as_json=as_json)


@commands.command()
def train(
    meshes: Annotated[
        list[Path] | None,
        Argument(metavar="[MESH...|PROJECT]", help="The objects. A project's detector also learns its labels."),
    ] = None,
    unit: Unit = None,
    without: Without = None,
    kind: Annotated[
        str,
        Option(
            help="pose: a network for each mesh, used after a box. detector: one that finds all with no box. "
            "markers: the shipped marker networks anew, with no mesh."
        ),
    ] = "pose",
    out: Annotated[Path | None, Option(metavar="DIR", help="By default, where the window keeps networks.")] = None,
    backgrounds: Annotated[
        list[Path] | None, Option(metavar="DIR", help="For a detector: photos without the objects. May be repeated.")
    ] = None,
    backbone: Annotated[
        Path | None, Option(metavar="DIR", help="For a detector: ResNet-18's files, in place of a download.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Batches to train on; more take longer and fit better.")] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same network.")] = 0,
    as_json: Json = False,
) -> None:
    """Train networks on synthetic pictures. After Ctrl-C, the same command goes on where it stopped."""
    from studio.operations.files import checked_mesh
    from studio.project.project import PROJECT_SUFFIX

    if kind == "markers":
        if meshes or unit or without or backgrounds or backbone or out is None:
            raise StudioError("--kind markers takes --out DIR, and no mesh, unit, backgrounds or backbone.")
        with progress_bar() as progress:
            written = studio.train_markers(out, steps=steps, seed=seed, progress=progress)
        show({"networks": {"markers": str(written)}}, f"Wrote {written}", as_json=as_json)
        return
    if not meshes:
        raise StudioError("Give the meshes to train for, or a project. Only --kind markers needs neither.")
    options = {"out": out, "backgrounds": backgrounds or (), "backbone": backbone, "steps": steps, "seed": seed}
    with progress_bar() as progress:
        if all(path.suffix != PROJECT_SUFFIX for path in meshes):
            paths = studio.train(
                [MeshSource.of(path, without) for path in meshes], unit=unit, kind=kind, progress=progress, **options
            )
        elif len(meshes) > 1 or unit or without:
            raise StudioError("A project has its own meshes and units. Give it alone.")
        elif not (records := list(studio.read_document(meshes[0]).meshes.values())):
            raise StudioError(f"{meshes[0]} has no objects to train for. Add a mesh with 'studio add'.")
        else:
            if kind == "detector":
                paths = [studio.train_project(meshes[0], progress=progress, **options)] * len(records)
            else:
                shapes, own = [checked_mesh(each) for each in records], [each.symmetries for each in records]
                paths = studio.train(shapes, kind=kind, symmetries=own, progress=progress, **options)
            meshes = [each.path for each in records]
    pairs = {str(mesh): str(path) for mesh, path in zip(meshes, paths, strict=True)}
    show({"networks": pairs}, "\n".join(f"{mesh}: {path}" for mesh, path in pairs.items()), as_json=as_json)


@commands.command()
def batch(
    dataset: DatasetFolder,
    out: Annotated[Path, Option(metavar="CSV", help="Where the BOP results go.")],
    detections: Annotated[
        Path | None,
        Option(metavar="JSON", help="BOP detections: a box per target. By default the trained detector finds them."),
    ] = None,
    starts: Annotated[Path | None, Option(metavar="CSV", help="BOP results to refine, in place of a search.")] = None,
    networks: Networks = None,
    weights: Weights = None,
    refine: Refine = True,
    segmenter: Segmenter = True,
    workers: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Worker processes, or 0 for none. By default, as cores and memory allow."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, whose workers see the same paths.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find poses throughout a BOP dataset, with or without boxes. Ground truth and masks are never read.

    After an interruption, the same command goes on where it stopped.
    """
    prompted = bool(detections or starts)
    if prompted and not segmenter:
        raise StudioError(
            "Only the detector has masks of its own, so --no-segmenter takes no --detections or --starts."
        )
    with progress_bar() as progress:
        report = studio.batch(
            dataset,
            out,
            detections=detections,
            starts=starts,
            networks=networks,
            weights=weights,
            refine=refine,
            segmenter=segmenter,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    for object_id in report.untrained:
        if prompted:
            say(f"{networks} has no network for object {object_id}, so templates alone gave its starts.")
        else:
            say(f"Object {object_id} has no detector, and was not looked for.")
    for failure in report.failures:
        say(f"No pose for {failure}")
    result = {"out": str(out), "poses": len(report.results), "failures": report.failures, "untrained": report.untrained}
    result |= {name: getattr(report, name) for name in ("photos", "resumed", "workers", "seconds", "photos_per_second")}
    lines = [
        f"Wrote {some(len(report.results), 'pose')} to {out}",
        f"{some(report.photos - report.resumed, 'photo')} in {report.seconds:.1f} s, "
        f"{60 * report.photos_per_second:.1f} a minute"
        + (f", with {some(report.workers, 'worker')}" if report.workers else ""),
        *[f"An earlier run had finished {some(report.resumed, 'photo')}"] * bool(report.resumed),
    ]
    show(result, "\n".join(lines), as_json=as_json)


def _described(found: "Estimate") -> str:
    rows = ("  " + " ".join(f"{value:10.6f}" for value in row) for row in found.camera_from_object.matrix)
    position = ", ".join(f"{value:.4f}" for value in studio.camera_centre(found.camera_from_object))
    return "\n".join(
        [
            "camera_from_object (metres):",
            *rows,
            f"Camera at {position} m in the object's frame",
            f"Focal length {found.camera.fx:.1f} px, {'' if found.calibration else 'from '}{found.camera_source}",
            f"Confidence {confidence_text(found.confidence)}",
            *[f"The photo's border cuts off {found.outside_photo:.0%} of the object"] * (found.outside_photo >= 0.01),
            f"Dice {found.dice:.3f}, colour MSE {found.colour_mse:.4f}, first pose from {found.started_from}",
        ]
    )
