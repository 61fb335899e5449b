"""Poses for a whole BOP dataset."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from studio.formats import bop
from studio.formats.bop_truth import read_model_infos
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.operations.estimate import estimate
from studio.operations.find import Findings, detector_files, find_objects
from studio.operations.inputs import PathLike, load_mesh
from studio.operations.loaded import check_networks, network_path, networks_folder, segmenter_from
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress, Share

Key = tuple[int, int]


@dataclass(frozen=True)
class BatchReport:
    results: list[bop.Result]
    failures: list[str]
    """One message for each target that got no pose."""
    untrained: list[int]
    """The objects that a given folder of networks has none for."""


@dataclass(frozen=True)
class _Target:
    object_id: int
    box: Box | None
    start: Pose | None


def batch(
    dataset: PathLike,
    out: PathLike,
    *,
    detections: PathLike | None = None,
    starts: PathLike | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    refine: bool = True,
    segmenter: bool = True,
    progress: Progress = SILENT,
) -> BatchReport:
    """Write BOP results for the boxes in `detections`, or refine the poses in `starts`.

    With both, each start takes its mask from the nearest box of its object; with starts alone, from a box around
    itself. With neither, the trained detector finds the objects, and only `segmenter` redraws its masks.
    Ground truth and masks in the dataset are never read.
    """
    check_writable(Path(out), detections, starts)
    if Path(out).exists() and Path(out).suffix.lower() != ".csv":
        raise StudioError(f"{out} exists and is not a CSV file. Choose another name for the results.")
    images = {(image.scene_id, image.image_id): image for image in bop.read_test_images(Path(dataset))}
    symmetries = {key: info.symmetries for key, info in read_model_infos(Path(dataset)).items()}
    if detections is None and starts is None:
        search = partial(find_objects, networks=networks, weights=weights, refine=refine, segmenter=segmenter)
        meshes, untrained = _detectable(Path(dataset), networks)
        if segmenter and refine:
            segmenter_from(weights, progress)
        report = replace(_found(images, meshes, symmetries, search, progress), untrained=untrained)
        bop.write_results(Path(out), report.results)
        return report
    boxes = [] if detections is None else bop.read_detections(Path(detections))
    poses = None if starts is None else bop.read_results(Path(starts))
    for source, entries in ((detections, boxes), (starts, poses or [])):
        for entry in entries:
            if (entry.scene_id, entry.image_id) not in images:
                raise StudioError(
                    f"{source} names scene {entry.scene_id}, image {entry.image_id}, which {dataset} does not have."
                )

    meshes = {}
    for object_id in sorted({entry.object_id for entry in (boxes if poses is None else poses)}):
        meshes[object_id] = load_mesh(bop.mesh_path(Path(dataset), object_id), "mm")
    check_networks(meshes.values(), networks)
    trained = {key: network_path(mesh, networks).is_file() for key, mesh in meshes.items()}
    segmenter_from(weights, progress)

    untrained = [key for key in meshes if networks is not None and not trained[key]]
    targets = _targets(boxes, poses, images, meshes)
    report, done, count = BatchReport([], [], untrained), 0, sum(map(len, targets.values()))
    for key in sorted(targets):
        image, found, began = images[key], [], time.perf_counter()
        for target in targets[key]:
            share = Share(progress, f"Target {done + 1} of {count}", done, count)
            done += 1
            try:
                fit = estimate(
                    image.path,
                    meshes[target.object_id],
                    camera=image.camera,
                    box=target.box,
                    start=target.start,
                    symmetries=symmetries.get(target.object_id),
                    networks=networks if trained[target.object_id] else None,
                    weights=weights,
                    refine=refine,
                    progress=share,
                )
            except StudioError as error:
                report.failures.append(f"{image.path}, object {target.object_id}: {error}")
            else:
                found.append(bop.Result(*key, target.object_id, fit.confidence, fit.camera_from_object, 0))
        seconds = time.perf_counter() - began
        report.results.extend(replace(result, seconds=seconds) for result in found)
    if report.failures and not report.results:
        raise StudioError(f"No target got a pose. The first failure: {report.failures[0]}")
    bop.write_results(Path(out), report.results)
    return report


def _detectable(dataset: Path, networks: PathLike | None) -> tuple[dict[int, Mesh], list[int]]:
    """The models that have a detector, and the ids of the others."""
    every = {key: load_mesh(bop.mesh_path(dataset, key), "mm") for key in bop.object_ids(dataset)}
    files = detector_files([mesh.digest for mesh in every.values()], networks)
    if not (known := {key: mesh for key, mesh in every.items() if mesh.digest in files}):
        raise StudioError(
            f"Say where the objects are: {networks_folder(networks)} has no detector for the models of {dataset}. "
            "Make one with 'studio train --kind detector', or give a detections file with boxes, or starting poses."
        )
    return known, [key for key in every if key not in known]


def _found(
    images: dict[Key, bop.BopImage],
    models: dict[int, Mesh],
    symmetries: dict[int, Symmetries],
    search: Callable[..., Findings],
    progress: Progress,
) -> BatchReport:
    report, known = BatchReport([], [], []), list(models)
    meshes, own = list(models.values()), [symmetries.get(key) for key in known]
    for index, (key, image) in enumerate(sorted(images.items())):
        began, share = time.perf_counter(), Share(progress, f"Photo {index + 1} of {len(images)}", index, len(images))
        try:
            # A doubtful pose costs a benchmark nothing, as long as it is ranked last.
            found = search(image.path, meshes, camera=image.camera, symmetries=own, least_confidence=0, progress=share)
        except StudioError as error:
            report.failures.append(f"{image.path}: {error}")
            continue
        seconds = time.perf_counter() - began
        report.results.extend(
            bop.Result(*key, known[each.index], each.rank, each.camera_from_object, seconds) for each in found.objects
        )
    if len(report.failures) == len(images) > 0:
        raise StudioError(f"No photo could be searched. The first failure: {report.failures[0]}")
    return report


def _targets(
    boxes: list[bop.Detection],
    starts: list[bop.Result] | None,
    images: dict[Key, bop.BopImage],
    meshes: dict[int, Mesh],
) -> dict[Key, list[_Target]]:
    boxed: dict[Key, list[_Target]] = defaultdict(list)
    for detection in boxes:
        boxed[detection.scene_id, detection.image_id].append(_Target(detection.object_id, detection.box, None))
    if starts is None:
        return boxed
    started: dict[Key, list[_Target]] = defaultdict(list)
    for start in starts:
        key, pose = (start.scene_id, start.image_id), start.camera_from_object
        centre = images[key].camera.project(pose.apply(meshes[start.object_id].centre))
        own = (target.box for target in boxed[key] if target.box and target.object_id == start.object_id)
        box = min(own, key=lambda box: float(np.linalg.norm(box.centre - centre)), default=None)
        started[key].append(_Target(start.object_id, box, pose))
    return started
