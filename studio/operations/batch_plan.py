"""A batch's inputs, checked and cut into one task for each photo."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from studio.formats import bop
from studio.formats.bop_truth import read_model_infos
from studio.learning.pretrained import CONFIG, WEIGHTS
from studio.operations.batch_photo import Model, Options, Task, model_mesh
from studio.operations.detector_files import detector_files
from studio.operations.inputs import PathLike
from studio.operations.loaded import check_networks, network_path, networks_folder
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version
from studio.runtime.progress import Progress
from studio.segmentation.weights import weights_folder

Key = tuple[int, int]
Entry = TypeVar("Entry", bop.Detection, bop.Result)


@dataclass(frozen=True)
class Plan:
    tasks: dict[str, Task]
    """In the order of the results, each under a name that changes with any of its inputs and options."""
    untrained: list[int]


def plan_batch(
    dataset: Path,
    detections: PathLike | None,
    starts: PathLike | None,
    networks: PathLike | None,
    weights: PathLike | None,
    *,
    refine: bool,
    segmenter: bool,
    progress: Progress,
) -> Plan:
    """Downloads the segmenter if it is needed and missing, so that the workers need not."""
    prompted = detections is not None or starts is not None
    own_weights = None if weights is None else Path(weights).absolute()
    options = Options(networks_folder(networks).absolute(), own_weights, refine, prompted or (segmenter and refine))
    photos = _photos(dataset, options)
    boxes = _by_photo([] if detections is None else bop.read_detections(Path(detections)), detections, photos, dataset)
    poses = _by_photo([] if starts is None else bop.read_results(Path(starts)), starts, photos, dataset)
    targets = boxes if starts is None else poses
    ids = sorted({each.object_id for own in targets.values() for each in own}) if prompted else bop.object_ids(dataset)
    symmetries = {key: info.symmetries for key, info in read_model_infos(dataset).items()}
    progress.report("Reading the meshes")
    paths = {key: bop.mesh_path(dataset, key).absolute() for key in ids}
    meshes = {key: model_mesh(path) for key, path in paths.items()}
    models = {key: Model(paths[key], mesh.digest, symmetries.get(key)) for key, mesh in meshes.items()}
    if prompted:
        check_networks(meshes.values(), networks)
        files = {key: path for key, mesh in meshes.items() if (path := network_path(mesh, networks)).is_file()}
        tasks = [
            replace(
                photos[key],
                models={each.object_id: models[each.object_id] for each in targets[key]},
                boxes=tuple(boxes.get(key, ())),
                starts=tuple(poses.get(key, ())),
            )
            for key in sorted(targets)
        ]
    else:
        detectors = detector_files([mesh.digest for mesh in meshes.values()], networks)
        if not (files := {key: detectors[mesh.digest] for key, mesh in meshes.items() if mesh.digest in detectors}):
            raise StudioError(
                f"Say where the objects are: {networks_folder(networks)} has no detector for the models of {dataset}. "
                "Make one with 'studio train --kind detector', or give a detections file with boxes, or starting poses."
            )
        tasks = [replace(photos[key], models={each: models[each] for each in files}) for key in sorted(photos)]
    used = list(files.values())
    if options.segmenter:
        used += [weights_folder(options.weights, progress) / name for name in (CONFIG, WEIGHTS)]
    shared = _digest([version("pose-studio"), [(path.absolute(), file_version(path)) for path in used]])
    untrained = [key for key in ids if key not in files and (networks is not None or not prompted)]
    return Plan({_digest([shared, task, file_version(task.path)]): task for task in tasks}, untrained)


def _photos(dataset: Path, options: Options) -> dict[Key, Task]:
    """No photo is opened yet, so a bad one fails alone, where its task runs."""
    return {
        (scene, image): Task(scene, image, path.absolute(), intrinsics, options, {})
        for scene, image, path, intrinsics in bop.list_photos(dataset)
    }


def _by_photo(
    entries: list[Entry], source: PathLike | None, photos: dict[Key, Task], dataset: Path
) -> dict[Key, list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        if (key := (entry.scene_id, entry.image_id)) not in photos:
            raise StudioError(f"{source} names scene {key[0]}, image {key[1]}, which {dataset} does not have.")
        grouped[key].append(entry)
    return grouped


def _digest(value: object) -> str:
    def plain(each: Any) -> object:
        return str(each) if isinstance(each, Path) else each.tolist() if hasattr(each, "tolist") else vars(each)

    return hashlib.sha256(json.dumps(value, default=plain).encode()).hexdigest()
