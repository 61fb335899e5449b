"""The commands that take datasets in and out, and score poses against them."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import studio
from studio.cli.options import DatasetFolder, Json, ProjectFile
from studio.cli.terminal import progress_bar, show, some

commands = Typer()
Split = Annotated[str, Option(help="The dataset's folder of scenes.")]


@commands.command("import")
def import_(
    dataset: DatasetFolder,
    out: Annotated[Path, Option(metavar="PROJECT", help="The .studio file to write.")],
    split: Split = "test",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing file.")] = False,
    as_json: Json = False,
) -> None:
    """Make a project from a BOP dataset and its ground truth."""
    with progress_bar() as progress:
        document = studio.read_document(
            studio.import_dataset(dataset, out, split=split, overwrite=overwrite, progress=progress)
        )
    photos, labels = len(document.photos), len(document.labels)
    result = {"out": str(out), "objects": len(document.meshes), "photos": photos, "labels": labels}
    show(result, f"Wrote {some(photos, 'photo')} and {some(labels, 'label')} to {out}", as_json=as_json)


@commands.command()
def export(
    project: ProjectFile,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    format: Annotated[str, Option(help="bop, coco, singleshotpose, json or csv.")] = "bop",
    include_open: Annotated[bool, Option("--include-open", help="Also the accepted labels of open photos.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier export.")] = False,
    as_json: Json = False,
) -> None:
    """Write the accepted labels of complete photos as a dataset."""
    with progress_bar() as progress:
        report = studio.export(
            project, out, format=format, include_open=include_open, overwrite=overwrite, progress=progress
        )
    text = f"Wrote {some(report.photos, 'photo')} and {some(report.labels, 'label')} to {out}"
    rest = f"; left out {some(report.left_out, 'open or skipped photo')}" if report.left_out else ""
    show({"out": str(out), "format": format} | asdict(report), text + rest, as_json=as_json)


@commands.command()
def evaluate(
    dataset: DatasetFolder,
    results: Annotated[Path, Argument(metavar="RESULTS", help="A BOP results CSV.")],
    targets: Annotated[Path | None, Option(metavar="JSON", help="BOP targets or detections: what to find.")] = None,
    split: Split = "test",
    as_json: Json = False,
) -> None:
    """Score poses against a BOP dataset's ground truth. Recalls are percentages."""
    with progress_bar() as progress:
        found = studio.evaluate(dataset, results, targets=targets, split=split, progress=progress)
    columns: dict[Any, dict[str, float | None]] = {**found.objects, "all": found.overall}
    lines = [f"{'object':16}" + "".join(f"{name:>8}" for name in columns)]
    for measure in found.overall:
        digits = {"targets": 0, "missed": 0, "auroc": 3}.get(measure, 2)
        cells = ("–" if column[measure] is None else f"{column[measure]:.{digits}f}" for column in columns.values())
        lines.append(f"{measure:16}" + "".join(f" {cell:>7}" for cell in cells))
    show(found.to_json(), "\n".join(lines), as_json=as_json)
